import { abortable } from '@tailrace/core/internal';
import type { Db } from 'mongodb';

/** Well above the time for which the server waits for a majority. */
const CALL_MS = 30_000;

/**
 * Aborts a call that gets no reply, which makes the driver close its socket. The caller has retried the call long
 * before this, but a silent socket would otherwise keep its place in the connection pool.
 */
export class CallDeadline implements Disposable {
  readonly #controller = new AbortController();
  readonly signal: AbortSignal = this.#controller.signal;
  readonly #timer: NodeJS.Timeout;

  constructor(ms = CALL_MS) {
    this.#timer = setTimeout(() => this.#controller.abort(noAnswer(ms)), ms).unref();
  }

  /** Restarts the deadline. Call it when part of the reply has arrived. */
  extend(): void {
    this.#timer.refresh();
  }

  [Symbol.dispose](): void {
    clearTimeout(this.#timer);
  }
}

/** Has the label that the driver gives a lost connection, so that the error is not counted as a handler's failure. */
function noAnswer(ms: number): Error {
  const error = new Error(`MongoDB has not answered in ${ms / 1000} s`);
  return Object.assign(error, { errorLabels: ['RetryableWriteError'] });
}

/** With its default settings, the server has ended the transaction by then. */
const OPERATION_MS = 60_000;

/** Gives each operation of one transaction its own deadline. */
export class TransactionDeadlines implements Disposable {
  readonly #ms: number;
  #current: CallDeadline | undefined;

  /**
   * The deadline is twice the client's `socketTimeoutMS`, if it has one, so that the driver times out first where it
   * can.
   */
  constructor(db: Db) {
    this.#ms = 2 * (db.client.options.socketTimeoutMS ?? 0) || OPERATION_MS;
  }

  /** Starts the deadline for an operation that begins now, and returns the signal to pass to it. */
  next(): AbortSignal {
    if (this.#current?.signal.aborted === false) this.#current.extend();
    else this.#current = new CallDeadline(this.#ms);
    return this.#current.signal;
  }

  /** Waits for an operation that takes no signal, and rejects at the deadline. */
  wait<T>(operation: Promise<T>): Promise<T> {
    return abortable(operation, this.next());
  }

  [Symbol.dispose](): void {
    this.#current?.[Symbol.dispose]();
  }
}
