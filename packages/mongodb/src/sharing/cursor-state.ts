import type { Position } from '@tailrace/core';
import { QUIET_REPLY_MS } from '../cursor/server-cursor.js';
import type { CursorFacts } from './schedule.js';

/** The reach lies between one and two of these behind. */
const MARK_MS = 500;
/** Building a pipeline and a router takes longer with more members, so a larger cursor is replaced less often. */
const LEAST_LIFE_MS = { base: 20, perMember: 0.2 };
/** After this long a cursor may be replaced although the server has not answered. */
const OPENING_MS = 1000;

/** What the schedule needs to know of one cursor's progress. Times are those of `performance.now()`. */
export class CursorState {
  position: Position;
  readonly #openedAt: number;
  #hasAnswered = false;
  #idleAt = -Infinity;
  #reach: Position;
  #mark: Position;
  #markedAt: number;

  constructor(start: Position, now: number) {
    this.position = this.#reach = this.#mark = start;
    this.#openedAt = this.#markedAt = now;
  }

  moved(position: Position, isIdle: boolean, now: number): void {
    if (now - this.#markedAt >= MARK_MS) [this.#reach, this.#mark, this.#markedAt] = [this.#mark, position, now];
    this.position = position;
    this.#hasAnswered = true;
    this.#idleAt = isIdle ? now : -Infinity;
  }

  factsAt(now: number, members: number): Omit<CursorFacts, 'isOutgrown'> {
    const ageMs = now - this.#openedAt;
    const isOldEnough = ageMs >= LEAST_LIFE_MS.base + members * LEAST_LIFE_MS.perMember;
    return {
      reach: this.#reach,
      // With no further empty reply in time, the server is busy skipping writes that do not match.
      isIdle: now - this.#idleAt < 2 * QUIET_REPLY_MS,
      mayReopen: isOldEnough && (this.#hasAnswered || ageMs >= OPENING_MS),
    };
  }
}
