// Sizes the replies of one reader of a scan to the memory budget.
//
// The server limits a reply by its number of rows, and by 16 MB. So the reader estimates a row's size from the rows that
// it has seen, and asks for as many as fit. A reply is larger than planned if the rows suddenly grow.

import { MemoryAccount, type MemoryBudget } from '@tailrace/core/internal';

const SHARE = 1 / 8;
/** The reader holds the reply that is being delivered, and the next one. */
const REPLIES = 2;
/** Larger replies are no faster, and leave more garbage. */
const LARGEST_REPLY = 4 * 1024 * 1024;
/** What a row is presumed to take until one has been seen. */
const FIRST_ROW_BYTES = 1024 * 1024;

export class ReadAhead {
  readonly #account: MemoryAccount;
  #rowBytes: number | undefined;
  /** The part of the account that stands for the reply in flight. */
  #reserved = 0;

  constructor(memory: MemoryBudget, until: AbortSignal) {
    this.#account = new MemoryAccount(memory, SHARE, { until });
  }

  /** Whether another row fits. If it does not, the reader waits until its own rows are delivered. */
  get hasRoom(): boolean {
    const { held, limit } = this.#account;
    return held === 0 || held + this.#estimate <= limit;
  }

  /** Sets room aside for the next reply, and returns how many rows to ask for: from one to `mostRows`. */
  reserve(mostRows: number): number {
    const { held, limit } = this.#account;
    const fitting = Math.floor(Math.min(limit / REPLIES, limit - held, LARGEST_REPLY) / this.#estimate);
    const rows = Math.max(1, Math.min(fitting, mostRows));
    this.#reserved += rows * this.#estimate;
    this.#account.add(rows * this.#estimate);
    return rows;
  }

  cancelReservation(): void {
    this.#account.release(this.#reserved);
    this.#reserved = 0;
  }

  /** The estimate rises at once and falls by halves, since a few small rows do not show that the large ones are over. */
  observe(rows: readonly Buffer[]): void {
    if (rows.length === 0) return;
    this.#rowBytes = Math.ceil(Math.max(bytesOf(rows) / rows.length, (this.#rowBytes ?? 0) / 2));
  }

  /** Counts the rows in place of their reservation, and returns the bytes to release when they are delivered. */
  keep(rows: readonly Buffer[]): number {
    const bytes = bytesOf(rows);
    this.cancelReservation();
    this.#account.add(bytes);
    return bytes;
  }

  release(bytes: number): void {
    this.#account.release(bytes);
  }

  /** The buffer of a reply that was far larger than planned would take memory that nobody counts. */
  isWorthReusing(bytes: number): boolean {
    return bytes <= Math.min(this.#account.limit, 2 * LARGEST_REPLY);
  }

  get #estimate(): number {
    return this.#rowBytes ?? FIRST_ROW_BYTES;
  }
}

const bytesOf = (rows: readonly Buffer[]) => rows.reduce((sum, row) => sum + row.length, 0);
