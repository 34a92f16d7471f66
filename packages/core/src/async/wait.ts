// Ways to wait. Each ends only the wait: the work that was waited for goes on.

import { AbortScope, onAbort } from './abort.js';

/** Gives the work's result, or rejects with the signal's reason if the signal is aborted first. */
export function abortable<T>(work: PromiseLike<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const unregister = onAbort(signal, () => reject(signal.reason));
    Promise.resolve(work).then(resolve, reject).then(unregister, unregister);
  });
}

/** Resolves when the work has resolved or rejected, or when the signal is aborted. */
export function settled(work: PromiseLike<unknown>, signal: AbortSignal): Promise<void> {
  const nothing = () => {};
  return abortable(work, signal).then(nothing, nothing);
}

/**
 * Resolves when the work has resolved or rejected, or after `ms`. Unlike that of `AbortSignal.timeout`, its timer keeps
 * the process alive, so the code after the wait always runs.
 */
export async function waitAtMost(ms: number, work: PromiseLike<unknown>): Promise<void> {
  using deadline = new AbortScope().abortAfter(ms);
  await settled(work, deadline.signal);
}

/** Resolves after `ms`, or as soon as the signal is aborted. With `ref: false`, it does not keep the process alive. */
export function sleep(ms: number, signal: AbortSignal, { ref = true } = {}): Promise<void> {
  return new Wakeup().wait(signal, ms, { ref });
}

/** A condition variable: a loop waits on it until the state that it tests has changed. */
export class Wakeup {
  readonly #sleepers = new Set<() => void>();

  /** Cheap enough to call for every change while nobody waits. */
  wake(): void {
    if (this.#sleepers.size > 0) for (const sleeper of this.#sleepers) sleeper();
  }

  /** Resolves on the next `wake`, on abort, or after `ms`. */
  wait(signal: AbortSignal, ms = Infinity, { ref = true } = {}): Promise<void> {
    return new Promise((resolve) => {
      if (signal.aborted) return resolve();
      const done = () => {
        this.#sleepers.delete(done);
        clearTimeout(timer);
        unregister();
        resolve();
      };
      const timer = ms === Infinity ? undefined : setTimeout(done, ms);
      if (!ref) timer?.unref();
      const unregister = onAbort(signal, done);
      this.#sleepers.add(done);
    });
  }
}
