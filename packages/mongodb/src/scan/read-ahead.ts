// Sizes the replies of one reader of a scan to the memory budget.
//
// The server limits a reply by its number of rows, and by 16 MB. So the reader estimates a row's size from the rows that
// it has seen, and asks for as many as fit. A reply is larger than planned if the rows suddenly grow.

import { MemoryAccount, type MemoryBudget } from '@tailrace/core/internal';
import {
  FIRST_EVENT_BYTES,
  mayBeginFull,
  MOST_REPLY_BYTES,
  nextEventBytes,
  REPLY_BYTES,
} from '../cursor/batch-size.js';

const SHARE = 1 / 8;
/** The reader holds the reply that is being delivered, and the next one. */
const REPLIES = 2;

export class ReadAhead {
  readonly #account: MemoryAccount;
  #rowBytes = FIRST_EVENT_BYTES;
  /** The part of the account that stands for the reply in flight. */
  #reserved = 0;
  #hasSeenRows = false;

  constructor(memory: MemoryBudget, until: AbortSignal) {
    this.#account = new MemoryAccount(memory, SHARE, { until });
  }

  /** Whether another row fits. If it does not, the reader waits until its own rows are delivered. */
  get hasRoom(): boolean {
    const { held, limit } = this.#account;
    return held === 0 || held + this.#rowBytes <= limit;
  }

  /** Sets room aside for the next reply, and returns how many rows to ask for: from one to `mostRows`. */
  reserve(mostRows: number): number {
    const { held, limit } = this.#account;
    const fitting = Math.floor(Math.min(limit / REPLIES, limit - held, MOST_REPLY_BYTES) / this.#rowBytes);
    const isFull = !this.#hasSeenRows && mayBeginFull(limit);
    const rows = isFull ? mostRows : Math.max(1, Math.min(fitting, mostRows));
    const bytes = Math.min(rows * this.#rowBytes, REPLY_BYTES);
    this.#reserved += bytes;
    this.#account.add(bytes);
    return rows;
  }

  cancelReservation(): void {
    this.#account.release(this.#reserved);
    this.#reserved = 0;
  }

  observe(rows: readonly Buffer[]): void {
    const sizes = rows.map(({ length }) => length);
    // A first reply with many rows is a better guide than the guess that it replaces.
    const expected = this.#hasSeenRows ? this.#rowBytes : this.#rowBytes / Math.max(1, sizes.length);
    this.#rowBytes = Math.ceil(nextEventBytes(expected, sizes));
    this.#hasSeenRows ||= sizes.length > 0;
  }

  /** Counts the rows in place of their reservation, and returns the bytes to release when they are delivered. */
  keep(rows: readonly Buffer[]): number {
    const bytes = rows.reduce((sum, row) => sum + row.length, 0);
    this.cancelReservation();
    this.#account.add(bytes);
    return bytes;
  }

  release(bytes: number): void {
    this.#account.release(bytes);
  }

  /** The buffer of a reply that was far larger than planned would take memory that nobody counts. */
  isWorthReusing(bytes: number): boolean {
    return bytes <= Math.min(this.#account.limit, 2 * MOST_REPLY_BYTES);
  }
}
