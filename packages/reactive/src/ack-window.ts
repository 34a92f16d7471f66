import { Waits, type HeldChange } from '@tailrace/blocking/internal';
import type { Change, ChangeReader } from '@tailrace/core';
import { BYTE_LIMITS, Watermark, type Ticket, type Wakeup, type Work } from '@tailrace/core/internal';

/** A change, and the function to call when it is handled. */
export interface Acknowledgeable<C = Change> {
  readonly change: C;
  /** Changes may be acknowledged in any order. A second call does nothing, and nor does one after the run has ended. */
  readonly ack: () => void;
}

interface Emitted {
  readonly change: HeldChange;
  readonly bytes: number;
}

/** The changes of one reader that have been emitted and not yet acknowledged. */
export class AckWindow {
  readonly waits = new Waits(() => this.writeStatus());
  readonly #outstanding = new Watermark<Emitted>();
  readonly #reader: ChangeReader;
  readonly #size: number;
  readonly #work: Work;
  readonly #onAck: Wakeup;
  #bytes = 0;
  #closed = false;

  constructor(reader: ChangeReader, size: number, work: Work, onAck: Wakeup) {
    this.#reader = reader;
    this.#size = size;
    this.#work = work;
    this.#onAck = onAck;
  }

  get full(): boolean {
    return this.#outstanding.size >= this.#size || this.#bytes >= BYTE_LIMITS.held / this.#reader.partition.count;
  }

  get empty(): boolean {
    return this.#outstanding.size === 0;
  }

  add(change: HeldChange, bytes: number): Acknowledgeable {
    this.#bytes += bytes;
    const entry = this.#entryOf(this.#outstanding.begin({ change, bytes }, change.position));
    this.writeStatus();
    return entry;
  }

  /** Oldest first. */
  unacknowledged(): Acknowledgeable[] {
    return Array.from(this.#outstanding, (ticket) => this.#entryOf(ticket));
  }

  /** Acknowledges a position that has no change to emit, as soon as all changes before it are acknowledged. */
  pass(position: string): void {
    if (this.#outstanding.pass(position) !== undefined) this.#reader.ack(position);
  }

  /**
   * A wait for the schema is reported before a wait for acks, since an operator may delay its acks until it gets more.
   */
  writeStatus(): void {
    const { oldest, size } = this.#outstanding;
    const other = this.waits.oldest;
    if (other) return this.#work.wait(other.cause, other.change, size, other.since);
    if (!oldest) return this.#work.done(0);
    const { since, change } = this.#work;
    this.#work.wait(this.full ? 'window' : 'ack', oldest.change, size);
    if (change === oldest.change) this.#work.since = since;
  }

  close(): void {
    this.#closed = true;
  }

  #entryOf(ticket: Ticket<Emitted>): Acknowledgeable {
    const ack = () => {
      if (ticket.done || this.#closed) return;
      const position = this.#outstanding.finish(ticket);
      if (position !== undefined) this.#reader.ack(position);
      this.#bytes -= ticket.value.bytes;
      this.#work.handled++;
      this.writeStatus();
      this.#onAck.wake();
    };
    return { change: ticket.value.change.forCall(), ack };
  }
}
