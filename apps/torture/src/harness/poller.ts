import { setTimeout as sleep } from 'node:timers/promises';
import { abortable, AbortScope, messageOf } from '@tailrace/core/internal';

const POLL_MS = 50;

/** Polls for a condition. Every wait has the same timeout, and ends early once `signal` says that the run has failed. */
export class Poller {
  readonly #boundMs: number;
  readonly #signal: AbortSignal;
  readonly #pollMs: number;

  constructor(boundMs: number, signal: AbortSignal, pollMs = POLL_MS) {
    this.#pollMs = pollMs;
    this.#boundMs = boundMs;
    this.#signal = signal;
  }

  async until(what: string | (() => string), condition: () => boolean | Promise<boolean>): Promise<void> {
    const stall = () =>
      new Error(`Stalled: waited ${this.#boundMs / 1000} s for ${typeof what === 'string' ? what : what()}`);
    using scope = new AbortScope(this.#signal).abortAfter(this.#boundMs, stall);
    while (!(await abortable(Promise.resolve(condition()), scope.signal))) {
      await sleep(this.#pollMs);
      scope.signal.throwIfAborted();
    }
  }

  /** Calls again until the call succeeds. The run's own calls to MongoDB need this, since any election can fail them. */
  async retry<T>(what: string, call: () => Promise<T>): Promise<T> {
    let result!: T;
    let problem = 'no answer';
    await this.until(
      () => `${what} (${problem})`,
      async () => {
        try {
          result = await call();
          return true;
        } catch (error) {
          problem = messageOf(error);
          return false;
        }
      },
    );
    return result;
  }
}
