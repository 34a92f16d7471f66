// The members that could all be on one cursor, and the cursors that they are on. `schedule.ts` decides who goes where,
// and this file carries that out.

import type { Position } from '@tailrace/core';
import { clusterTimeOf, comparePositions } from '../position/position.js';
import type { Target } from '../server/target.js';
import type { Interest } from './interest.js';
import { Membership, type Cursor, type Member } from './membership.js';
import { OwnCursor } from './own-cursor.js';
import { cohortOf, MAIN_COHORT, nextHold, schedule, type Reader } from './schedule.js';
import { SharedCursor, type SharedCursorOwner } from './shared-cursor.js';

/** How often the schedule is consulted while there is more than one cursor, or a member waits. */
const TICK_MS = 25;
/** The same while nobody waits, and the cursors are only to be joined when they meet. */
const SLOW_TICK_MS = 200;

export interface GroupOwner extends Omit<SharedCursorOwner, 'overflowed' | 'failed' | 'changed'> {
  nextCursorId(): number;
  /** If the server has refused the target as too wide, this has the members join narrower groups and returns `true`. */
  narrow(target: Target, error: unknown, member: Member): boolean;
  emptied(): void;
}

export class CursorGroup {
  /** The cursor that is furthest ahead, of those that are not held apart. */
  head: Cursor | undefined;
  readonly #cursors = new Set<Cursor>();
  readonly #waiting = new Set<Membership>();
  readonly #owner: GroupOwner;
  readonly #forCursors: SharedCursorOwner;
  /** The time, in seconds, of the latest write that any member has heard of. */
  #newest = 0;
  #timer: NodeJS.Timeout | undefined;
  #isDue = false;

  constructor(owner: GroupOwner) {
    this.#owner = owner;
    this.#forCursors = {
      ...owner,
      overflowed: (cursor, membership) => this.#overflowed(cursor, membership),
      failed: (cursor, error) => this.#failed(cursor, error),
      changed: () => this.#arrangeSoon(),
    };
  }

  join(member: Member, interest: Interest, position: Position): Membership {
    const membership = new Membership(member, interest, position, this.#owner.memory, this.#ended);
    this.#newest = Math.max(this.#newest, interest.info.deployment.lastWrite.t);
    this.#waiting.add(membership);
    this.#arrangeSoon();
    return membership;
  }

  readonly #ended = (membership: Membership): void => {
    this.#takeOff(membership);
    if (this.#cursors.size + this.#waiting.size > 0) return this.#arrangeSoon();
    clearTimeout(this.#timer);
    this.#owner.emptied();
  };

  #takeOff(membership: Membership): void {
    const { cursor } = membership;
    this.#waiting.delete(membership);
    cursor?.remove(membership);
    if (cursor?.members.size === 0) this.#cursors.delete(cursor);
  }

  /** Its queue is dropped, so a member that stays stalled holds neither memory nor a cursor. */
  #overflowed(cursor: SharedCursor, membership: Membership): void {
    const { member } = membership;
    const now = performance.now();
    member.hold = nextHold(member.hold, cohortOfCursor(cursor, now), 'slow', now);
    membership.end();
    if (!member.hasLeft) member.output.notify({ type: 'cursor-left' });
    member.hasLeft = true;
  }

  /**
   * The cause may be one member's position or filter. So the members go on in two halves, and so on, until each that
   * the error concerns meets it on a cursor of its own.
   */
  #failed(cursor: SharedCursor, error: unknown): void {
    const now = performance.now();
    const cohort = cohortOfCursor(cursor, now);
    const memberships = [...cursor.members].sort((a, b) => comparePositions(a.position, b.position));
    if (this.#owner.narrow(cursor.target, error, memberships[0]!.member)) return;
    for (const [index, membership] of memberships.entries()) {
      const half = `${cursor.id}${index < memberships.length / 2 ? 'a' : 'b'}`;
      membership.member.hold = nextHold(membership.member.hold, cohort, half, now);
      this.#takeOff(membership);
      this.#waiting.add(membership);
    }
    this.#arrangeSoon();
  }

  /** Waits for the end of this turn of the event loop, so that members who come together are placed together. */
  #arrangeSoon(): void {
    if (this.#isDue) return;
    this.#isDue = true;
    setImmediate(() => {
      this.#isDue = false;
      this.#arrange();
    });
  }

  #arrange(): void {
    const now = performance.now();
    const readers = [
      ...Array.from(this.#cursors, (cursor) => ({
        position: cursor.position,
        cohort: cohortOfCursor(cursor, now),
        cursor: cursor.factsAt(now),
        source: cursor,
      })),
      ...Array.from(this.#waiting, (membership) => ({
        position: membership.position,
        cohort: cohortOf([membership.member.hold], now),
        cursor: undefined,
        source: membership,
      })),
    ] satisfies Reader[];
    for (const { position } of readers) this.#newest = Math.max(this.#newest, clusterTimeOf(position).t);
    for (const party of schedule(readers, this.#newest)) this.#unite(party.map(({ source }) => source));
    this.#findHead(now);

    clearTimeout(this.#timer);
    const [only, ...others] = this.#cursors;
    const isSettled = others.length === 0 && only === this.head && !only?.factsAt(now).isOutgrown;
    if (this.#waiting.size > 0 || !isSettled)
      this.#timer = setTimeout(() => this.#arrange(), this.#waiting.size > 0 ? TICK_MS : SLOW_TICK_MS);
  }

  /** Puts the members of these cursors, and these waiting members, on one cursor. The first is the furthest ahead. */
  #unite(sources: readonly (Cursor | Membership)[]): void {
    const cursors = sources.filter((source): source is Cursor => !(source instanceof Membership));
    const memberships = sources.flatMap((source) => (source instanceof Membership ? [source] : [...source.members]));
    // The largest cursor passes its id on, so that operators see one head cursor that members join and leave.
    const id = cursors.toSorted((a, b) => b.members.size - a.members.size || a.id - b.id)[0]?.id;
    const kept = sources.length > 1 ? cursors.find((cursor) => takesAll(cursor, memberships)) : undefined;
    const moving = memberships.filter(({ cursor }) => !kept || cursor !== kept);
    for (const membership of moving) this.#takeOff(membership);
    if (kept instanceof SharedCursor) return moving.forEach((membership) => kept.add(membership));

    this.#open(id ?? this.#owner.nextCursorId(), moving);
  }

  #open(id: number, memberships: readonly Membership[]): void {
    const [only, ...others] = memberships;
    this.#cursors.add(
      others.length === 0 ? new OwnCursor(id, only!) : new SharedCursor(id, memberships, this.#forCursors),
    );
  }

  #findHead(now: number): void {
    [this.head] = [...this.#cursors]
      .filter((cursor) => cohortOfCursor(cursor, now) === MAIN_COHORT)
      .sort((a, b) => comparePositions(b.position, a.position));
    for (const { member } of this.head?.members ?? []) {
      if (member.hasLeft) member.output.notify({ type: 'cursor-rejoined' });
      member.hasLeft = false;
    }
  }
}

/** Whether the cursor can take the others as it is, so that nothing has to be opened. */
function takesAll(cursor: Cursor, memberships: readonly Membership[]): boolean {
  return cursor instanceof SharedCursor && memberships.every((each) => each.cursor === cursor || cursor.accepts(each));
}

function cohortOfCursor({ members }: Cursor, now: number): string {
  return cohortOf(
    Array.from(members, ({ member }) => member.hold),
    now,
  );
}
