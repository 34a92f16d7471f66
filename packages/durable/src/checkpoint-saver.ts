import type { FeedItem, Position, Positions } from '@tailrace/core';
import { Wakeup } from '@tailrace/core/internal';

export interface SaveIntervals {
  readonly everyMs: number;
  readonly quietEveryMs: number;
}

/**
 * Decides when to save the acknowledged position. An ack only notes the position, so the store never slows delivery.
 *
 * A position that covers handled changes is saved at most once per `every`. A quiet position is saved at most once per
 * `quietEvery`. Quiet saves must be limited by time: if the store is in the watched deployment, each save moves the
 * quiet position again.
 */
export class CheckpointSaver {
  readonly #intervals: SaveIntervals;
  readonly #positions: Positions;
  readonly #isAwaited: () => boolean;
  readonly #saves = new Wakeup();
  readonly #acks = new Wakeup();
  #saved: Position;
  #acked: Position;
  /** The position of the last item that held changes, a gap or an undecodable change. */
  #lastNonQuiet: Position;
  /** The next save is already scheduled with the short interval, so an ack need not wake the loop. */
  #usesShortInterval = false;

  constructor(start: Position, intervals: SaveIntervals, positions: Positions, isAwaited: () => boolean) {
    this.#isAwaited = isAwaited;
    this.#saved = this.#acked = this.#lastNonQuiet = start;
    this.#intervals = intervals;
    this.#positions = positions;
  }

  /** The position to store, if it is ahead of the stored one. */
  get unsaved(): Position | undefined {
    return this.#isUnsaved(this.#acked) ? this.#acked : undefined;
  }

  readonly ack = (position: Position): void => {
    this.#acked = position;
    if (!this.#usesShortInterval) this.#acks.wake();
  };

  async *observe(items: AsyncIterable<FeedItem>): AsyncGenerator<FeedItem> {
    for await (const item of items) {
      if (item.kind !== 'changes' || item.changes.length > 0) this.#lastNonQuiet = item.position;
      yield item;
    }
  }

  /** Notes that a position has been stored, here or by a transaction. Returns whether it is ahead of the last one. */
  stored(position: Position): boolean {
    if (!this.#isUnsaved(position)) return false;
    this.#saved = position;
    this.#saves.wake();
    return true;
  }

  /** Resolves when `position` has been acknowledged and saved, or on abort. */
  async saved(position: Position, signal: AbortSignal): Promise<void> {
    this.#lastNonQuiet = position;
    this.#acks.wake();
    while (this.#isUnsaved(position) && !signal.aborted) await this.#saves.wait(signal);
  }

  /** Saves, one write at a time, until `done` is aborted. A write that has begun is awaited. */
  async keepSaving(save: (position: Position) => Promise<void>, done: AbortSignal): Promise<void> {
    let savedAt = performance.now();
    while (!done.aborted) {
      const position = this.unsaved;
      this.#usesShortInterval = position !== undefined && this.#needsShortInterval();
      const interval = this.#usesShortInterval ? this.#intervals.everyMs : this.#intervals.quietEveryMs;
      const waitMs = savedAt + interval - performance.now();
      if (position === undefined || waitMs > 0) {
        await this.#acks.wait(done, position === undefined ? Infinity : waitMs);
        continue;
      }
      savedAt = performance.now();
      await save(position);
      this.stored(position);
    }
  }

  /**
   * Whether to use `every`. A snapshot always does, because there a position with no changes still stands for scanned
   * pages, or for the scan's end.
   */
  #needsShortInterval(): boolean {
    return (
      this.#isUnsaved(this.#lastNonQuiet) || this.#isAwaited() || this.#positions.inSnapshot?.(this.#saved) === true
    );
  }

  #isUnsaved(position: Position): boolean {
    return this.#positions.compare(position, this.#saved) > 0;
  }
}
