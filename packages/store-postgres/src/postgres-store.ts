import { TailraceError } from '@tailrace/core';
import type { CheckpointStore, StoreRecord } from '@tailrace/core';
import { queryOn, type PostgresLike } from './query.js';
import { tableQuery } from './table-query.js';
import { checkTable, postgresStoreSql, type PostgresStoreOptions } from './table.js';

const PAGE_SIZE = 256;
/** Keys are at most 512 ASCII characters, so none with a prefix sorts after that prefix and this. */
const HIGHEST_ENDING = '\u007f'.repeat(512);

/** One row for each record, and one statement for each call. The pool or client stays the caller's: it is never closed here. */
export function postgresStore(database: PostgresLike, options: PostgresStoreOptions = {}): CheckpointStore {
  if (typeof database?.query !== 'function') {
    throw new TailraceError('INVALID_OPTIONS', 'postgresStore() takes a pg Pool or Client, such as new Pool().');
  }
  const { name: table, create } = checkTable('postgresStore', options);
  const query = tableQuery(queryOn(database), table, create ? postgresStoreSql(options) : undefined);

  async function select(condition: string, ...values: string[]): Promise<StoreRecord[]> {
    return (await query(`SELECT key, revision, value FROM ${table} WHERE ${condition}`, values)).rows as StoreRecord[];
  }

  async function write(statement: string, ...values: string[]): Promise<boolean> {
    return (await query(statement, values)).rowCount === 1;
  }

  return {
    get: async (key) => (await select('key = $1', key))[0],

    put({ key, revision, value }, expected) {
      if (expected === undefined) {
        const insert = `INSERT INTO ${table} (key, revision, value) VALUES ($1, $2, $3) ON CONFLICT (key) DO NOTHING`;
        return write(insert, key, revision, value);
      }
      const update = `UPDATE ${table} SET revision = $2, value = $3 WHERE key = $1 AND revision = $4`;
      return write(update, key, revision, value, expected);
    },

    delete: (key, expected) => write(`DELETE FROM ${table} WHERE key = $1 AND revision = $2`, key, expected),

    async *list(prefix) {
      // The collation is named in case the table was made by hand with another, in which a prefix is not a range.
      const pageFrom = (comparison: '>=' | '>', key: string) =>
        select(
          `key COLLATE "C" ${comparison} $1 AND key COLLATE "C" <= $2 ORDER BY key COLLATE "C" LIMIT ${PAGE_SIZE}`,
          key,
          prefix + HIGHEST_ENDING,
        );
      for (let page = await pageFrom('>=', prefix); ;) {
        const last = page[PAGE_SIZE - 1]?.key;
        yield* page;
        if (last === undefined) return;
        page = await pageFrom('>', last);
      }
    },
  };
}
