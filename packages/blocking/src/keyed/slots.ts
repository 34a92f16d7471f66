import type { Wakeup } from '@tailrace/core/internal';

/** When this many changes wait to be tried again, the trouble is not theirs, and nothing new is begun. */
export const MOST_RESTING = 100;
/** The longest that dead letters stand back for the time that they have had. */
const MOST_OWED_MS = 1000;

/** What a slot is used for: changes from the feed, or dead letters. */
export type Use = 'live' | 'letters';

/** The calls that may run at once. */
export class Slots {
  readonly #count: number;
  readonly #freed: Wakeup;
  readonly #mostResting: number;
  readonly #returning: (() => void)[] = [];
  readonly #held = { live: 0, letters: 0 };
  #free: number;
  #resting = 0;
  #owedMs = 0;
  #countedAt = 0;

  constructor(count: number, freed: Wakeup) {
    this.#count = this.#free = count;
    this.#mostResting = Math.max(MOST_RESTING, count);
    this.#freed = freed;
  }

  /** Whether new work may begin. */
  get isFree(): boolean {
    return this.#free > 0 && this.#resting < this.#mostResting;
  }

  /** Whether dead letters have lately held the slots for longer than live changes have. */
  get owesLive(): boolean {
    return this.#owedMs > 0;
  }

  take(use: Use): void {
    this.#free--;
    this.#note(use, 1);
  }

  give(use: Use): void {
    this.#note(use, -1);
    const next = this.#returning.shift();
    if (next) next();
    else this.#free++;
    this.#freed.wake();
  }

  /** As `lend`, and the caller counts among those that are resting. */
  async rest(use: Use, wait: Promise<unknown>): Promise<void> {
    this.#resting++;
    await this.lend(use, wait);
    this.#resting--;
    this.#freed.wake();
  }

  /** Lets others use the caller's slot during `wait`. The caller then gets the next free one. */
  async lend(use: Use, wait: Promise<unknown>): Promise<void> {
    this.give(use);
    await wait;
    if (this.#free > 0) this.#free--;
    else await new Promise<void>((resolve) => this.#returning.push(resolve));
    this.#note(use, 1);
  }

  #note(use: Use, slots: number): void {
    const { live, letters } = this.#held;
    this.#held[use] += slots;
    if (use === 'live' && letters === 0 && this.#owedMs === 0) return;
    const now = performance.now();
    const owedMs = this.#owedMs + ((now - this.#countedAt) * (letters - live)) / this.#count;
    this.#owedMs = Math.min(Math.max(owedMs, 0), MOST_OWED_MS);
    this.#countedAt = now;
  }
}
