// Many compare-and-sets in one `update` command. Its reply counts the matches only in total, but it names each statement
// that failed. So every statement is an upsert that fails exactly when its comparison does.
//
// This does not use the driver's `bulkWrite`, which turns every error into one class. A closed client could then not be
// told from a lost connection.
import type { StoreWrite } from '@tailrace/core';
import { errorOfWriteFailure, PLAIN_FROM_PRIMARY } from '@tailrace/core/internal';
import type { Db } from 'mongodb';
import { DUPLICATE_KEY, EXACT, MAJORITY_WAIT_MS } from './row.js';

const IMMUTABLE_FIELD = 66;

interface Failure {
  readonly code: number;
  readonly errmsg: string;
}

interface Reply {
  readonly writeErrors?: readonly (Failure & { readonly index: number })[];
  readonly writeConcernError?: Failure;
}

/** The keys must differ, because the server may run the statements in any order. */
export async function compareAndSetAll(
  db: Db,
  collection: string,
  writes: readonly StoreWrite[],
  signal: AbortSignal,
): Promise<boolean[]> {
  const command = {
    update: collection,
    updates: writes.map(statementOf),
    ordered: false,
    writeConcern: { w: 'majority', wtimeout: MAJORITY_WAIT_MS },
  };
  const reply: Reply = await db.command(command, { ...PLAIN_FROM_PRIMARY, signal });
  if (reply.writeConcernError) throw errorOfWriteFailure(reply.writeConcernError);
  const answers = writes.map(() => true);
  for (const failure of reply.writeErrors ?? []) {
    const conflict = writes[failure.index]!.expected === undefined ? DUPLICATE_KEY : IMMUTABLE_FIELD;
    if (failure.code !== conflict) throw errorOfWriteFailure(failure);
    answers[failure.index] = false;
  }
  return answers;
}

function statementOf({ record: { key, revision, value }, expected }: StoreWrite): object {
  const $set = { revision, value };
  const upsert = { ...EXACT, upsert: true };
  // No text is less than the empty one, so this always inserts, and fails if the key exists.
  if (expected === undefined) return { ...upsert, q: { _id: key, revision: { $lt: '' } }, u: { $set } };
  // If nothing matches, the insert would alter the filter's `_id`, which the server refuses.
  return { ...upsert, q: { _id: key, revision: expected }, u: { $set, $setOnInsert: { _id: `${key}/conflict` } } };
}
