// A wrapper such as `{ ...store, get, put }` may encode values or add a prefix to keys. It also inherits the store's
// bulk methods, and calling one of those would bypass the wrapper.
import type { CheckpointStore } from '../contracts/checkpoint-store.js';

const BASIC_METHODS = {
  listKeys: 'list',
  getMany: 'get',
  getCurrent: 'get',
  putMany: 'put',
  deleteMany: 'delete',
} as const;
const BASIC = Symbol.for('tailrace.store.basic-method');

export type BulkMethod = keyof typeof BASIC_METHODS;

/**
 * Marks a store's bulk methods, so that Tailrace does not use one through a wrapper that has replaced the matching
 * basic method.
 */
export function wrappable<Store extends CheckpointStore>(store: Store): Store {
  for (const [bulk, basic] of Object.entries(BASIC_METHODS)) {
    const method = store[bulk as BulkMethod];
    // A wrapper may be made wrappable too. A method that it has inherited still belongs to the inner store.
    if (method && !(BASIC in method)) Object.assign(method, { [BASIC]: store[basic] });
  }
  return store;
}

export function hasBulkMethod(store: CheckpointStore, name: BulkMethod): boolean {
  const method = store[name];
  return method !== undefined && (!(BASIC in method) || method[BASIC] === store[BASIC_METHODS[name]]);
}

/**
 * Whether a wrapper's `list` returns the same key as the inherited `listKeys`. If so, the wrapper does not rewrite
 * keys, and `listKeys` is safe to use.
 */
export async function keepsKeys(store: CheckpointStore, prefix: string): Promise<boolean> {
  const listed = await firstOf(store.list(prefix));
  if (!listed) return false;
  for await (const { key, revision } of store.listKeys!(listed.key, '')) {
    if (key === listed.key) return revision === listed.revision;
  }
  return false;
}

async function firstOf<T>(items: AsyncIterable<T>): Promise<T | undefined> {
  for await (const item of items) return item;
  return undefined;
}
