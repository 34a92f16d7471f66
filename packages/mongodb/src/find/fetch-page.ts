import { TailraceError, type FindPage, type FoundPage, type QueryRequest } from '@tailrace/core';
import { describeCollection, messageOf } from '@tailrace/core/internal';
import type { ClientSession, Db } from 'mongodb';
import { decode } from '../bson/decode.js';
import { bsonOf } from '../bson/library.js';
import { clusterTimeOf } from '../position/position.js';
import { compareTimes, tokenAfter, type Time } from '../position/token.js';
import { guardSession } from '../server/orphans.js';
import { READ } from '../server/read-options.js';
import { readLatest } from './read-latest.js';
import { readSnapshot } from './read-snapshot.js';

/**
 * Answers a live query's fetch. The read waits for the time of the last write. Otherwise the result could be older than
 * a stream's start, and miss changes in between.
 */
export async function fetchPage(db: Db, request: QueryRequest, query: FindPage): Promise<FoundPage> {
  const { collection, signal } = request;
  const bson = bsonOf(db);
  await using session = db.client.startSession({ causalConsistency: true });
  using _ = guardSession(db.client, session);
  const isSharded = (await db.command({ hello: 1 }, { ...READ, session, signal })).msg === 'isdbgrid';
  // A router reads a snapshot at the time of its own clock, which knows nothing of writes through other routers.
  if (isSharded && query.atOneTime) await updateClock(db, request, session);
  if (query.after !== undefined) {
    const time = await withinClock(db, request, session, clusterTimeOf(query.after));
    session.advanceOperationTime(new bson.Timestamp({ t: time.t, i: time.i }));
  }
  const notBefore = session.operationTime;
  const snapshot = query.atOneTime && notBefore ? await readSnapshot(db, request, query, notBefore) : undefined;
  const { rows, total } = snapshot ?? (await readLatest(db, request, query, session));
  const versionAt = (time: Time | undefined) => (time ? tokenAfter(time) : '');
  const version = versionAt(snapshot?.time ?? notBefore);
  const latestVersion = versionAt(snapshot?.time ?? session.operationTime);
  try {
    return { documents: rows.map((row) => decode(row, bson)), bson: rows, total, version, latestVersion, isSharded };
  } catch (cause) {
    const message = `A document in ${describeCollection(collection, request.database)} cannot be decoded: ${messageOf(cause)}. Leave the field out with project.`;
    throw new TailraceError('UNDECODABLE_CHANGE', message, { cause });
  }
}

/**
 * Limits `time` to the server's clock, because the server refuses to wait for a time that it has not reached. A stream
 * that has just opened is one tick ahead of the clock.
 */
async function withinClock(db: Db, request: QueryRequest, session: ClientSession, time: Time): Promise<Time> {
  const clock = (): Time => session.clusterTime?.clusterTime ?? time;
  if (compareTimes(time, clock()) <= 0) return time;
  await updateClock(db, request, session);
  return compareTimes(time, clock()) <= 0 ? time : clock();
}

/** A router's clock can lag behind its shards', and a `count` brings it up to date. */
async function updateClock(db: Db, { collection, signal }: QueryRequest, session: ClientSession): Promise<void> {
  await db.command({ count: collection }, { ...READ, session, signal });
}
