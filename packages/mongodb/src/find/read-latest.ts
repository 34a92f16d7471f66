import type { FindPage, QueryRequest } from '@tailrace/core';
import { readAll } from '@tailrace/core/internal';
import type { ClientSession, Db } from 'mongodb';
import { killOrphansAndThrow } from '../server/orphans.js';
import { MAJORITY_READ, READ } from '../server/read-options.js';
import { countPipeline, findArguments, totalFromRows, type RawPage } from './page-arguments.js';

/** Reads with ordinary queries, which work on any server and any kind of collection. They may see writes meanwhile. */
export async function readLatest(
  db: Db,
  { collection: name, signal }: QueryRequest,
  query: FindPage,
  session: ClientSession,
): Promise<RawPage> {
  const { where, skip, limit, collation, counts, isNear } = query;
  const collection = db.collection(name);
  const options = { ...MAJORITY_READ, session, signal, ...(collation && { collation }) };
  const page = { ...findArguments(query), ...(skip > 0 && { skip }), limit, batchSize: limit + 1 };
  const onFailure = killOrphansAndThrow(db.client, session);

  async function count(): Promise<number> {
    // An aggregation refuses `$near`. The command `count` takes it, but gives an estimate for an empty filter.
    if (isNear) {
      const command = {
        count: name,
        query: where,
        readConcern: { level: 'majority' },
        ...(collation && { collation }),
      };
      return (await db.command(command, { ...READ, session, signal })).n as number;
    }
    const [counted] = await readAll(collection.aggregate<{ total: number }>(countPipeline(query), options));
    return counted?.total ?? 0;
  }

  const rows = await readAll(collection.find<Buffer>(where, { ...options, ...page, raw: true })).catch(onFailure);
  return { rows, total: counts ? (totalFromRows(query, rows.length) ?? (await count().catch(onFailure))) : undefined };
}
