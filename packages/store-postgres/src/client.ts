import { Mutex } from '@tailrace/core/internal';
import { isSingleClient } from './driver-internals/pg.js';

export interface QueryResult {
  readonly rows: unknown[];
  readonly rowCount: number | null;
}

/** A `pg` `Pool` or `Client`. It is described by its shape, so that one from another copy of `pg` fits. */
export interface PostgresLike {
  query(text: string, values?: string[]): Promise<QueryResult>;
}

export type Query = PostgresLike['query'];

/** A `pg` `Pool`, by its shape. */
export interface PostgresPoolLike extends PostgresLike {
  readonly totalCount: number;
  connect(): Promise<PostgresLike>;
}

/** What a transactional handler gets: a client of the pool, which for `pg`'s own is a `PoolClient`. */
export type PostgresTransaction<Pool = PostgresPoolLike> = Pool extends {
  // This lists both of the overloads of `pg`, because TypeScript would match a single signature with the last one.
  connect(): Promise<infer Client>;
  connect(callback: never): void;
}
  ? Client
  : PostgresLike;

export interface PooledClient {
  query(...args: unknown[]): unknown;
  on(event: 'error', listener: (error: Error) => void): unknown;
  off(event: 'error', listener: (error: Error) => void): unknown;
  release(destroy: boolean): void;
  /** Only in later releases of `pg`. */
  getTransactionStatus?(): string | null;
}

export function isPool(database: PostgresLike): database is PostgresPoolLike {
  return 'totalCount' in database && 'connect' in database && typeof database.connect === 'function';
}

/** Sends a single client one query at a time, because `pg` has deprecated its own queue. A pool needs no such care. */
export function queryOn(database: PostgresLike): Query {
  if (!isSingleClient(database)) return (text, values) => database.query(text, values);
  const mutex = new Mutex();
  return (text, values) => mutex.run(() => database.query(text, values));
}
