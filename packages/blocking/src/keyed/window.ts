import type { ChangeRef, Position, WaitCause } from '@tailrace/core';
import { BYTE_LIMITS, Watermark, type Ticket } from '@tailrace/core/internal';

const MOST_CHANGES = 10_000;

/** A change that is not finished, and what the status says of it while it is the oldest. */
export interface Unfinished {
  readonly key: string;
  readonly change: ChangeRef;
  readonly changesBefore: number;
  readonly bytesBefore: number;
  /** None while it waits for its turn. */
  cause: WaitCause | undefined;
  since: number;
}

/**
 * The stretch of the feed from the oldest unfinished change to the newest. Finished changes within it count too: they
 * come again after a crash, and a waiting change keeps the whole reply that it came in alive.
 */
export class Window {
  readonly #watermark = new Watermark<Unfinished>();
  readonly #mostChanges: number;
  readonly #ack: (position: Position) => void;
  #changes = 0;
  #bytes = 0;

  /** `atOnce` is how many changes all calls together can hold. */
  constructor(atOnce: number, ack: (position: Position) => void) {
    this.#mostChanges = Math.max(MOST_CHANGES, 2 * atOnce);
    this.#ack = ack;
  }

  get oldest(): Unfinished | undefined {
    return this.#watermark.oldest;
  }

  get full(): boolean {
    const { oldest } = this;
    if (!oldest) return false;
    return (
      this.#changes - oldest.changesBefore >= this.#mostChanges ||
      this.#bytes - oldest.bytesBefore >= BYTE_LIMITS.window
    );
  }

  begin(key: string, change: ChangeRef, bytes: number, now: number): Ticket<Unfinished> {
    const unfinished = {
      key,
      change,
      changesBefore: this.#changes++,
      bytesBefore: this.#bytes,
      cause: undefined,
      since: now,
    };
    this.#bytes += bytes;
    return this.#watermark.begin(unfinished, change.position);
  }

  finish(ticket: Ticket<Unfinished>): void {
    const position = this.#watermark.finish(ticket);
    if (position !== undefined) this.#ack(position);
  }

  /** A position with no work of its own. */
  pass(position: Position): void {
    if (this.#watermark.pass(position) !== undefined) this.#ack(position);
  }
}
