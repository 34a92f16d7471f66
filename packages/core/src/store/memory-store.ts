import type { CheckpointStore, StoreRecord } from '../contracts/checkpoint-store.js';
import { wrappable } from './bulk-methods.js';

/** A store that lasts as long as the process: for tests, and for positions that need not survive a restart. */
export function memoryStore(): CheckpointStore {
  const records = new Map<string, StoreRecord>();

  function put(record: StoreRecord, expected: string | undefined): boolean {
    if (records.get(record.key)?.revision !== expected) return false;
    records.set(record.key, { ...record });
    return true;
  }

  return wrappable({
    async get(key) {
      const record = records.get(key);
      return record && { ...record };
    },
    put: async (record, expected) => put(record, expected),
    putMany: async (writes) => writes.map(({ record, expected }) => put(record, expected)),
    async delete(key, expected) {
      return records.get(key)?.revision === expected && records.delete(key);
    },
    async *list(prefix) {
      yield* [...records.values()].filter(({ key }) => key.startsWith(prefix)).map((record) => ({ ...record }));
    },
    async *listKeys(prefix, suffix) {
      yield* [...records.values()]
        .filter(({ key }) => key.startsWith(prefix) && key.endsWith(suffix))
        .map(({ key, revision }) => ({ key, revision }));
    },
  });
}
