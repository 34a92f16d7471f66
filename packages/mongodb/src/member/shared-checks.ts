import type { Position } from '@tailrace/core';
import type { Ask } from '../cursor/resumable-cursor.js';
import { checkContinuity } from '../position/continuity.js';
import { clusterTimeOf, comparePositions } from '../position/position.js';
import { compareTimes, type Time } from '../position/token.js';
import { anyExists } from '../server/source-info.js';
import type { Member } from '../sharing/membership.js';
import type { PlannedSource } from './plan.js';

const POLL_MS = { first: 500, longest: 60_000 };

/** The checks that a cursor makes for its only member, and that each member of a shared cursor makes for itself. */
export class SharedChecks {
  readonly #member: Member;
  readonly #info: PlannedSource;
  readonly #ask: Ask;
  /** The time of the member's first position, until that position is known to be in the source's history. */
  #unchecked: Time | undefined;
  #pollMs = POLL_MS.first;
  #pollAt: number;

  constructor(member: Member, info: PlannedSource, start: Position, ask: Ask) {
    this.#member = member;
    this.#info = info;
    this.#ask = ask;
    this.#unchecked = clusterTimeOf(start);
    this.#pollAt = info.plan.awaited.length > 0 ? performance.now() + POLL_MS.first : Infinity;
  }

  /** Whether something must be checked before the member moves to `end`. */
  areDue(end: Position): boolean {
    return this.#passesStart(end) || (this.#pollAt !== Infinity && performance.now() >= this.#pollAt);
  }

  /**
   * Throws if the source has been restored, or has lost a shard. Returns whether a missing collection has been created,
   * which may be a view.
   */
  async findAppeared(position: Position, end: Position): Promise<boolean> {
    const info = this.#info;
    if (this.#passesStart(end)) await this.#checkContinuity(position);
    if (performance.now() < this.#pollAt) return false;
    this.#pollMs = Math.min(POLL_MS.longest, this.#pollMs * 2);
    this.#pollAt = performance.now() + this.#pollMs;
    return this.#ask((signal) => anyExists(info.db, info.plan.awaited, signal));
  }

  /** The server is sure to be able to answer only once a cursor has read past the position. */
  #passesStart(end: Position): boolean {
    return this.#unchecked !== undefined && compareTimes(clusterTimeOf(end), this.#unchecked) > 0;
  }

  async #checkContinuity(position: Position): Promise<void> {
    const { id, lastEvent, trusted } = this.#member;
    const latest = trusted.toSorted(comparePositions).at(-1);
    await this.#ask(async (signal) => {
      const loss = await checkContinuity(this.#info, { id, position, lastEvent, isPassed: true, signal });
      if (loss) throw loss;
      if (latest !== undefined && comparePositions(latest, position) > 0)
        await checkContinuity(this.#info, { id, position: latest, signal });
    });
    this.#unchecked = undefined;
  }
}
