import type { Document, FindPage, QueryRequest } from '@tailrace/core';
import type { Db } from 'mongodb';
import { firstReplyOf, isTimeTooNew, isTimeTooOld } from '../backfill/snapshot-read.js';
import { bsonOf } from '../bson/library.js';
import type { Time } from '../position/token.js';
import { countPipeline, findArguments, totalFromRows, type RawPage } from './page-arguments.js';

/**
 * Reads the rows and their count at one cluster time, which the server chooses at or after `notBefore`. Returns
 * `undefined` if it cannot, as for a collection that does not exist or has just been replaced.
 */
export async function readSnapshot(
  db: Db,
  { collection, signal }: QueryRequest,
  query: FindPage,
  notBefore: Time,
): Promise<(RawPage & { readonly time: Time }) | undefined> {
  const { where, skip, limit, collation, counts } = query;
  const bson = bsonOf(db);
  const reading = { member: { db, readPreference: 'primary' }, bson, signal } as const;
  const rows: Buffer[] = [];
  let time: Time | undefined;

  function run(command: Document) {
    const { t, i } = time ?? notBefore;
    const readConcern = {
      level: 'snapshot',
      [time ? 'atClusterTime' : 'afterClusterTime']: new bson.Timestamp({ t, i }),
    };
    return firstReplyOf(reading, db.databaseName, { ...command, readConcern });
  }

  async function count(): Promise<number> {
    const command = { aggregate: collection, pipeline: countPipeline(query), cursor: {} };
    const [counted] = (await run({ ...command, ...(collation && { collation }) })).rows;
    return counted ? (bson.deserialize(counted).total as number) : 0;
  }

  try {
    // Rows beyond one reply get a query of their own, since a `getMore` might go to another router.
    for (let isLast = false; !isLast && rows.length < limit;) {
      const rest = { skip: skip + rows.length, limit: limit - rows.length, batchSize: limit + 1 };
      const reply = await run({ find: collection, filter: where, ...findArguments(query), ...rest });
      time ??= reply.atClusterTime;
      if (!time) return undefined;
      for (const row of reply.rows) rows.push(row);
      isLast = reply.last;
    }
    return { rows, time: time!, total: counts ? (totalFromRows(query, rows.length) ?? (await count())) : undefined };
  } catch (error) {
    if (isTimeTooOld(error) || isTimeTooNew(error)) return undefined;
    throw error;
  }
}
