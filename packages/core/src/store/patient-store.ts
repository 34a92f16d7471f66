import { sleep } from '../async/abort.js';
import { backoffDelay } from '../async/backoff.js';
import type { CheckpointStore, StoreRecord, TransactionalStore } from '../contracts/checkpoint-store.js';
import type { Notify } from '../contracts/notice.js';
import { messageOf } from '../errors/describe.js';
import { isTailraceError, TailraceError } from '../errors/tailrace-error.js';
import { Attempts } from './attempts.js';

const BACKOFF = { min: 50, max: 2000 };

/** Short for as long as an election takes, since a call to a frozen primary hangs. Then longer, so that calls do not pile up. */
const deadlineMsOf = (attempt: number) => Math.min(2000 * 2 ** Math.max(0, attempt - 10), 30_000);
/** A list may rightly take long. */
const listDeadlineMsOf = (attempt: number) => Math.min(2000 * 2 ** (attempt - 1), 30_000);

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
    }, listDeadlineMsOf);
  }

  async checkTransactions(): Promise<void> {
    await this.#repeat(async () => (this.#store as Partial<TransactionalStore<unknown>>).checkTransactions?.());
  }

  async endTransactions(key: string): Promise<void> {
    await this.#repeat(async () => (this.#store as Partial<TransactionalStore<unknown>>).endTransactions?.(key));
  }

  /** A call that is late is repeated, but its answer still counts. So a store that is only slow gets through. */
  async #repeat<T>(call: () => Promise<T>, deadlineOf = deadlineMsOf): Promise<T> {
    const attempts = new Attempts<T>();
    for (let attempt = 1; ; attempt++) {
      this.#signal.throwIfAborted();
      const began = performance.now();
      try {
        const answer = await attempts.next(call, deadlineOf(attempt), this.#signal);
        if (attempt > 1) this.#notify({ type: 'store-recovered' });
        return answer;
      } catch (error) {
        this.#signal.throwIfAborted();
        if (isTailraceError(error)) throw error;
        if ((error as { permanent?: unknown } | undefined)?.permanent === true) {
          const message = `The checkpoint store failed for good: ${messageOf(error)}. Mend it and subscribe again.`;
          throw new TailraceError('STORE_FAILED', message, { cause: error });
        }
        const delayMs = Math.max(
          0,
          Math.round(backoffDelay(attempt, BACKOFF, Math.random()) - (performance.now() - began)),
        );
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
