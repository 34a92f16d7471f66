import { elementsOf, readAll, subdocument } from '@tailrace/core/internal';
import { documentsStages } from '../bson/exact-expression.js';
import type { DecodedEvent } from '../change/event.js';
import { checkMaySendDocuments } from '../server/encryption.js';
import { READ } from '../server/read-options.js';
import type { PlannedSource } from './plan.js';

/**
 * Asks the server whether each event's document matches `where`. This is for events that the local matcher cannot
 * decide.
 */
export async function askServer(
  { db, bson, plan }: PlannedSource,
  events: readonly DecodedEvent[],
  signal: AbortSignal,
) {
  checkMaySendDocuments(db);
  const subjects = events.map(({ bytes }) => subdocument(elementsOf(bytes), plan.filter.subjectField)!);
  const options = {
    ...READ,
    signal,
    batchSize: events.length + 1,
    ...(plan.collation && { collation: plan.collation }),
  };
  const matches = events.map(() => false);
  for (const inserts of documentsStages(subjects, bson, (fullDocument, _id) => ({
    _id,
    operationType: 'insert',
    fullDocument,
  }))) {
    const pipeline = [inserts, ...plan.insertStages, { $project: { _id: 1 } }];
    for (const { _id } of await readAll(db.aggregate<{ _id: number }>(pipeline, options))) matches[_id] = true;
  }
  return matches;
}
