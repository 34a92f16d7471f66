// Decides at which cluster time a page is read, so that its rows fit in right after the items that the stream has given.
//
// Several changes can share a cluster time, and only the next event or a quiet position shows that the last of them has
// come. Waiting for that would let a backfill read one page for each write. So until then a page is read just before
// that time, and ends before any document that one of those changes has touched.

import type { Change, FeedItem, Position } from '@tailrace/core';
import { elementsOf, subdocument } from '@tailrace/core/internal';
import { originalOf } from '../change/event.js';
import { clusterTimeOf, isAtEnd, tokenOf } from '../position/position.js';
import { compareTimes, isAfterAll, isBeforeAll, timeBefore, tokenBefore, type Time } from '../position/token.js';
import type { Id } from '../scan/id.js';

/** With more changes of one time than this, it is cheaper to wait for the last of them. */
const MOST_TOUCHED = 1000;

export interface PageTime {
  readonly time: Time;
  /** The ids of the documents that the stream has already shown in a later state. */
  readonly touched: ReadonlySet<Id>;
}

export class StreamPlace {
  #position: Position;
  /** The documents of the changes that have come with the position's time. It is `undefined` if they are not known. */
  #touched: Set<Id> | undefined;

  constructor(position: Position) {
    this.#position = position;
    this.#touched = isBeforeAll(tokenOf(position)) ? new Set() : undefined;
  }

  get position(): Position {
    return this.#position;
  }

  pass(item: FeedItem): void {
    const time = clusterTimeOf(item.position);
    if (compareTimes(time, clusterTimeOf(this.#position)) > 0) this.#touched = new Set();
    this.#position = item.position;
    if (item.kind !== 'changes') return void (this.#touched = undefined);
    const prefix = tokenBefore(time);
    const first = item.changes.findLastIndex(({ version }) => !version.startsWith(prefix)) + 1;
    if (!this.#touched || this.#touched.size + item.changes.length - first > MOST_TOUCHED) {
      return void (this.#touched = undefined);
    }
    for (const id of item.changes.slice(first).map(idOfChange)) {
      if (id === undefined) this.#touched = undefined;
      else this.#touched?.add(id);
    }
  }

  /** `next` is the item that follows, if it is known. Gives `undefined` if no page can be read before the stream moves. */
  pageTime(next: FeedItem | undefined): PageTime | undefined {
    const position = this.#position;
    const time = clusterTimeOf(position);
    const isComplete = isAtEnd(position) || isAfterAll(tokenOf(position));
    const nextTime = next && clusterTimeOf((next.kind === 'changes' && next.changes[0]?.position) || next.position);
    if (isComplete || (nextTime && compareTimes(nextTime, time) > 0)) return { time, touched: new Set() };
    return this.#touched && { time: timeBefore(time), touched: new Set(this.#touched) };
  }
}

/** Gives `undefined` for a change that a wrapper of the feed has made. */
function idOfChange(change: Change): Id | undefined {
  const original = originalOf(change);
  const key = original && subdocument(original.elements, 'documentKey');
  return (
    key &&
    elementsOf(key)
      .find(({ name }) => name === '_id')
      ?.bytes.toString('base64url')
  );
}
