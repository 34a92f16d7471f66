import { TailraceError } from '@tailrace/core';
import { fieldOf } from '@tailrace/core/internal';
import { classifyPostgresError } from './classify-error.js';
import { isTransient, markAsStoreFailure } from './is-transient.js';
import type { PooledClient } from './pool.js';
import type { QueryResult } from './query.js';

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
  /** The error that has aborted the transaction. A statement that succeeds, as a return to a savepoint does, clears it. */
  #abortedBy: unknown;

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

  /** What has spoilt the transaction, if the store is to blame. The handler may have caught it. */
  get storeFailure(): unknown {
    return [this.#lost, this.#abortedBy].find(isTransient);
  }

  async query(...args: unknown[]): Promise<QueryResult & { command: string }> {
    if (this.#lost) throw this.#lost;
    this.#running++;
    try {
      const result = await this.#client.query(...args);
      this.#abortedBy = undefined;
      return result as never;
    } catch (error) {
      const kind = classifyPostgresError(error);
      if (kind === 'idle') this.#onError(error as Error);
      if (kind !== 'aborted') this.#abortedBy = error;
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
    if (classifyPostgresError(error) === 'idle') this.#lost = idleError(error, this.#idleMs);
    else markAsStoreFailure((this.#lost = error));
  };
}

/** The handler is to blame for this one. PgBouncer has a limit of its own, which it reports under another code. */
function idleError(cause: Error, idleMs: number): Error {
  const message =
    fieldOf(cause, 'code') === IDLE_TIMEOUT
      ? `PostgreSQL ended the transaction after ${idleMs} ms without a statement, a limit that keeps a frozen ` +
        'process from blocking a takeover. Do slow work outside the transactional handler, or raise lease.ttl.'
      : 'PgBouncer ended the transaction after its idle_transaction_timeout without a statement. Do slow work ' +
        'outside the transactional handler, or raise that setting.';
  return Object.assign(new Error(message, { cause }), { code: IDLE_TIMEOUT });
}

function refuse(method: string): never {
  const message = `A handler may not call ${method}() on its client. Return to commit, or throw to roll back.`;
  throw new TailraceError('INVALID_STATE', message);
}
