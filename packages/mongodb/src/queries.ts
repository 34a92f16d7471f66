import { classifyMongoError, TailraceError } from '@tailrace/core';
import type { Collation, FindPage, Queries, QueryRequest } from '@tailrace/core';
import { describeCollection, subdocument } from '@tailrace/core/internal';
import type { Db } from 'mongodb';
import { bsonOf } from './bson/library.js';
import { convertBson } from './bson/own-value.js';
import { exactElements } from './change/codec.js';
import { fetchPage } from './find/fetch-page.js';
import { readCatalog } from './server/catalog.js';
import { foreignValueError, serverSaid } from './server/failure.js';
import { READ } from './server/read-options.js';
import { readOrFail } from './server/retry.js';
import { databaseOf } from './server/target.js';
import type { Watchdog } from './watchdog/watchdog.js';

const PLAIN_FIND = {
  skip: 0,
  collation: undefined,
  textScoreAs: undefined,
  counts: false,
  isNear: false,
  atOneTime: false,
};

export function queriesOn(db: Db, watchdog: Watchdog): Queries {
  const ask = <T>(request: QueryRequest, read: (signal: AbortSignal) => Promise<T>) =>
    readOrFail(watchdog, request, read, (error) => queryError(error, request));
  const dbOf = ({ database = db.databaseName }: QueryRequest) => databaseOf(db, { database });
  const findPage = (request: QueryRequest, query: FindPage) => {
    const where = convertBson(query.where, bsonOf(db));
    return ask(request, (signal) => fetchPage(dbOf(request), { ...request, signal }, { ...query, where }));
  };

  return {
    settings: (request) => ask(request, () => settings(dbOf(request), request)),
    find: (request, query) => findPage(request, { ...PLAIN_FIND, ...query }),
    findPage,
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
