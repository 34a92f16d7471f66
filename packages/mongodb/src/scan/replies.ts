// Two ways to read an aggregation, one undecoded reply at a time.
//
// Commands are preferred because the driver's cursor uses more memory. It indexes every field of every row, even in raw
// mode. Once V8 has optimised that code, it converts each offset to a string, for an error that is never thrown. V8's
// cache of such strings moves them to the old generation, which a long scan then fills to its limit. The reply to a
// command does not pass through that code.

import { guardCursor } from '@tailrace/core/internal';
import type { ClientSession, Document, Long } from 'mongodb';
import { bsonOf } from '../bson/library.js';
import { setNextBatchSize } from '../driver-internals/batch-size.js';
import { killCursor } from '../server/kill-cursor.js';
import { MAJORITY_READ, NO_TIMEOUT, READ } from '../server/read-options.js';
import type { ScanMember } from './scan-member.js';

export interface Aggregation {
  readonly collection: string;
  readonly pipeline: Document[];
  readonly hint: Document;
  /** Called before each command, for the most rows that its reply may have. */
  readonly nextBatchSize: () => number;
  readonly session: ClientSession;
  readonly signal: AbortSignal;
}

export interface RawBatch {
  readonly rows: Buffer[];
  readonly last: boolean;
}

export const RAW_ROWS = { fieldsAsRaw: { firstBatch: true, nextBatch: true }, promoteLongs: false };

/** Use this only if all the member's commands reach the same server. */
export async function* repliesByCommand(
  { db, readPreference }: ScanMember,
  query: Aggregation,
): AsyncGenerator<RawBatch> {
  const { collection, pipeline, hint, nextBatchSize, session, signal } = query;
  const options = { ...READ, ...RAW_ROWS, readPreference, session };
  // A copy, since the driver adds the session's time to this object.
  const readConcern = { ...MAJORITY_READ.readConcern };
  const aggregate = { aggregate: collection, pipeline, hint, readConcern };
  let id = bsonOf(db).Long.ZERO;
  try {
    do {
      const batchSize = nextBatchSize();
      const { cursor } = id.isZero()
        ? await db.command({ ...aggregate, cursor: { batchSize } }, { ...options, signal })
        : await db.command({ getMore: id, collection, batchSize }, { ...options, ...NO_TIMEOUT, signal });
      id = cursor.id;
      yield { rows: cursor.firstBatch ?? cursor.nextBatch, last: id.isZero() };
    } while (!id.isZero());
  } finally {
    if (!id.isZero()) await db.command({ killCursors: collection, cursors: [id] }, options).catch(() => {});
  }
}

/** For a sharded cluster, where only the driver's own cursor keeps every `getMore` on one router. */
export async function* repliesByCursor(
  { db, readPreference }: ScanMember,
  query: Aggregation,
): AsyncGenerator<RawBatch> {
  const { collection, pipeline, nextBatchSize, ...rest } = query;
  const options = { ...MAJORITY_READ, ...rest, batchSize: nextBatchSize(), readPreference, raw: true };
  const cursor = db.collection(collection).aggregate<Buffer>(pipeline, options);
  let id: Long | undefined;
  try {
    await using _ = guardCursor(cursor);
    for (let last = false; !last;) {
      const rows = (await cursor.hasNext()) ? cursor.readBufferedDocuments() : [];
      last = rows.length === 0 || cursor.id?.isZero() === true;
      id = last ? undefined : cursor.id;
      yield { rows, last };
      if (!last) setNextBatchSize(cursor, nextBatchSize());
    }
  } finally {
    // An abort closes the pinned connection, which ends the cursor only if the balancer passes the close on.
    if (id && db.client.options.loadBalanced) await killCursor(db, undefined, collection, id, undefined);
  }
}
