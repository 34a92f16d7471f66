import { Wakeup, Watermark, type Change, type ChangeReader, type Ticket, type Work } from '@tailrace/core';

/** A change, and the means to say that it is handled. */
export interface Acknowledgeable<C = Change> {
  readonly change: C;
  /** In any order. A second call does nothing, and so does one after the run has ended. */
  readonly ack: () => void;
}

/** The changes of one reader that have been emitted and not yet acknowledged. */
export class AckWindow {
  readonly #outstanding = new Watermark<Change>();
  readonly #reader: ChangeReader;
  readonly #size: number;
  readonly #work: Work;
  readonly #onAck: Wakeup;
  #closed = false;

  constructor(reader: ChangeReader, size: number, work: Work, onAck: Wakeup) {
    this.#reader = reader;
    this.#size = size;
    this.#work = work;
    this.#onAck = onAck;
  }

  get full(): boolean {
    return this.#outstanding.size >= this.#size;
  }

  get empty(): boolean {
    return this.#outstanding.size === 0;
  }

  add(change: Change): Acknowledgeable {
    const entry = this.#entryOf(this.#outstanding.begin(change, change.position));
    this.show();
    return entry;
  }

  /** Oldest first. */
  unacknowledged(): Acknowledgeable[] {
    return Array.from(this.#outstanding, (ticket) => this.#entryOf(ticket));
  }

  /** A position counts once all before it is acknowledged. */
  pass(position: string): void {
    if (this.#outstanding.pass(position) !== undefined) this.#reader.ack(position);
  }

  /** Tells the status what is outstanding. */
  show(): void {
    const { oldest, size } = this.#outstanding;
    if (!oldest) return this.#work.done(0);
    const { since, change } = this.#work;
    this.#work.wait(this.full ? 'window' : 'ack', oldest, size);
    if (change === oldest) this.#work.since = since;
  }

  close(): void {
    this.#closed = true;
  }

  #entryOf(ticket: Ticket<Change>): Acknowledgeable {
    const ack = () => {
      if (ticket.done || this.#closed) return;
      const position = this.#outstanding.finish(ticket);
      if (position !== undefined) this.#reader.ack(position);
      this.#work.handled++;
      this.show();
      this.#onAck.wake();
    };
    return { change: ticket.value, ack };
  }
}
