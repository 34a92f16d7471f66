import type { PostgresLike } from './query.js';

/** A `pg` `Pool`, by its shape. */
export interface PostgresPoolLike extends PostgresLike {
  readonly totalCount: number;
  connect(): Promise<PostgresLike>;
}

/** What a transactional handler gets: a client of the pool, which for `pg`'s own is a `PoolClient`. */
export type PostgresTransaction<Pool = PostgresPoolLike> = Pool extends {
  // Both of `pg`'s overloads, since inference from one signature would take the last.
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
