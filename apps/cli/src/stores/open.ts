import { isTailraceError, SourceDatabase, TailraceError } from '@tailrace/core';
import { createTailrace, memoryStore, mongoStore, type Tailrace, type TailraceOptions } from '@tailrace/starter';
import type { Db } from 'mongodb';
import { closeInTime, type StoreConnection } from './connection.js';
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

export interface Opened extends AsyncDisposable {
  readonly tailrace: Tailrace;
}

type Options = Pick<TailraceOptions, 'stopTimeout' | 'onNotice' | 'onFatal'> & { readonly create: boolean };

export async function openTailrace(request: StoreRequest, { create, ...options }: Options): Promise<Opened> {
  const isDefault = request.store.url === undefined && request.store.name === undefined;
  const connection = isDefault ? undefined : await openStore(request, { create });
  const closeStore = async () => connection && closeInTime(connection);
  try {
    const tailrace = await createTailrace({ ...options, url: request.url, store: connection?.store, logger: false });
    // The store closes last, since a stop saves the position.
    return { tailrace, [Symbol.asyncDispose]: () => tailrace.close().finally(closeStore) };
  } catch (error) {
    await closeStore();
    throw error;
  }
}

export const databaseOf = (tailrace: Tailrace) => tailrace.capability(SourceDatabase)!.db as Db;

/**
 * Connects through the starter, so that the URL of another flag is read, and its errors are worded, just as for
 * `--url`.
 */
export async function openDatabase(url: string | undefined, flag: string) {
  try {
    const connection = await createTailrace({ url, store: memoryStore(), logger: false });
    return { db: databaseOf(connection), close: () => connection.close() };
  } catch (cause) {
    if (!isTailraceError(cause)) throw cause;
    throw new TailraceError(cause.code, `${flag}: ${cause.message.slice(`${cause.code}: `.length)}`, { cause });
  }
}
