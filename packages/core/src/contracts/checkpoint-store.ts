export interface StoreRecord {
  /** At most 512 ASCII characters. */
  key: string;
  /** Unique to each write. */
  revision: string;
  /** At most 256 KiB of UTF-8. */
  value: string;
}

/** The arguments of one `put`. */
export interface StoreWrite {
  readonly record: StoreRecord;
  readonly expected: string | undefined;
}

/**
 * A compare-and-set on text, linearizable for each key. A write gives `false` for a conflict, and throws for any other
 * failure. Tailrace repeats a call that threw, unless its error has `permanent: true`.
 */
export interface CheckpointStore {
  get(key: string): Promise<StoreRecord | undefined>;
  /** Atomic. Writes only if the stored revision is `expected` (`undefined`: only if absent). */
  put(record: StoreRecord, expected: string | undefined): Promise<boolean>;
  delete(key: string, expected: string): Promise<boolean>;
  /** It may give the records in any order, and a little stale, since no safety decision rests on it. */
  list(prefix: string): AsyncIterable<StoreRecord>;
  /**
   * As `list`, but it gives only the keys that also end in `suffix`, and no values. If a store lacks it, Tailrace uses
   * `list`, and so reads every dead letter when it lists the ids or forgets one.
   */
  listKeys?(prefix: string, suffix: string): AsyncIterable<Omit<StoreRecord, 'value'>>;
  /**
   * The records of up to 64 keys, in any order, for a store whose `get` is slow. As `list`, it may be a little stale.
   * Tailrace reads dead letters and chunks with it, and calls `get` for each key that it leaves out.
   */
  getMany?(keys: readonly string[]): Promise<readonly StoreRecord[]>;
  /**
   * As `put` for each write, with one answer for each, in their order. It need not be atomic as a whole, and a conflict
   * stops no other write. Tailrace passes up to 256 writes of different keys, whose values have up to 1 MiB in all. With
   * it, the subscriptions of a process save their positions together.
   */
  putMany?(writes: readonly StoreWrite[]): Promise<boolean[]>;
  /**
   * As `get` for each of up to 256 keys, so never stale, unlike `getMany`. It gives the records that exist, in any order.
   * With it, subscriptions that start together share their reads.
   */
  getCurrent?(keys: readonly string[]): Promise<readonly StoreRecord[]>;
  /** As `delete` for each of up to 64 records, and not atomic as a whole. Tailrace deletes dead letters with it. */
  deleteMany?(records: readonly Omit<StoreRecord, 'value'>[]): Promise<void>;
  /** A sentence for each setting under which the store may lose records. Tailrace asks once, and logs them. */
  warnings?(): Promise<readonly string[]>;
  /** The name that messages give it, such as `'redisStore'`. */
  readonly name?: string;
  /** For a store that lives in MongoDB: the collection that subscriptions must leave out. */
  readonly namespace?: { readonly database: string; readonly collection: string };
}

/** A store in which a position can commit together with a handler's writes. `Tx` is what the handler gets. */
export interface TransactionalStore<Tx> extends CheckpointStore {
  /**
   * Makes one attempt: it begins a transaction, runs `work` and commits. The `put` that `work` gets writes inside that
   * transaction. If `work` rejects, it rolls back and rejects with the same error. A commit that throws may still have
   * been applied, and Tailrace finds that out. Once this call has settled, `transaction` must refuse further writes.
   */
  transaction(
    work: (transaction: Tx, put: CheckpointStore['put']) => Promise<void>,
    options: TransactionOptions,
  ): Promise<void>;
  /** Whether the same work may succeed in another transaction: after a conflict, an election or a lost connection. */
  isTransient(error: unknown): boolean;
  /** Rejects, with `permanent: true`, if no transaction could ever begin. `subscribe` calls it before it resolves. */
  checkTransactions?(): Promise<void>;
  /** Ends the transactions that any process has left open for this `key`. A store that keeps to `idleMs` needs none. */
  endTransactions?(key: string): Promise<void>;
}

export interface TransactionOptions {
  /** The key of the record that the transaction will put. An abandoned run's transaction may still be open for it. */
  readonly key: string;
  /** How long the server may keep the transaction open for a process that has gone silent. */
  readonly idleMs: number;
}

/** What a store gives a transactional handler: `never`, if it has no transactions. */
export type TransactionOf<Store> = Store extends TransactionalStore<infer Tx> ? Tx : never;
