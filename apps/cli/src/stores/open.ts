import { mongoStore } from '@tailrace/starter';
import type { StoreConnection } from './connection.js';
import { openDatabase } from './database.js';
import type { StoreAddress } from './store-address.js';

export interface StoreRequest {
  /** The source's connection string. */
  readonly url: string | undefined;
  readonly store: StoreAddress;
}

/** Loads only the driver of the chosen store. With `create: false`, a mistyped name leaves no empty table behind. */
export async function openStore(request: StoreRequest, { create }: { create: boolean }): Promise<StoreConnection> {
  const { kind, url, name, schema } = request.store;
  if (kind === 'redis') return (await import('./redis.js')).openRedis(url!, name);
  if (kind === 'postgres') {
    return (await import('./postgres.js')).openPostgres(url!, { table: name, schema, createTable: create });
  }
  const { db, close } = await openDatabase(url ?? request.url, url === undefined ? '--url' : '--store');
  return { store: mongoStore(db, { collection: name }), close };
}
