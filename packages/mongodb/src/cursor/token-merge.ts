// Merges the entries of several streams into the entries that one stream over all their targets would have had.
//
// Each stream sends its events in the order of their tokens. An event may go on only once every other stream has shown
// that it has no earlier one, by a later event or by the token of an empty reply.

import { compareTimes, timeOfToken, tokenAfter, tokenBefore, type Time, type Token } from '../position/token.js';

interface Stream<Event> {
  /** Its events that have not gone on yet, the first at `next`. */
  waiting: readonly TokenAndEvent<Event>[];
  next: number;
  /** Every event that it has yet to send sorts after this. */
  passed: Token;
  /** The token that stands for `passed` as a position, unless the last entry was an event. */
  quiet: Token | undefined;
  /** It has sent an empty reply since the merge last gave a quiet token. */
  hasReplied: boolean;
  /** The time at which its cursor was opened, until it has sent an event. */
  openedAt: Time | undefined;
}

export interface TokenAndEvent<Event> {
  readonly token: Token;
  readonly event: Event;
}

export class TokenMerge<Event> {
  readonly #streams: readonly Stream<Event>[];
  readonly #sharded: boolean;
  #lastQuiet: Token | undefined;

  constructor(count: number, from: Time, { sharded }: { readonly sharded: boolean }) {
    const empty = { waiting: [], next: 0, passed: '', quiet: undefined, hasReplied: false, openedAt: from };
    this.#streams = Array.from({ length: count }, () => ({ ...empty }));
    this.#sharded = sharded;
  }

  /** Whether some of the stream's events still wait. Add no more events to it until none does. */
  holds(index: number): boolean {
    return headOf(this.#streams[index]!) !== undefined;
  }

  addEvents(index: number, events: readonly TokenAndEvent<Event>[]): void {
    const added = { waiting: events, next: 0, passed: events.at(-1)!.token, quiet: undefined, openedAt: undefined };
    Object.assign(this.#streams[index]!, added);
  }

  /**
   * Takes the token of an empty reply. On a replica set it also proves that its own cluster time has no more events,
   * unless it only echoes the time that the cursor was opened at.
   */
  addQuiet(index: number, token: Token): void {
    const stream = this.#streams[index]!;
    const time = timeOfToken(token);
    const isEcho = stream.openedAt !== undefined && compareTimes(time, stream.openedAt) <= 0;
    stream.hasReplied = true;
    // The reader of the merge does not know that this stream was opened again, and would take its echo for proof.
    if (isEcho && stream.passed !== '' && !this.#sharded) return;
    const passed = isEcho || this.#sharded ? token : tokenAfter(time);
    if (passed >= stream.passed) Object.assign(stream, { passed, quiet: token });
  }

  /** The stream has ended at this time, and goes on with a new cursor. Returns the time to open that at. */
  reopenAfter(index: number, time: Time): Time {
    const openedAt = { t: time.t, i: time.i + 1 };
    Object.assign(this.#streams[index]!, { passed: tokenAfter(time), quiet: tokenBefore(time), openedAt });
    return openedAt;
  }

  /** Returns up to `most` events that may go on. With none, it returns a quiet token if there is a new one. */
  take(most: number): Event[] | Token | undefined {
    const events: Event[] = [];
    let first = this.#first();
    for (let head; events.length < most && (head = headOf(first)); first = this.#first()) {
      events.push(head.event);
      if (++first.next === first.waiting.length) first.waiting = [];
      this.#lastQuiet = undefined;
    }
    if (events.length > 0) return events;

    // The same token is given again after each round of replies, as a single idle cursor would give it.
    const isNew = first.quiet !== this.#lastQuiet || this.#streams.every((each) => each.hasReplied || headOf(each));
    if (first.quiet === undefined || !isNew) return undefined;
    for (const stream of this.#streams) stream.hasReplied = false;
    return (this.#lastQuiet = first.quiet);
  }

  /** The stream that has, or may yet send, the earliest event. */
  #first(): Stream<Event> {
    return this.#streams.reduce((first, each) => (boundOf(each) < boundOf(first) ? each : first));
  }
}

const headOf = <Event>({ waiting, next }: Stream<Event>) => waiting[next];

/** A stream with nothing waiting sorts just after the token that it has passed. */
const boundOf = <Event>(stream: Stream<Event>) => headOf(stream)?.token ?? `${stream.passed} `;
