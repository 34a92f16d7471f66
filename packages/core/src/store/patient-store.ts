import { abortable, sleep } from '../async/abort.js';
import { backoffDelay } from '../async/backoff.js';
import type { CheckpointStore, StoreRecord, TransactionalStore } from '../contracts/checkpoint-store.js';
import type { Notify } from '../contracts/notice.js';
import { messageOf } from '../errors/describe.js';
import { isTailraceError, TailraceError } from '../errors/tailrace-error.js';

const BACKOFF = { min: 50, max: 2000 };

/** A store whose calls are repeated until they answer, fail for good, or `signal` is aborted. */
export class PatientStore {
  readonly #store: CheckpointStore;
  readonly #signal: AbortSignal;
  readonly #notify: Notify;

  constructor(store: CheckpointStore, { signal, notify }: { signal: AbortSignal; notify: Notify }) {
    this.#store = store;
    this.#signal = signal;
    this.#notify = notify;
  }

  async get(key: string): Promise<StoreRecord | undefined> {
    return (await this.#repeat(() => this.#store.get(key))) ?? undefined;
  }

  async put(record: StoreRecord, expected: string | undefined): Promise<boolean> {
    if (await this.#repeat(async () => verdict('put', await this.#store.put(record, expected)))) return true;
    // An attempt that threw may have been applied, and then the next one conflicts with it.
    return (await this.get(record.key))?.revision === record.revision;
  }

  async delete({ key, revision }: Omit<StoreRecord, 'value'>): Promise<boolean> {
    if (await this.#repeat(async () => verdict('delete', await this.#store.delete(key, revision)))) return true;
    return (await this.get(key)) === undefined;
  }

  list(prefix: string, suffix = ''): Promise<StoreRecord[]> {
    return this.#repeat(async () => {
      const records: StoreRecord[] = [];
      for await (const record of this.#store.list(prefix))
        if (record.key.startsWith(prefix) && record.key.endsWith(suffix)) records.push(record);
      return records;
    });
  }

  async endTransactions(key: string): Promise<void> {
    await this.#repeat(async () => (this.#store as Partial<TransactionalStore<unknown>>).endTransactions?.(key));
  }

  async #repeat<T>(call: () => Promise<T>): Promise<T> {
    for (let attempt = 1; ; attempt++) {
      this.#signal.throwIfAborted();
      try {
        const answer = await abortable(call(), this.#signal);
        if (attempt > 1) this.#notify({ type: 'store-recovered' });
        return answer;
      } catch (error) {
        this.#signal.throwIfAborted();
        if (isTailraceError(error)) throw error;
        if ((error as { permanent?: unknown } | undefined)?.permanent === true) {
          const message = `The checkpoint store failed for good: ${messageOf(error)}. Mend it and subscribe again.`;
          throw new TailraceError('STORE_FAILED', message, { cause: error });
        }
        const delayMs = backoffDelay(attempt, BACKOFF, Math.random());
        this.#notify({ type: 'store-retrying', attempt, delayMs, error });
        await sleep(delayMs, this.#signal);
      }
    }
  }
}

/** A store that forgets to return its answer would otherwise look like an endless conflict. */
function verdict(method: string, answer: unknown): boolean {
  if (typeof answer === 'boolean') return answer;
  throw new TailraceError('STORE_FAILED', `The store's ${method}() must resolve to true or false.`);
}
