import type { FeedItem, Position, Positions } from '@tailrace/core';
import { Wakeup } from '@tailrace/core/internal';
import type { SaveSchedule } from './save-schedule.js';

type Interval = 'none' | 'short' | 'quiet';

/**
 * Decides when to save the acknowledged position. An ack only notes the position, so the store never slows delivery.
 *
 * A position that covers handled changes is saved at most once per `every`. A quiet position is saved at most once per
 * `quietEvery`. Quiet saves must be limited by time: if the store is in the watched deployment, each save moves the
 * quiet position again. A position that `storeSoon` has named is saved at once.
 */
export class CheckpointSaver {
  readonly #schedule: SaveSchedule;
  readonly #positions: Positions;
  readonly #isWanted: (position: Position) => boolean;
  readonly #saves = new Wakeup();
  readonly #changes = new Wakeup();
  #saved: Position;
  #acked: Position;
  /** The position of the last item that held changes, a gap or an undecodable change. */
  #lastNonQuiet: Position;
  /** The latest position that `storeSoon` has named, until it is saved. */
  #urgent: Position | undefined;
  /** The interval with which the next save is scheduled, if one is. */
  #interval: Interval | undefined;

  /** `isWanted` says whether a position with no changes is still worth saving at the short interval. */
  constructor(
    start: Position,
    schedule: SaveSchedule,
    positions: Positions,
    isWanted: (position: Position) => boolean,
  ) {
    this.#isWanted = isWanted;
    this.#saved = this.#acked = this.#lastNonQuiet = start;
    this.#schedule = schedule;
    this.#positions = positions;
  }

  /** The position to store, if it is ahead of the stored one. */
  get unsaved(): Position | undefined {
    return this.#isUnsaved(this.#acked) ? this.#acked : undefined;
  }

  readonly ack = (position: Position): void => {
    this.#acked = position;
    this.#reschedule();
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
    if (this.#urgent !== undefined && !this.#isUnsaved(this.#urgent)) this.#urgent = undefined;
    this.#saves.wake();
    return true;
  }

  /** Resolves when `position` has been acknowledged and saved, or on abort. */
  async saved(position: Position, signal: AbortSignal): Promise<void> {
    this.#lastNonQuiet = position;
    this.#reschedule();
    await this.#untilSaved(position, signal);
  }

  /** As `saved`, but whatever is acknowledged is saved at once, until `position` is. */
  async storeSoon(position: Position, signal: AbortSignal): Promise<void> {
    if (!this.#isUnsaved(position)) return;
    if (this.#urgent === undefined || this.#positions.compare(position, this.#urgent) > 0) this.#urgent = position;
    this.#changes.wake();
    await this.#untilSaved(position, signal);
  }

  /** Saves, one write at a time, until `done` is aborted. A write that has begun is awaited. */
  async keepSaving(save: (position: Position) => Promise<void>, done: AbortSignal): Promise<void> {
    using enrolment = this.#schedule.enrol();
    const start = this.#saved;
    let savedAt = performance.now();
    while (!done.aborted) {
      const interval = (this.#interval = this.#intervalNeeded());
      if (interval === undefined) {
        await this.#changes.wait(done);
        continue;
      }
      const { everyMs } = this.#schedule;
      const dueAt = savedAt + (interval === 'short' ? everyMs : this.#schedule.quietEveryMs(this.#saved !== start));
      const roundAt = interval === 'none' ? performance.now() : await enrolment.rounds.join(dueAt, done, this.#changes);
      const position = this.unsaved;
      if (roundAt === undefined || position === undefined) continue;
      savedAt = roundAt;
      await save(position);
      this.stored(position);
    }
  }

  async #untilSaved(position: Position, signal: AbortSignal): Promise<void> {
    while (this.#isUnsaved(position) && !signal.aborted) await this.#saves.wait(signal);
  }

  /** A quiet position can come often, so the loop is woken only if the next save needs another time. */
  #reschedule(): void {
    if (this.#interval === 'none' || this.#interval === 'short') return;
    if (this.#intervalNeeded() !== this.#interval) this.#changes.wake();
  }

  #intervalNeeded(): Interval | undefined {
    if (this.unsaved === undefined) return undefined;
    if (this.#urgent !== undefined) return 'none';
    return this.#needsShortInterval() ? 'short' : 'quiet';
  }

  /**
   * Whether to use `every`. A snapshot always does, because there a position with no changes still stands for scanned
   * pages, or for the scan's end.
   */
  #needsShortInterval(): boolean {
    return (
      this.#isUnsaved(this.#lastNonQuiet) ||
      this.#isWanted(this.#acked) ||
      this.#positions.inSnapshot?.(this.#saved) === true
    );
  }

  #isUnsaved(position: Position): boolean {
    return this.#positions.compare(position, this.#saved) > 0;
  }
}
