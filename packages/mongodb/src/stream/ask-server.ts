import type { Document } from '@tailrace/core';
import { elementsOf, subdocument } from '../bson/elements.js';
import { exactExpression } from '../bson/exact-expression.js';
import type { DecodedEvent } from '../change/event.js';
import { READ } from '../server/read-options.js';
import type { Survey } from './survey.js';

/** Keeps a question well under the 16 MB of a command. A larger document is asked about alone. */
const MOST_BYTES = 4 * 1024 * 1024;

/** Whether each event's document matches `where`, for those that the matcher is unsure of. */
export async function askServer(found: Survey, events: readonly DecodedEvent[], signal: AbortSignal) {
  const { db, plan } = found;
  const matches = events.map(() => false);
  let rows: Document[] = [];
  let bytes = 0;

  async function ask(): Promise<void> {
    const pipeline = [{ $documents: rows }, ...plan.insertStages, { $project: { _id: 1 } }];
    const options = {
      ...READ,
      signal,
      batchSize: rows.length + 1,
      ...(plan.collation && { collation: plan.collation }),
    };
    for (const { _id } of await db.aggregate<{ _id: number }>(pipeline, options).toArray()) matches[_id] = true;
    rows = [];
    bytes = 0;
  }

  for (const [index, event] of events.entries()) {
    const subject = subdocument(elementsOf(event.bytes), plan.filter.subjectField);
    if (!subject) continue;
    if (rows.length > 0 && bytes + subject.length > MOST_BYTES) await ask();
    rows.push({ _id: index, operationType: 'insert', fullDocument: exactExpression(subject) });
    bytes += subject.length;
  }
  if (rows.length > 0) await ask();
  return matches;
}
