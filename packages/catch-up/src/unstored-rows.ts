import type { Position, RunContext } from '@tailrace/core';
import { mostRowsOf } from './pace.js';

/** Counts the rows that have been delivered and are not yet stored as handled, which a crash would repeat. */
export class UnstoredRows {
  readonly #pageSize: number;
  readonly #storeSoon: RunContext['storeSoon'];
  readonly #onStored: () => void;
  #count = 0;
  /** Those that no save has been asked for. */
  #unasked = 0;

  constructor(pageSize: number, { storeSoon }: RunContext, onStored: () => void) {
    this.#pageSize = pageSize;
    this.#storeSoon = storeSoon;
    this.#onStored = onStored;
  }

  hasRoomFor(rows: number): boolean {
    return this.#count + Math.min(rows, mostRowsOf(this.#pageSize)) <= this.#pageSize;
  }

  /** `end` is the position after these rows. */
  add(rows: number, end: Position): void {
    if (!this.#storeSoon) return;
    this.#count += rows;
    this.#unasked += rows;
    if (this.#unasked < mostRowsOf(this.#pageSize)) return;
    const asked = this.#unasked;
    this.#unasked = 0;
    void this.#storeSoon(end).then(() => {
      this.#count -= asked;
      this.#onStored();
    });
  }
}
