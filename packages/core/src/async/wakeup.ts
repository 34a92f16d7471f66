import { onAbort } from './abort.js';

/** Lets a loop sleep until something that it tests has changed. Waking nobody costs next to nothing. */
export class Wakeup {
  readonly #sleepers = new Set<() => void>();

  wake(): void {
    if (this.#sleepers.size > 0) for (const sleeper of this.#sleepers) sleeper();
  }

  /** Resolves on the next `wake`, on abort, or after `ms`. */
  wait(signal: AbortSignal, ms = Infinity): Promise<void> {
    return new Promise((resolve) => {
      if (signal.aborted) return resolve();
      const done = () => {
        this.#sleepers.delete(done);
        clearTimeout(timer);
        unregister();
        resolve();
      };
      const timer = ms === Infinity ? undefined : setTimeout(done, ms);
      const unregister = onAbort(signal, done);
      this.#sleepers.add(done);
    });
  }
}
