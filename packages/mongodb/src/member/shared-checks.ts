import type { Position } from '@tailrace/core';
import type { Ask } from '../cursor/server-cursor.js';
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

  constructor(member: Member, info: PlannedSource, ask: Ask) {
    this.#member = member;
    this.#info = info;
    this.#ask = ask;
    this.#unchecked = clusterTimeOf(member.output.position);
    this.#pollAt = info.plan.awaited.length > 0 ? performance.now() + POLL_MS.first : Infinity;
  }

  /** Whether something must be checked before the member moves to `end`. */
  areDue(end: Position): boolean {
    return this.#passesStart(end) || (this.#pollAt !== Infinity && performance.now() >= this.#pollAt);
  }

  /**
   * Throws if the source has been restored. The member's plan is `'outdated'` if a missing
   * collection has been created, since that may be a view.
   */
  async run(end: Position): Promise<'current' | 'outdated'> {
    const info = this.#info;
    if (this.#passesStart(end)) await this.#checkContinuity();
    if (performance.now() < this.#pollAt) return 'current';
    this.#pollMs = Math.min(POLL_MS.longest, this.#pollMs * 2);
    this.#pollAt = performance.now() + this.#pollMs;
    return (await this.#ask((signal) => anyExists(info.db, info.plan.awaited, signal))) ? 'outdated' : 'current';
  }

  /** The server is sure to be able to answer only once a cursor has read past the position. */
  #passesStart(end: Position): boolean {
    return this.#unchecked !== undefined && compareTimes(clusterTimeOf(end), this.#unchecked) > 0;
  }

  async #checkContinuity(): Promise<void> {
    const { id, output, trusted } = this.#member;
    const { position, lastEvent } = output;
    const latest = trusted.toSorted(comparePositions).at(-1);
    await this.#ask(async (signal) => {
      const loss = await checkContinuity(this.#info, {
        id,
        position,
        lastEvent,
        isPassed: true,
        hasAllShards: true,
        signal,
      });
      if (loss) throw loss;
      if (latest !== undefined && comparePositions(latest, position) > 0)
        await checkContinuity(this.#info, { id, position: latest, signal });
    });
    this.#unchecked = undefined;
  }
}
