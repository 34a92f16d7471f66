import type { Position } from '@tailrace/core';
import { documentOf, elementsOf } from '@tailrace/core/internal';
import type { Bson } from '../bson/library.js';
import { DecodedEvent } from '../change/event.js';
import { atEnd, comparePositions, tokenOf } from '../position/position.js';
import { compareTimes, timeOfToken, tokenOfWhole, type Time, type Token } from '../position/token.js';
import type { Deployment } from '../server/deployment.js';
import type { Entry } from './server-cursor.js';

/** Some events in order, and a position at or after the last of them. */
export interface Events {
  readonly events: readonly DecodedEvent[];
  readonly end: Position;
}

type Fragment = Pick<DecodedEvent, 'bytes' | 'token'>;

/**
 * Turns one server cursor's entries into events and a position that only rises. It joins split events and drops repeats.
 *
 * A cursor is opened at a cluster time, never at a resume token, because the server refuses to resume from a change that
 * the pipeline now hides. The server therefore repeats the changes of that time, and they are dropped here.
 */
export class Sequence {
  /** Covers every event that `accept` has returned. It never lies between two fragments of a split event. */
  position: Position;
  /** Set when a drop has invalidated the cursor. It is just after the drop, which would close the next cursor too. */
  reopenAt: Time | undefined;
  /** The token of the last event that `accept` has returned or dropped. */
  lastEvent: Token | undefined;
  /** Whether the cursor began with an event of the time that it was opened at. */
  beganAtOpeningTime = false;
  readonly #deployment: Deployment;
  readonly #bson: Bson;
  readonly #openedAt: Time;
  #token: Token;
  #fragments: Fragment[] = [];

  constructor(deployment: Deployment, position: Position, openedAt: Time, bson: Bson) {
    this.#bson = bson;
    this.#deployment = deployment;
    this.#openedAt = openedAt;
    this.#token = tokenOf(position);
    this.position = position;
  }

  accept(entries: readonly Entry[]): DecodedEvent[] {
    const events: DecodedEvent[] = [];
    let quiet = false;
    for (const entry of entries) {
      if (typeof entry === 'string') {
        quiet = this.#acceptQuiet(entry);
        continue;
      }
      quiet = false;
      const event = this.#whole(entry);
      if (!event) continue;
      if (this.lastEvent === undefined)
        this.beganAtOpeningTime = compareTimes(timeOfToken(event.token), this.#openedAt) === 0;
      this.lastEvent = event.token;
      if (event.fields.operationType === 'invalidate') {
        const { t, i } = timeOfToken(event.token);
        this.reopenAt = { t, i: i + 1 };
      } else if (event.token > this.#token) {
        this.#token = event.token;
        events.push(event);
      }
    }
    const plain = this.#deployment.prefix + this.#token;
    const position = quiet ? atEnd(plain) : plain;
    if (comparePositions(position, this.position) > 0) this.position = position;
    return events;
  }

  /**
   * Takes an empty reply's token. Returns whether it proves that no more events will come for the current cluster time.
   */
  #acceptQuiet(token: Token): boolean {
    if (this.#fragments.length > 0) return false;
    if (token > this.#token) this.#token = token;
    // It proves nothing through a router, which may still be waiting for a shard. And a token at the opening time may
    // only echo the request, unless an event has come.
    const time = timeOfToken(token);
    const wasWritten = compareTimes(time, this.#openedAt) > 0 || this.lastEvent !== undefined;
    return !this.#deployment.sharded && wasWritten && compareTimes(time, timeOfToken(this.#token)) === 0;
  }

  /** Decodes an entry. For a split event it returns `undefined` until the last fragment, and then the whole event. */
  #whole(entry: Buffer): DecodedEvent | undefined {
    const event = new DecodedEvent(entry, this.#bson);
    const { splitEvent } = event.fields;
    if (!splitEvent) return event;
    this.#fragments.push({ bytes: entry, token: event.token });
    if (splitEvent.fragment < splitEvent.of) return undefined;
    const fragments = this.#fragments.splice(0);
    return new DecodedEvent(joinFragments(fragments), this.#bson, tokenOfWhole(fragments[0]!.token));
  }
}

/** Only `_id` and `splitEvent` occur in more than one fragment. The whole event keeps the first fragment's `_id`. */
function joinFragments(fragments: readonly Fragment[]): Buffer {
  return documentOf(
    fragments.flatMap(({ bytes }, index) =>
      elementsOf(bytes).filter(({ name }) => name !== 'splitEvent' && (name !== '_id' || index === 0)),
    ),
  );
}
