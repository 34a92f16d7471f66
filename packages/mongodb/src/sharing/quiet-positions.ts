import type { Position } from '@tailrace/core';
import { atEnd, clusterTimeOf, comparePositions, isAtEnd, tokenOf, withToken } from '../position/position.js';
import { collectionOfChange, compareTimes, timeOfToken, tokenBeforeWrite } from '../position/token.js';
import type { Membership } from './membership.js';

/**
 * A position costs a member about as much as a change. So members with no changes get theirs in turn: at least this
 * many in a second, and each at least this often.
 */
const QUIET = { perSecond: 50, everyMs: 10_000 };

/** Moves the positions of a shared cursor's members while they get no changes. */
export class QuietTurns {
  /** Somebody waits for these, so they get every position. */
  awaited: Membership[] = [];
  readonly #members: Set<Membership>;
  #credit = 0;
  #creditedAt = performance.now();

  /** It keeps the set in the order in which the members are due. */
  constructor(members: Set<Membership>) {
    this.#members = members;
  }

  /** `cursor` is a position up to which every event has been routed. */
  giveTo(membership: Membership, cursor: Position): void {
    this.#give(membership, quietPositionsAt(cursor));
  }

  giveInTurn(cursor: Position): void {
    const members = this.#members;
    const now = performance.now();
    const perMs = Math.max(QUIET.perSecond / 1000, members.size / QUIET.everyMs);
    this.#credit = Math.min(members.size, this.#credit + (now - this.#creditedAt) * perMs);
    this.#creditedAt = now;
    if (this.#credit < 1 && this.awaited.length === 0) return;

    const quietAfter = quietPositionsAt(cursor);
    for (const membership of this.awaited) this.#give(membership, quietAfter);
    for (const membership of members) {
      if (this.#credit < 1) return;
      this.#credit--;
      members.delete(membership);
      members.add(membership);
      this.#give(membership, quietAfter);
    }
  }

  #give(membership: Membership, quietAfter: ReturnType<typeof quietPositionsAt>): void {
    const position = this.#members.has(membership) && quietAfter(membership.position);
    if (position) membership.push([], position);
  }
}

/**
 * Gives the function that moves a member's position up to that of its cursor. It returns `undefined` if the member is
 * there already.
 *
 * The token of a change holds the document's key, which may be another tenant's, and which the member would store and
 * show. So the member gets only the change's time.
 */
function quietPositionsAt(cursor: Position): (member: Position) => Position | undefined {
  const token = tokenOf(cursor);
  const time = timeOfToken(token);
  const keyless = withToken(cursor, collectionOfChange(token) === undefined ? token : tokenBeforeWrite(time));
  return (member) => {
    if (comparePositions(keyless, member) > 0) return isAtEnd(cursor) ? atEnd(keyless) : keyless;
    const reachesEnd = isAtEnd(cursor) && !isAtEnd(member) && compareTimes(clusterTimeOf(member), time) === 0;
    return reachesEnd ? atEnd(member) : undefined;
  };
}
