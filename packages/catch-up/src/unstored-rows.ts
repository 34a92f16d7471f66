import type { Position, RunContext } from '@tailrace/core';
import { mostRowsOf } from './pace.js';

export interface RowLimits {
  readonly pageSize: number;
  /** Without it, no row is counted. */
  readonly storeSoon: RunContext['storeSoon'];
  /** A model that waits for the end of a transaction holds every row until then, so it gets one page at a time. */
  readonly isOnePageAtATime: boolean;
}

/** Counts the rows that have been given out and are not yet stored as handled, which a crash would repeat. */
export class UnstoredRows {
  readonly #pageSize: number;
  readonly #isOnePageAtATime: boolean;
  readonly #storeSoon: RunContext['storeSoon'];
  readonly #onStored: () => void;
  /** The items that are to be stored at once, oldest first, and then those that can wait for a usual save. */
  readonly #due: { readonly rows: number; readonly position: Position }[] = [];
  readonly #recent: { readonly rows: number; readonly position: Position }[] = [];
  #recentRows = 0;
  #count = 0;

  constructor({ pageSize, storeSoon, isOnePageAtATime }: RowLimits, onStored: () => void) {
    this.#pageSize = pageSize;
    this.#isOnePageAtATime = isOnePageAtATime;
    this.#storeSoon = storeSoon;
    this.#onStored = onStored;
  }

  /** How many more rows may be given out. */
  get room(): number {
    return this.#isOnePageAtATime && this.#count > 0 ? 0 : this.#pageSize - this.#count;
  }

  /** Call this after an item with rows has been given out. */
  add(rows: number, position: Position): void {
    if (!this.#storeSoon) return;
    this.#count += rows;
    this.#recentRows += rows;
    this.#recent.push({ rows, position });
    if (!this.#isOnePageAtATime && this.#recentRows < mostRowsOf(this.#pageSize)) return;
    const isStoring = this.#due.length > 0;
    for (const item of this.#recent.splice(0)) this.#due.push(item);
    this.#recentRows = 0;
    if (!isStoring) void this.#store(this.#storeSoon);
  }

  /** It goes item by item, because a consumer may hold the last rows back until more have come. */
  async #store(storeSoon: NonNullable<RunContext['storeSoon']>): Promise<void> {
    while (this.#due[0]) {
      await storeSoon(this.#due[0].position);
      this.#count -= this.#due.shift()!.rows;
      this.#onStored();
    }
  }
}
