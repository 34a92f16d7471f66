import type { FeedItem, Position, Positions } from '@tailrace/core';
import { Wakeup } from '@tailrace/core/internal';

export interface SaveIntervals {
  readonly everyMs: number;
  readonly quietEveryMs: number;
}

/**
 * Decides when a position is worth a write. An ack only notes the position, so the store never slows delivery.
 *
 * A save that covers handled work waits for `every`, and one that only moves a quiet position for `quietEvery`. The
 * latter is a matter of time alone, because each save moves the quiet position when the store shares the oplog.
 */
export class CheckpointSaver {
  readonly #intervals: SaveIntervals;
  readonly #positions: Positions;
  readonly #isAwaited: () => boolean;
  readonly #saves = new Wakeup();
  readonly #acks = new Wakeup();
  #saved: Position;
  #acked: Position;
  /** The end of the last item that was more than a quiet position. */
  #work: Position;
  /** A save is due as early as it may be, so further acks change nothing. */
  #isUrgentSaveDue = false;

  constructor(start: Position, intervals: SaveIntervals, positions: Positions, isAwaited: () => boolean) {
    this.#isAwaited = isAwaited;
    this.#saved = this.#acked = this.#work = start;
    this.#intervals = intervals;
    this.#positions = positions;
  }

  /** The position to store, if it is ahead of the stored one. */
  get unsaved(): Position | undefined {
    return this.#isUnsaved(this.#acked) ? this.#acked : undefined;
  }

  readonly ack = (position: Position): void => {
    this.#acked = position;
    if (!this.#isUrgentSaveDue) this.#acks.wake();
  };

  async *observe(items: AsyncIterable<FeedItem>): AsyncGenerator<FeedItem> {
    for await (const item of items) {
      if (item.kind !== 'changes' || item.changes.length > 0) this.#work = item.position;
      yield item;
    }
  }

  /** Notes a write, also one that was made elsewhere. Returns whether it has moved the position. */
  stored(position: Position): boolean {
    if (!this.#isUnsaved(position)) return false;
    this.#saved = position;
    this.#saves.wake();
    return true;
  }

  /** Resolves when `position` has been acknowledged and saved, or on abort. */
  async saved(position: Position, signal: AbortSignal): Promise<void> {
    this.#work = position;
    this.#acks.wake();
    while (this.#isUnsaved(position) && !signal.aborted) await this.#saves.wait(signal);
  }

  /** Saves, one write at a time, until `done` is aborted. A write that has begun is awaited. */
  async keepSaving(save: (position: Position) => Promise<void>, done: AbortSignal): Promise<void> {
    let savedAt = performance.now();
    while (!done.aborted) {
      const position = this.unsaved;
      this.#isUrgentSaveDue = position !== undefined && this.#isUrgent();
      const interval = this.#isUrgentSaveDue ? this.#intervals.everyMs : this.#intervals.quietEveryMs;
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

  /** In a snapshot, a position with no changes stands for pages that were scanned, or for the scan's end. */
  #isUrgent(): boolean {
    return this.#isUnsaved(this.#work) || this.#isAwaited() || this.#positions.inSnapshot?.(this.#saved) === true;
  }

  #isUnsaved(position: Position): boolean {
    return this.#positions.compare(position, this.#saved) > 0;
  }
}
