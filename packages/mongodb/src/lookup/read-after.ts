import type { Document } from '@tailrace/core';
import { guardCursor, type Element } from '@tailrace/core/internal';
import { exactValue } from '../bson/exact-expression.js';
import type { Bson } from '../bson/library.js';
import type { DecodedEvent } from '../change/event.js';
import { timeOfToken } from '../position/token.js';
import { guardSession, killOrphansAndThrow } from '../server/orphans.js';
import { MAJORITY_READ } from '../server/read-options.js';
import type { SourceInfo } from '../server/source-info.js';
import { databaseOf } from '../server/target.js';

/** Runs a pipeline for `count` updates of one collection. It waits for the last of them, so no document is older. */
export async function* readAfter(
  { db, bson }: SourceInfo,
  { last, count }: { readonly last: DecodedEvent; readonly count: number },
  pipeline: Document[],
  signal: AbortSignal,
): AsyncGenerator<Buffer[]> {
  const { fields, token } = last;
  await using session = db.client.startSession({ causalConsistency: true });
  using _session = guardSession(db.client, session);
  session.advanceOperationTime(new bson.Timestamp(timeOfToken(token)));
  const options = { ...MAJORITY_READ, session, signal, raw: true, batchSize: 2 * count + 1 };
  const collection = databaseOf(db, { database: fields.ns!.db }).collection(fields.ns!.coll!);
  const cursor = collection.aggregate<Buffer>(pipeline, options);
  await using _cursor = guardCursor(cursor);
  while (await cursor.hasNext().catch(killOrphansAndThrow(db.client, session))) yield cursor.readBufferedDocuments();
}

/** Returns `undefined` for a value that the driver cannot decode, and so cannot send, such as invalid UTF-8. */
export function sendable(value: Element, bson: Bson): Document | undefined {
  try {
    return exactValue(value, bson);
  } catch {
    return undefined;
  }
}
