export interface StoreRecord {
  /** At most 512 ASCII characters. */
  key: string;
  /** Unique to each write. */
  revision: string;
  /** At most 256 KiB of UTF-8. */
  value: string;
}

/**
 * A compare-and-set on text, linearizable for each key. `false` means a conflict, and all else is thrown. A call that
 * threw is repeated, unless its error has `permanent: true`.
 */
export interface CheckpointStore {
  get(key: string): Promise<StoreRecord | undefined>;
  /** Atomic. Writes only if the stored revision is `expected` (`undefined`: only if absent). */
  put(record: StoreRecord, expected: string | undefined): Promise<boolean>;
  delete(key: string, expected: string): Promise<boolean>;
  /** In any order, and may be a little stale: no safety decision rests on it. */
  list(prefix: string): AsyncIterable<StoreRecord>;
  /** For a store that lives in MongoDB: the collection that subscriptions must leave out. */
  readonly namespace?: { readonly database: string; readonly collection: string };
}
