import { TailraceError } from '@tailrace/core';
import { fieldOf } from '@tailrace/core/internal';
import { classifyPostgresError } from './classify-error.js';
import type { PooledClient, QueryResult } from './client.js';
import { returnsPromise } from './driver-internals/pg.js';
import { isTransient, markAsStoreFailure } from './errors.js';

const IDLE_TIMEOUT = '25P03';

/**
 * A client that is checked out of the pool for one transaction. The handler gets `handlerClient`, which refuses queries
 * after `revoke`.
 */
export class TransactionClient {
  readonly handlerClient: PooledClient;
  readonly #client: PooledClient;
  readonly #idleMs: number;
  #revoked = false;
  #running = 0;
  /**
   * Why the connection was lost. `pg` reports the reason once, and afterwards says only that the client is not
   * queryable.
   */
  #lost: Error | undefined;
  /**
   * The error that has aborted the transaction. A statement that succeeds, such as a rollback to a savepoint, clears
   * it.
   */
  #abortedBy: unknown;

  constructor(client: PooledClient, idleMs: number) {
    this.#client = client;
    this.#idleMs = idleMs;
    // The pool does not listen to a client that it has handed out, and an error without a listener ends the process.
    client.on('error', this.#onError);
    const query = (...args: unknown[]) => this.#handlerQuery(args);
    this.handlerClient = new Proxy(client, {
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

  /**
   * The error that broke the transaction, if the store is to blame. It is kept because the handler may have caught it.
   */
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

  revoke(): void {
    this.#revoked = true;
  }

  /**
   * Returns the client to the pool. Unless it is `reusable` its connection is closed, which rolls back any transaction.
   */
  release(reusable: boolean): void {
    this.#client.release(!reusable || this.#lost !== undefined);
    this.#client.off('error', this.#onError);
  }

  #handlerQuery(args: unknown[]): unknown {
    const givesPromise = returnsPromise(args);
    if (this.#revoked) {
      const message =
        'This transaction is over. Await every query in the handler, and stop when context.signal aborts.';
      const error = new TailraceError('INVALID_STATE', message);
      if (givesPromise) return Promise.reject(error);
      throw error;
    }
    if (givesPromise) return this.query(...args);
    // This class cannot see when a cursor or a query with a callback ends, so it counts as running from now on.
    this.#running++;
    return this.#client.query(...args);
  }

  readonly #onError = (error: Error): void => {
    if (this.#lost) return;
    if (classifyPostgresError(error) === 'idle') this.#lost = idleError(error, this.#idleMs);
    else markAsStoreFailure((this.#lost = error));
  };
}

/** An idle timeout is the handler's fault. PgBouncer has a limit of its own, which it reports under another code. */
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
