import type { ChangeRef, Position, WaitCause } from '@tailrace/core';
import { Watermark, type MemoryAccount, type Ticket } from '@tailrace/core/internal';

const MAX_CHANGES = 10_000;

/** A change that is not finished. The status reports the `cause` and `since` of the oldest one. */
export interface Unfinished {
  readonly key: string;
  readonly change: ChangeRef;
  readonly changesBefore: number;
  readonly bytesBefore: number;
  /** `undefined` while the change is only queued. */
  cause: WaitCause | undefined;
  since: number;
}

/**
 * The part of the feed from the oldest unfinished change to the newest. Finished changes within it count towards its
 * limits too. They would be delivered again after a crash, and an unfinished change keeps the bytes of the changes
 * that were read with it in memory.
 */
export class Window {
  readonly #watermark = new Watermark<Unfinished>();
  readonly #maxChanges: number;
  readonly #account: MemoryAccount;
  readonly #ack: (position: Position) => void;
  #changes = 0;
  #bytes = 0;

  /** `maxInFlight` is how many changes all calls together can hold. */
  constructor(maxInFlight: number, account: MemoryAccount, ack: (position: Position) => void) {
    this.#maxChanges = Math.max(MAX_CHANGES, 2 * maxInFlight);
    this.#account = account;
    this.#ack = ack;
  }

  get oldest(): Unfinished | undefined {
    return this.#watermark.oldest;
  }

  get full(): boolean {
    const { oldest } = this;
    if (!oldest) return false;
    return this.#changes - oldest.changesBefore >= this.#maxChanges || this.#account.held > this.#account.limit;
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
    this.#account.add(bytes);
    return this.#watermark.begin(unfinished, change.position);
  }

  finish(ticket: Ticket<Unfinished>): void {
    const position = this.#watermark.finish(ticket);
    if (position === undefined) return;
    this.#account.hold(this.#bytes - (this.oldest?.bytesBefore ?? this.#bytes));
    this.#ack(position);
  }

  /** Acknowledges a position that has no work of its own, as soon as all changes before it are finished. */
  pass(position: Position): void {
    if (this.#watermark.pass(position) !== undefined) this.#ack(position);
  }
}
