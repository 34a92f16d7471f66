import {
  TailraceError,
  wrappable,
  type CheckpointStore,
  type StoreRecord,
  type TransactionalStore,
} from '@tailrace/core';
import { putInBatches } from '@tailrace/core/internal';
import {
  isPool,
  queryOn,
  type PostgresLike,
  type PostgresPoolLike,
  type PostgresTransaction,
  type Query,
} from './client.js';
import { isTransient } from './errors.js';
import { compareAndSetAll } from './put-many.js';
import { tableQuery } from './table-query.js';
import { checkTable, postgresStoreSql, type PostgresStoreOptions } from './table.js';
import { transact } from './transact.js';
import { slotsOf, withSlot } from './transaction-slots.js';
import { readWarnings } from './warnings.js';

const PAGE_SIZE = 256;
/**
 * Keys are at most 512 ASCII characters, so no key with a given prefix sorts after that prefix followed by this text.
 */
const HIGHEST_ENDING = '\u007f'.repeat(512);

/**
 * Stores each record as one row, with one statement for each call. The pool or client belongs to the caller, and the
 * store never closes it.
 */
export function postgresStore<Pool extends PostgresPoolLike>(
  pool: Pool,
  options?: PostgresStoreOptions,
): TransactionalStore<PostgresTransaction<Pool>>;
/** On a single client there are no transactions, because the store's other statements would become part of them. */
export function postgresStore(database: PostgresLike, options?: PostgresStoreOptions): CheckpointStore;
export function postgresStore(database: PostgresLike, options: PostgresStoreOptions = {}): CheckpointStore {
  if (typeof database?.query !== 'function') {
    throw new TailraceError('INVALID_OPTIONS', 'postgresStore() takes a pg Pool or Client, such as new Pool().');
  }
  const { name: table, create } = checkTable('postgresStore', options);
  const query = queryOn(database);
  const store: CheckpointStore = {
    ...recordsOn(tableQuery(query, table, create ? postgresStoreSql(options) : undefined), table),
    warnings: () => readWarnings(query, table),
  };
  if (!isPool(database)) return { ...store, name: 'postgresStore(client), unlike postgresStore(pool),' };

  const transactional: TransactionalStore<unknown> = {
    ...store,
    name: 'postgresStore',
    isTransient,
    checkTransactions: async () => void slotsOf(database),
    transaction: (work, { idleMs }) =>
      withSlot(database, () =>
        transact(database, table, idleMs, (client, within) =>
          work(client, (record, expected) => recordsOn(within, table).put(record, expected)),
        ),
      ),
  };
  return transactional;
}

function recordsOn(query: Query, table: string): CheckpointStore {
  async function* pages<Row extends { key: string }>(columns: string, prefix: string, suffix: string) {
    async function pageFrom(comparison: '>=' | '>', key: string): Promise<Row[]> {
      // The collation is named in case the table was made by hand with another, in which a prefix is not a range.
      const statement =
        `SELECT ${columns} FROM ${table} WHERE key COLLATE "C" ${comparison} $1 AND key COLLATE "C" <= $2 ` +
        `AND right(key, length($3)) COLLATE "C" = $3 ORDER BY key COLLATE "C" LIMIT ${PAGE_SIZE}`;
      return (await query(statement, [key, prefix + HIGHEST_ENDING, suffix])).rows as Row[];
    }
    for (let page = await pageFrom('>=', prefix); ;) {
      const last = page[PAGE_SIZE - 1]?.key;
      yield* page;
      if (last === undefined) return;
      page = await pageFrom('>', last);
    }
  }

  async function write(statement: string, ...values: string[]): Promise<boolean> {
    return (await query(statement, values)).rowCount === 1;
  }

  return wrappable({
    async get(key) {
      const { rows } = await query(`SELECT key, revision, value FROM ${table} WHERE key = $1`, [key]);
      return rows[0] as StoreRecord | undefined;
    },

    put({ key, revision, value }, expected) {
      if (expected === undefined) {
        const insert = `INSERT INTO ${table} (key, revision, value) VALUES ($1, $2, $3) ON CONFLICT (key) DO NOTHING`;
        return write(insert, key, revision, value);
      }
      const update = `UPDATE ${table} SET revision = $2, value = $3 WHERE key = $1 AND revision = $4`;
      return write(update, key, revision, value, expected);
    },

    putMany: (writes) => putInBatches(writes, (batch) => compareAndSetAll(query, table, batch)),

    delete: (key, expected) => write(`DELETE FROM ${table} WHERE key = $1 AND revision = $2`, key, expected),

    list: (prefix) => pages<StoreRecord>('key, revision, value', prefix, ''),

    listKeys: (prefix, suffix) => pages<Omit<StoreRecord, 'value'>>('key, revision', prefix, suffix),
  });
}
