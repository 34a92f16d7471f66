import { settled, type Wakeup } from '@tailrace/core/internal';

/** The calls that have timed out and are still running. */
export class LateCalls {
  running = 0;
  readonly #keys = new Set<string>();
  readonly #changed: Wakeup;

  constructor(changed: Wakeup) {
    this.#changed = changed;
  }

  async watch(call: Promise<void>): Promise<void> {
    this.running++;
    await call;
    this.running--;
    this.#changed.wake();
  }

  get holdsAny(): boolean {
    return this.#keys.size > 0;
  }

  holds(key: string): boolean {
    return this.holdsAny && this.#keys.has(key);
  }

  /** Holds the key until the call has settled. Gives `false` if `signal` was aborted first. */
  async outlast(key: string, call: Promise<void>, signal: AbortSignal): Promise<boolean> {
    let isOver = false;
    this.#keys.add(key);
    this.#changed.wake();
    await settled(
      call.then(() => (isOver = true)),
      signal,
    );
    if (isOver) this.#keys.delete(key);
    return isOver;
  }
}
