import type { CheckpointStore } from '@tailrace/core';
import { hasBulkMethod, Wakeup } from '@tailrace/core/internal';

interface Waiter {
  readonly dueAt: number;
  readonly onRound: (now: number) => void;
}

/** A round holds up the event loop for each call in it. So if calls are many, the rounds are closer together, and smaller. */
const SPLIT = { calls: 25, most: 8 };

const shared = new WeakMap<CheckpointStore, Map<number, Rounds>>();

/**
 * A clock that makes periodic store calls happen at the same moment, so that they go in one batch. A round begins when a
 * call is due, and usually no sooner than `spacingMs` after the last. It also takes the calls that would be due before
 * another round could begin. So a call may be early, and is late only if it was overdue when it came: then by less than
 * `spacingMs`. Every time here is from `performance.now()`.
 */
export class Rounds {
  readonly #spacingMs: number;
  readonly #waiters = new Set<Waiter>();
  #lastAt = -Infinity;
  /** About how many calls were made in the last `spacingMs`. It decays exponentially. */
  #recentCalls = 0;
  /** No round begins before this. */
  #notBefore = -Infinity;
  #nextAt = Infinity;
  #timer: NodeJS.Timeout | undefined;

  /** A store that takes no batches is better off with its calls spread out, so each caller then gets its own clock. */
  static of(store: CheckpointStore, spacingMs: number): Rounds {
    if (!hasBulkMethod(store, 'putMany')) return new Rounds(0);
    if (!shared.has(store)) shared.set(store, new Map());
    const clocks = shared.get(store)!;
    if (!clocks.has(spacingMs)) clocks.set(spacingMs, new Rounds(spacingMs));
    return clocks.get(spacingMs)!;
  }

  private constructor(spacingMs: number) {
    this.#spacingMs = spacingMs;
  }

  /**
   * Resolves with the time of the round for a call that is due at `dueAt`. It resolves with `undefined` on abort, or if
   * `interruptions` is woken first.
   */
  async join(dueAt: number, signal: AbortSignal, interruptions = new Wakeup()): Promise<number | undefined> {
    let roundAt: number | undefined;
    const waiter: Waiter = {
      dueAt,
      onRound(now) {
        roundAt = now;
        interruptions.wake();
      },
    };
    this.#waiters.add(waiter);
    this.#wakeBy(dueAt);
    await interruptions.wait(signal);
    this.#waiters.delete(waiter);
    if (this.#waiters.size === 0) this.#stopTimer();
    return signal.aborted ? undefined : roundAt;
  }

  #wakeBy(dueAt: number): void {
    const at = Math.max(dueAt, this.#notBefore);
    if (at >= this.#nextAt) return;
    this.#stopTimer();
    this.#nextAt = at;
    this.#timer = setTimeout(() => this.#onTimer(at), Math.max(0, at - performance.now()));
  }

  #stopTimer(): void {
    clearTimeout(this.#timer);
    this.#nextAt = Infinity;
  }

  #onTimer(at: number): void {
    this.#nextAt = Infinity;
    // A timer can fire a little before its time.
    const now = Math.max(at, performance.now());
    // The waiter that the timer was set for may have left.
    if (this.#earliest <= now) {
      this.#recentCalls *= Math.exp((this.#lastAt - now) / Math.max(1, this.#spacingMs));
      const parts = Math.min(SPLIT.most, Math.max(1, Math.floor(this.#recentCalls / SPLIT.calls)));
      this.#lastAt = now;
      this.#notBefore = now + this.#spacingMs / parts;
      for (const waiter of this.#waiters) {
        if (waiter.dueAt > now && waiter.dueAt >= this.#notBefore) continue;
        this.#waiters.delete(waiter);
        this.#recentCalls++;
        waiter.onRound(now);
      }
    }
    this.#wakeBy(this.#earliest);
  }

  get #earliest(): number {
    let earliest = Infinity;
    for (const { dueAt } of this.#waiters) earliest = Math.min(earliest, dueAt);
    return earliest;
  }
}

/** Waits before a poll's next read: for `ms`, or less if other polls of that store read sooner. */
export async function nextPoll(store: CheckpointStore, ms: number, signal: AbortSignal): Promise<void> {
  await Rounds.of(store, ms).join(performance.now() + ms, signal);
}
