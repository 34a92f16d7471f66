// Decides which members read from one cursor. It is pure: `cursor-group.ts` describes the cursors and the waiting
// members to it, and opens what it says.
//
// Every move is safe, whatever is decided here. A cursor opens at the earliest position among its members, and each
// member skips what it already has. So the rules below only trade the number of cursors against delay.

import type { Position } from '@tailrace/core';
import { clusterTimeOf, comparePositions } from '../position/position.js';

/** A position counts as live if it is at most this many seconds behind the newest one known. */
const LIVE_SECONDS = 2;
/** The position of an idle cursor can seem this old, since an idle replica set or shard writes only every 10 to 20 s. */
const IDLE_SECONDS = 30;
/** Members that catch up share a cursor if the last is at most this far behind, or this many times as far as the first. */
const NEAR = { seconds: 10, factor: 4 };
const FIRST_HOLD_MS = 1000;
const LONGEST_HOLD_MS = 60_000;

/** The cohort of the members that are not held apart. */
export const MAIN_COHORT = '';

/** Keeps a member away from the cursor that it has left, for long enough that it does not flap. */
export interface Hold {
  /** Until the hold ends, the member shares a cursor only with others of this cohort. */
  readonly cohort: string;
  /** In the milliseconds of `now`. */
  readonly until: number;
  readonly lengthMs: number;
}

export const NO_HOLD: Hold = { cohort: MAIN_COHORT, until: -Infinity, lengthMs: 0 };

/** A cursor with its members, or one member that waits for a cursor. */
export interface Reader {
  /** The earliest position among its members. */
  readonly position: Position;
  readonly cohort: string;
  readonly cursor: CursorFacts | undefined;
}

export interface CursorFacts {
  /** Where the cursor was up to a second ago. Opening it again from there hardly delays its members. */
  readonly reach: Position;
  /** The server has just said that it has nothing more to send. */
  readonly isIdle: boolean;
  /** It has been open for long enough to be replaced. Otherwise a run of new members could stop all reading. */
  readonly mayReopen: boolean;
  /** Another pipeline or position would suit the members that it now has. */
  readonly isOutgrown: boolean;
}

/**
 * Whether a member must leave its cursor instead of queueing more. The cursor reads only while some member has nothing
 * to do, so this member would otherwise hold that one back.
 */
export function mustLeave(queuedBytes: number, addedBytes: number, limit: number): boolean {
  return queuedBytes > 0 && queuedBytes + addedBytes > limit;
}

/**
 * The hold for a member that is taken off a cursor of the cohort `from`. All who are taken off it for one `reason` get
 * the same cohort, so slow members sort themselves by pace. A member that has left before is held twice as long.
 */
export function nextHold(last: Hold, from: string, reason: string, now: number): Hold {
  const isRecent = now - last.until < LONGEST_HOLD_MS;
  const lengthMs = isRecent ? Math.min(LONGEST_HOLD_MS, last.lengthMs * 2) : FIRST_HOLD_MS;
  return { cohort: `${from}/${reason}`, until: now + lengthMs, lengthMs };
}

/** The cohort of members that are together. They stay apart from the others until the last of their holds has ended. */
export function cohortOf(holds: Iterable<Hold>, now: number): string {
  let last = NO_HOLD;
  for (const hold of holds) if (hold.until > last.until) last = hold;
  return now < last.until ? last.cohort : MAIN_COHORT;
}

/**
 * Gives the sets of readers whose members should now move to one cursor each. `newest` is the time, in seconds, of the
 * latest write that is known.
 */
export function schedule<R extends Reader>(readers: readonly R[], newest: number): R[][] {
  const parties: Party<R>[] = [];
  for (const reader of readers.toSorted((a, b) => comparePositions(b.position, a.position))) {
    const lag = newest - clusterTimeOf(reader.position).t;
    const isIdle = reader.cursor?.isIdle === true && lag <= IDLE_SECONDS;
    const open = parties.filter(({ cohort }) => cohort === reader.cohort);
    const party =
      open.find((each) => isIdle || isInReach(reader, lag, each)) ?? open.findLast((each) => isNear(reader, lag, each));
    if (party) {
      party.readers.push(reader);
      party.reach ??= reader.cursor?.reach;
      party.isHead ||= isIdle && party === open[0] && reader.cohort === MAIN_COHORT;
    } else {
      const isHead = reader.cohort === MAIN_COHORT && open.length === 0 && (isIdle || lag <= LIVE_SECONDS);
      parties.push({ readers: [reader], cohort: reader.cohort, lag, reach: reader.cursor?.reach, isHead });
    }
  }
  return parties.map((party) => party.readers).filter(shouldMove);
}

interface Party<R> {
  readonly readers: R[];
  readonly cohort: string;
  /** That of its first reader, which is the furthest ahead. */
  readonly lag: number;
  /** That of its first cursor, if it has a cursor. */
  reach: Position | undefined;
  /** Its members are live, so they are never taken further back than `reach`. */
  isHead: boolean;
}

function isInReach({ position }: Reader, lag: number, party: Party<Reader>): boolean {
  return party.reach === undefined ? lag - party.lag <= 1 : comparePositions(position, party.reach) >= 0;
}

/** Two cursors that are reading are not joined for being near, since the one in front would read the same again. */
function isNear({ cursor }: Reader, lag: number, party: Party<Reader>): boolean {
  if (party.isHead || (cursor && party.reach !== undefined)) return false;
  return lag <= Math.max(NEAR.seconds, party.lag * NEAR.factor);
}

function shouldMove(readers: readonly Reader[]): boolean {
  const [first] = readers;
  const isSettled = readers.length === 1 && first!.cursor?.isOutgrown === false;
  return !isSettled && readers.every(({ cursor }) => cursor?.mayReopen ?? true);
}
