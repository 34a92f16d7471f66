// Two ways to read an aggregation, one undecoded reply at a time.
//
// The driver's cursor indexes every field of every row, also in raw mode. Once V8 has optimised that code, it makes a
// string of each offset, for an error that is never thrown, and V8's cache of such strings carries them into the old
// generation. A long scan then fills that up to its limit. The reply to a command does not pass through that code.

import { guardCursor } from '@tailrace/core/internal';
import type { ClientSession, Document } from 'mongodb';
import { bsonOf } from '../bson/library.js';
import { MAJORITY_READ, NO_TIMEOUT, READ } from '../server/read-options.js';
import type { Seat } from './seat.js';

export interface Aggregation {
  readonly collection: string;
  readonly pipeline: Document[];
  readonly hint: Document;
  readonly batchSize: number;
  readonly session: ClientSession;
  readonly signal: AbortSignal;
}

export interface RawBatch {
  readonly rows: Buffer[];
  readonly last: boolean;
}

const RAW_ROWS = { fieldsAsRaw: { firstBatch: true, nextBatch: true }, promoteLongs: false };

/** Only for a seat whose commands all reach one server. */
export async function* repliesByCommand({ db, readPreference }: Seat, query: Aggregation): AsyncGenerator<RawBatch> {
  const { collection, pipeline, hint, batchSize, session, signal } = query;
  const options = { ...READ, ...RAW_ROWS, readPreference, session };
  // A copy, since the driver adds the session's time to it.
  const readConcern = { ...MAJORITY_READ.readConcern };
  const aggregate = { aggregate: collection, pipeline, hint, cursor: { batchSize }, readConcern };
  let id = bsonOf(db).Long.ZERO;
  try {
    do {
      const { cursor } = id.isZero()
        ? await db.command(aggregate, { ...options, signal })
        : await db.command({ getMore: id, collection, batchSize }, { ...options, ...NO_TIMEOUT, signal });
      id = cursor.id;
      yield { rows: cursor.firstBatch ?? cursor.nextBatch, last: id.isZero() };
    } while (!id.isZero());
  } finally {
    if (!id.isZero()) await db.command({ killCursors: collection, cursors: [id] }, options).catch(() => {});
  }
}

/** Only the driver's own cursor stays with one router. */
export async function* repliesByCursor({ db, readPreference }: Seat, query: Aggregation): AsyncGenerator<RawBatch> {
  const { collection, pipeline, ...rest } = query;
  const options = { ...MAJORITY_READ, ...rest, readPreference, raw: true };
  const cursor = db.collection(collection).aggregate<Buffer>(pipeline, options);
  await using _ = guardCursor(cursor);
  for (let last = false; !last;) {
    const rows = (await cursor.hasNext()) ? cursor.readBufferedDocuments() : [];
    last = rows.length === 0 || cursor.id?.isZero() === true;
    yield { rows, last };
  }
}
