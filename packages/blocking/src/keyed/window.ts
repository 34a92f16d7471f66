import { Watermark, type Change, type Position, type Ticket, type WaitCause } from '@tailrace/core';

const MOST_CHANGES = 10_000;
const MOST_BYTES = 64 * 1024 * 1024;

/** A change that is not finished, and what the status says of it while it is the oldest. */
export interface Unfinished {
  readonly key: string;
  readonly change: Change;
  readonly changesBefore: number;
  readonly bytesBefore: number;
  cause: WaitCause;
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
    return this.#changes - oldest.changesBefore >= this.#mostChanges || this.#bytes - oldest.bytesBefore >= MOST_BYTES;
  }

  begin(key: string, change: Change, bytes: number, now: number): Ticket<Unfinished> {
    const unfinished = {
      key,
      change,
      changesBefore: this.#changes++,
      bytesBefore: this.#bytes,
      cause: 'handler',
      since: now,
    } as const;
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
