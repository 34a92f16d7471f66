import { backoffDelay } from '../async/backoff.js';
import { mapInBatches } from '../async/concurrency.js';
import { sleep } from '../async/wait.js';
import type { CheckpointStore, StoreRecord, TransactionalStore } from '../contracts/checkpoint-store.js';
import { messageOf } from '../errors/describe.js';
import { isTailraceError, TailraceError } from '../errors/tailrace-error.js';
import { Attempts, type Caller, type StoreCall } from './attempts.js';
import { hasBulkMethod, keepsKeys } from './bulk-methods.js';
import { CallQueue } from './call-queue.js';

const BACKOFF = { min: 50, max: 2000 };

/** Wraps a store so that each call is retried until it answers, fails permanently, or `signal` is aborted. */
export class RetryingStore {
  readonly #store: CheckpointStore;
  readonly #caller: Caller;

  constructor(store: CheckpointStore, { signal, notify, urgent }: Caller) {
    this.#store = store;
    this.#caller = { signal, notify, urgent };
  }

  async get(key: string): Promise<StoreRecord | undefined> {
    return (await this.#repeat(() => this.#store.get(key))) ?? undefined;
  }

  /** Reads up to 64 keys, in their order. A record may be a little stale, but a missing one is confirmed with `get`. */
  async getMany(keys: readonly string[]): Promise<(StoreRecord | undefined)[]> {
    const found = hasBulkMethod(this.#store, 'getMany') ? await this.#repeat(() => this.#store.getMany!(keys)) : [];
    const byKey = new Map(found.map((record) => [record.key, record]));
    return mapInBatches(keys, async (key) => byKey.get(key) ?? this.get(key));
  }

  async put(record: StoreRecord, expected: string | undefined): Promise<boolean> {
    if (await this.#repeat(async () => checkBoolean('put', await this.#store.put(record, expected)))) return true;
    // An earlier attempt that threw may have been applied, and the retry then conflicted with it. So check whose write
    // is stored.
    return (await this.get(record.key))?.revision === record.revision;
  }

  async delete({ key, revision }: Omit<StoreRecord, 'value'>): Promise<boolean> {
    if (await this.#repeat(async () => checkBoolean('delete', await this.#store.delete(key, revision)))) return true;
    return (await this.get(key)) === undefined;
  }

  /** Deletes up to 64 records. A record whose revision has changed is kept. */
  async deleteMany(records: readonly Omit<StoreRecord, 'value'>[]): Promise<void> {
    if (!hasBulkMethod(this.#store, 'deleteMany')) await mapInBatches(records, (record) => this.delete(record));
    else if (records.length > 0) await this.#repeat(() => this.#store.deleteMany!(records));
  }

  list(prefix: string, suffix = ''): Promise<StoreRecord[]> {
    return this.#collect(
      () => this.#store.list(prefix),
      prefix,
      suffix,
      (record) => record,
    );
  }

  /** Lists keys and revisions without keeping the values. A store that has `listKeys` does not read them either. */
  async listKeys(prefix: string, suffix = ''): Promise<Omit<StoreRecord, 'value'>[]> {
    const store = this.#store;
    const hasKeys =
      hasBulkMethod(store, 'listKeys') || (store.listKeys && (await this.#repeat(() => keepsKeys(store, prefix))));
    const list = () => (hasKeys ? store.listKeys!(prefix, suffix) : store.list(prefix));
    return this.#collect(list, prefix, suffix, ({ key, revision }) => ({ key, revision }));
  }

  async checkTransactions(): Promise<void> {
    await this.#repeat(async () => (this.#store as Partial<TransactionalStore<unknown>>).checkTransactions?.());
  }

  async endTransactions(key: string): Promise<void> {
    await this.#repeat(async () => (this.#store as Partial<TransactionalStore<unknown>>).endTransactions?.(key));
  }

  #collect<T extends { key: string }>(
    list: () => AsyncIterable<T>,
    prefix: string,
    suffix: string,
    keep: (found: T) => T,
  ) {
    return this.#repeat(async (keepAlive) => {
      const kept: T[] = [];
      for await (const found of list()) {
        if (!keepAlive()) break;
        if (found.key.startsWith(prefix) && found.key.endsWith(suffix)) kept.push(keep(found));
      }
      return kept;
    });
  }

  /**
   * An overdue call is sent again, but its late answer still counts. So calls to a store that is only slow still
   * succeed.
   */
  async #repeat<T>(call: StoreCall<T>): Promise<T> {
    const { signal, notify } = this.#caller;
    const attempts = new Attempts(call, CallQueue.of(this.#store), this.#caller);
    for (let attempt = 1; ; attempt++) {
      signal.throwIfAborted();
      const began = performance.now();
      try {
        const answer = await attempts.next();
        if (attempt > 1) notify({ type: 'store-recovered' });
        return answer;
      } catch (error) {
        signal.throwIfAborted();
        if (isTailraceError(error)) throw error;
        if ((error as { permanent?: unknown } | undefined)?.permanent === true) {
          const message = `The checkpoint store failed for good: ${messageOf(error)}. Mend it and subscribe again.`;
          throw new TailraceError('STORE_FAILED', message, { cause: error });
        }
        const delayMs = Math.max(
          0,
          Math.round(backoffDelay(attempt, BACKOFF, Math.random()) - (performance.now() - began)),
        );
        notify({ type: 'store-retrying', attempt, delayMs, error });
        await sleep(delayMs, signal);
      }
    }
  }
}

/** Without this check, a store method that forgets to return its result would look like an endless conflict. */
function checkBoolean(method: string, answer: unknown): boolean {
  if (typeof answer === 'boolean') return answer;
  throw new TailraceError('STORE_FAILED', `The store's ${method}() must resolve to true or false.`);
}
