import type { Wakeup } from '@tailrace/core/internal';

/** When this many calls are in backoff, the cause is unlikely to lie in their changes, so no new call is begun. */
export const MAX_IN_BACKOFF = 100;
/** The longest that live changes keep their priority to make up for the time that dead letters have had. */
const MAX_OWED_MS = 1000;

/** What a slot is used for: changes from the feed, or dead letters. */
export type SlotUse = 'live' | 'dead-letters';

/** A semaphore for the calls that may run at once. It also measures how the two uses share the time. */
export class Slots {
  readonly #count: number;
  readonly #changed: Wakeup;
  readonly #maxInBackoff: number;
  /** The calls that released their slot for a wait and want one again. They come before new calls. */
  readonly #returning: (() => void)[] = [];
  readonly #held = { live: 0, 'dead-letters': 0 };
  #free: number;
  #inBackoff = 0;
  #owedMs = 0;
  #countedAt = 0;

  constructor(count: number, changed: Wakeup) {
    this.#count = this.#free = count;
    this.#maxInBackoff = Math.max(MAX_IN_BACKOFF, count);
    this.#changed = changed;
  }

  /** Whether a new call may begin. */
  get isAvailable(): boolean {
    return this.#free > 0 && this.#inBackoff < this.#maxInBackoff;
  }

  /** Whether dead letters have lately held the slots for longer than live changes have. */
  get owesLive(): boolean {
    return this.#owedMs > 0;
  }

  acquire(use: SlotUse): void {
    this.#free--;
    this.#account(use, 1);
  }

  release(use: SlotUse): void {
    this.#account(use, -1);
    const next = this.#returning.shift();
    if (next) next();
    else this.#free++;
    this.#changed.wake();
  }

  /** Lets others use the caller's slot during `wait`. The caller then gets the next free one. */
  async releaseDuring(use: SlotUse, wait: Promise<unknown>): Promise<void> {
    this.release(use);
    await wait;
    if (this.#free > 0) this.#free--;
    else await new Promise<void>((resolve) => this.#returning.push(resolve));
    this.#account(use, 1);
  }

  /** As `releaseDuring`, and the caller counts towards `MAX_IN_BACKOFF`. */
  async releaseDuringBackoff(use: SlotUse, wait: Promise<unknown>): Promise<void> {
    this.#inBackoff++;
    await this.releaseDuring(use, wait);
    this.#inBackoff--;
    this.#changed.wake();
  }

  #account(use: SlotUse, slots: number): void {
    const { live, 'dead-letters': deadLetters } = this.#held;
    this.#held[use] += slots;
    if (use === 'live' && deadLetters === 0 && this.#owedMs === 0) return;
    const now = performance.now();
    const owedMs = this.#owedMs + ((now - this.#countedAt) * (deadLetters - live)) / this.#count;
    this.#owedMs = Math.min(Math.max(owedMs, 0), MAX_OWED_MS);
    this.#countedAt = now;
  }
}
