import { classifyMongoError, TailraceError } from '@tailrace/core';
import type { Collation, Find, Found, Queries, QueryRequest } from '@tailrace/core';
import { describeCollection, messageOf, readAll, subdocument } from '@tailrace/core/internal';
import type { ClientSession, Db } from 'mongodb';
import { decode } from './bson/decode.js';
import { bsonOf } from './bson/library.js';
import { exactElements } from './change/codec.js';
import { clusterTimeOf } from './position/position.js';
import { compareTimes, tokenAfter, type Time } from './position/token.js';
import { readCatalog } from './server/catalog.js';
import { foreignValueError, serverSaid } from './server/failure.js';
import { guardSession, killOrphansAndThrow } from './server/orphans.js';
import { MAJORITY_READ, READ } from './server/read-options.js';
import { readOrFail } from './server/retry.js';
import { databaseOf } from './server/target.js';
import type { Watchdog } from './watchdog/watchdog.js';

export function queriesOn(db: Db, watchdog: Watchdog): Queries {
  const ask = <T>(request: QueryRequest, read: (signal: AbortSignal) => Promise<T>) =>
    readOrFail(watchdog, request, read, (error) => queryError(error, request));
  const dbOf = ({ database = db.databaseName }: QueryRequest) => databaseOf(db, { database });

  return {
    settings: (request) => ask(request, () => settings(dbOf(request), request)),
    find: (request, query) => ask(request, (signal) => find(dbOf(request), { ...request, signal }, query)),
    exactKey: (change) => subdocument(exactElements(change), 'documentKey')!,
  };
}

/** A user with rights on single collections may not read their options, but can learn the collation from `explain`. */
async function settings(db: Db, { collection, signal }: QueryRequest): ReturnType<Queries['settings']> {
  const [facts] = await readCatalog(db, [collection], signal);
  if (!facts || facts.hasImages !== undefined) return facts;
  const explain = { explain: { find: collection }, verbosity: 'queryPlanner' };
  const { queryPlanner } = await db.command(explain, { ...READ, signal });
  const planner = queryPlanner?.winningPlan?.shards?.[0] ?? queryPlanner;
  return { collation: planner?.collation as Collation | undefined };
}

/**
 * The session makes the majority read wait for the last write. Otherwise the result could be older than a stream's
 * start, and miss changes in between.
 */
async function find(db: Db, request: QueryRequest, query: Find): Promise<Found> {
  const { collection, signal } = request;
  const bson = bsonOf(db);
  await using session = db.client.startSession({ causalConsistency: true });
  using _ = guardSession(db.client, session);
  await db.command({ hello: 1 }, { ...READ, session, signal });
  if (query.after !== undefined) {
    const time = await withinClock(db, request, session, clusterTimeOf(query.after));
    session.advanceOperationTime(new bson.Timestamp({ t: time.t, i: time.i }));
  }
  const { operationTime } = session;
  const { where, projection, limit } = query;
  const options = { ...MAJORITY_READ, session, signal, raw: true, projection, limit, batchSize: limit + 1 };
  const cursor = db.collection(collection).find<Buffer>(where, { ...options, sort: new Map(query.sort) });
  const rows = await readAll(cursor).catch(killOrphansAndThrow(db.client, session));
  const version = operationTime ? tokenAfter(operationTime) : '';
  try {
    return { documents: rows.map((row) => decode(row, bson)), bson: rows, version };
  } catch (cause) {
    const message = `A document in ${describeCollection(collection, request.database)} cannot be decoded: ${messageOf(cause)}. Leave the field out with project.`;
    throw new TailraceError('UNDECODABLE_CHANGE', message, { cause });
  }
}

/**
 * Limits `time` to the server's clock, because the server refuses to wait for a time that it has not reached. A stream
 * that has just opened is one tick ahead of the clock. A router's clock can also lag behind its shards', and a `count`
 * brings it up to date.
 */
async function withinClock(db: Db, request: QueryRequest, session: ClientSession, time: Time): Promise<Time> {
  const clock = (): Time => session.clusterTime?.clusterTime ?? time;
  if (compareTimes(time, clock()) <= 0) return time;
  await db.command({ count: request.collection }, { ...READ, session, signal: request.signal });
  return compareTimes(time, clock()) <= 0 ? time : clock();
}

export function queryError(cause: unknown, { database, collection }: QueryRequest): TailraceError {
  if (cause instanceof TailraceError) return cause;
  const foreign = foreignValueError(cause);
  if (foreign) return foreign;
  const said = serverSaid(cause);
  const kind = classifyMongoError(cause);
  if (kind === 'unauthorized') {
    const message = `This user may not query ${describeCollection(collection, database)}. Grant it the role read. ${said}`;
    return new TailraceError('UNAUTHORIZED', message, { cause });
  }
  const code = kind === 'invalid' || kind === 'unsupported' ? 'INVALID_OPTIONS' : 'SOURCE_FAILED';
  return new TailraceError(
    code,
    `The query on ${describeCollection(collection, database)} has failed. Check collection, where and sort. ${said}`,
    {
      cause,
    },
  );
}
