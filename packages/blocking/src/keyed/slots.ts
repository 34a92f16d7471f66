import type { Wakeup } from '@tailrace/core';

/** When this many changes wait to be tried again, the trouble is not theirs, and nothing new is begun. */
const MOST_RESTING = 100;

/** The calls that may run at once. */
export class Slots {
  readonly #freed: Wakeup;
  readonly #mostResting: number;
  readonly #returning: (() => void)[] = [];
  #free: number;
  #resting = 0;

  constructor(count: number, freed: Wakeup) {
    this.#free = count;
    this.#mostResting = Math.max(MOST_RESTING, count);
    this.#freed = freed;
  }

  /** Whether new work may begin. */
  get isFree(): boolean {
    return this.#free > 0 && this.#resting < this.#mostResting;
  }

  take(): void {
    this.#free--;
  }

  give(): void {
    const next = this.#returning.shift();
    if (next) next();
    else this.#free++;
    this.#freed.wake();
  }

  /** Lets others use the caller's slot during `wait`. The caller then gets the next free one. */
  async lend(wait: Promise<unknown>): Promise<void> {
    this.#resting++;
    this.give();
    await wait;
    if (this.#free > 0) this.#free--;
    else await new Promise<void>((resolve) => this.#returning.push(resolve));
    this.#resting--;
    this.#freed.wake();
  }
}
