import type { Position } from '../contracts/position.js';

export interface Ticket<T> {
  readonly value: T;
  /** The position that is safe once this work and all before it is done. It advances as later work finishes. */
  position: Position;
  done: boolean;
  previous: Ticket<T> | undefined;
  next: Ticket<T> | undefined;
}

/**
 * Tracks work that finishes in any order, and returns positions that never pass unfinished work.
 *
 * It keeps only unfinished work, in a linked list. A ticket that finishes hands its position to the ticket before it.
 * So memory depends on how much is unfinished, and not on how long the oldest ticket takes.
 */
export class Watermark<T> {
  #first: Ticket<T> | undefined;
  #last: Ticket<T> | undefined;
  #size = 0;

  get size(): number {
    return this.#size;
  }

  get oldest(): T | undefined {
    return this.#first?.value;
  }

  begin(value: T, position: Position): Ticket<T> {
    const ticket: Ticket<T> = { value, position, done: false, previous: this.#last, next: undefined };
    if (this.#last) this.#last.next = ticket;
    else this.#first = ticket;
    this.#last = ticket;
    this.#size++;
    return ticket;
  }

  /** Returns the position that is now safe, if it has moved. Finishing twice does nothing. */
  finish(ticket: Ticket<T>): Position | undefined {
    if (ticket.done) return undefined;
    const { previous, next, position } = ticket;
    Object.assign(ticket, { done: true, previous: undefined, next: undefined });
    this.#size--;
    if (next) next.previous = previous;
    else this.#last = previous;
    if (!previous) {
      this.#first = next;
      return position;
    }
    previous.next = next;
    previous.position = position;
    return undefined;
  }

  /** Notes a position that has no work of its own. Returns it if no earlier work is unfinished. */
  pass(position: Position): Position | undefined {
    if (!this.#last) return position;
    this.#last.position = position;
    return undefined;
  }

  /** The unfinished tickets, oldest first. */
  *[Symbol.iterator](): Iterator<Ticket<T>> {
    for (let ticket = this.#first; ticket; ticket = ticket.next) yield ticket;
  }
}
