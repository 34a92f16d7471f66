import { readAll } from '@tailrace/core/internal';
import { documentsStages } from '../bson/exact-expression.js';
import { checkMaySendDocuments } from '../server/encryption.js';
import { READ } from '../server/read-options.js';
import type { PlannedSource } from './plan.js';

/** Asks the server whether each document matches `where`. This is for documents that the local matcher cannot decide. */
export async function askServer({ db, bson, plan }: PlannedSource, subjects: readonly Buffer[], signal: AbortSignal) {
  checkMaySendDocuments(db);
  const options = {
    ...READ,
    signal,
    batchSize: subjects.length + 1,
    ...(plan.collation && { collation: plan.collation }),
  };
  const matches = subjects.map(() => false);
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
