import { TailraceError } from '@tailrace/core';
import { markAsLoss } from './is-transient.js';
import type { PooledClient } from './pool.js';
import type { QueryResult } from './query.js';
import { sqlStateOf } from './translate-error.js';

const IDLE_TIMEOUT = '25P03';

/** A pool's client for the length of one transaction. The handler gets `lent`, which stops working at `takeBack`. */
export class Loan {
  readonly lent: PooledClient;
  readonly #client: PooledClient;
  readonly #idleMs: number;
  #over = false;
  #running = 0;
  /** Why the connection is gone. `pg` says so once, and later only that the client is not queryable. */
  #lost: Error | undefined;

  constructor(client: PooledClient, idleMs: number) {
    this.#client = client;
    this.#idleMs = idleMs;
    // The pool does not listen to a client that it has handed out, and an error without a listener ends the process.
    client.on('error', this.#onError);
    const query = (...args: unknown[]) => this.#lentQuery(args);
    this.lent = new Proxy(client, {
      get(target, property) {
        if (property === 'query') return query;
        if (property === 'release' || property === 'end') return () => refuse(property);
        const value: unknown = Reflect.get(target, property);
        return typeof value === 'function' && property !== 'constructor' ? value.bind(target) : value;
      },
    });
  }

  /** Whether a statement sent now would run at once. */
  get isReady(): boolean {
    return this.#running === 0 && !this.#lost;
  }

  async query(...args: unknown[]): Promise<QueryResult & { command: string }> {
    if (this.#lost) throw this.#lost;
    this.#running++;
    try {
      return (await this.#client.query(...args)) as never;
    } catch (error) {
      if (sqlStateOf(error) === IDLE_TIMEOUT) this.#onError(error as Error);
      throw this.#lost ?? error;
    } finally {
      this.#running--;
    }
  }

  takeBack(): void {
    this.#over = true;
  }

  /** A connection that may still be in its transaction is closed, which rolls that back. */
  release(reusable: boolean): void {
    this.#client.release(!reusable || this.#lost !== undefined);
    this.#client.off('error', this.#onError);
  }

  #lentQuery(args: unknown[]): unknown {
    const [first] = args as [{ submit?: unknown; callback?: unknown } | undefined];
    const givesPromise = !first?.submit && !first?.callback && typeof args.at(-1) !== 'function';
    if (this.#over) {
      const message =
        'This transaction is over. Await every query in the handler, and stop when context.signal aborts.';
      const error = new TailraceError('INVALID_STATE', message);
      if (givesPromise) return Promise.reject(error);
      throw error;
    }
    if (givesPromise) return this.query(...args);
    // The end of a cursor or of a query with a callback is not seen from here, so it counts as running.
    this.#running++;
    return this.#client.query(...args);
  }

  readonly #onError = (error: Error): void => {
    if (this.#lost) return;
    if (sqlStateOf(error) !== IDLE_TIMEOUT) return markAsLoss((this.#lost = error));
    const message =
      `PostgreSQL ended the transaction after ${this.#idleMs} ms without a statement, a limit that keeps a frozen ` +
      'process from blocking a takeover. Do slow work outside the transactional handler, or raise lease.ttl.';
    this.#lost = Object.assign(new Error(message, { cause: error }), { code: IDLE_TIMEOUT });
  };
}

function refuse(method: string): never {
  const message = `A handler may not call ${method}() on its client. Return to commit, or throw to roll back.`;
  throw new TailraceError('INVALID_STATE', message);
}
