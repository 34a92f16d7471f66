import type { Position } from '@tailrace/core';
import type { MemoryBudget } from '@tailrace/core/internal';
import type { Events } from '../cursor/sequence.js';
import type { MemberOutput } from '../member/member-output.js';
import type { Interest } from './interest.js';
import { MemberQueue, type QueuedEvent } from './member-queue.js';
import type { CursorFacts, Hold } from './schedule.js';

/** One partition of one subscription, as the cursors know it. It outlasts its memberships. */
export interface Member {
  readonly id: string;
  readonly partition: number;
  /** Later positions up to which it skips changes. */
  readonly trusted: readonly Position[];
  readonly output: MemberOutput;
  hold: Hold;
  /** Whether it has left a cursor for being slow, and has not been on the head cursor since. */
  hasLeft: boolean;
  /** A position that `caughtUp` or a backfill waits for it to reach. */
  awaitedHead: Position | undefined;
  /** Whether somebody waits for its position to move. */
  isAwaited(): boolean;
}

/** A cursor of a group, with one member or several. */
export interface Cursor {
  readonly id: number;
  readonly members: ReadonlySet<Membership>;
  /** The earliest position from which any member needs events. */
  readonly position: Position;
  /** Set if it has one member, which must read it by itself. */
  readonly own?: OwnReading;
  factsAt(now: number): CursorFacts;
  remove(membership: Membership): void;
  close(): void;
  /** Says that a member has nothing to do. */
  demand?(): void;
  /** Moves the member's position up to the cursor's. */
  giveQuietPosition?(membership: Membership): void;
  /** Gives the member a position now and after each reply, for as long as somebody waits for it. */
  expedite?(membership: Membership): void;
}

/** The member opens a cursor with its own pipeline, and reads it with no queue until `signal` is aborted. */
export interface OwnReading {
  readonly membership: Membership;
  readonly signal: AbortSignal;
  /** The member calls this before it yields an item. */
  moved(position: Position, isIdle: boolean): void;
}

/** A member's place in a group of cursors, from when it asks for one until it leaves or must plan again. */
export class Membership {
  readonly member: Member;
  readonly interest: Interest;
  readonly partition: number;
  /** The member has, or has in its queue, everything up to here. */
  position: Position;
  /** It is `undefined` while the member waits for a cursor, and after the membership has ended. */
  cursor: Cursor | undefined;
  hasEnded = false;
  readonly #queue: MemberQueue;
  readonly #onEnd: (membership: Membership) => void;
  #wake: (() => void) | undefined;

  constructor(
    member: Member,
    interest: Interest,
    position: Position,
    memory: MemoryBudget,
    onEnd: (membership: Membership) => void,
  ) {
    this.member = member;
    this.interest = interest;
    this.partition = member.partition;
    this.position = position;
    this.#queue = new MemberQueue(memory);
    this.#onEnd = onEnd;
  }

  /** Whether the member has nothing to do, and waits for its cursor. */
  get isWaiting(): boolean {
    return this.#wake !== undefined;
  }

  get hasQueued(): boolean {
    return !this.#queue.isEmpty;
  }

  /**
   * Gives the next events of a shared cursor, or a cursor that the member must read by itself. Gives `undefined` when
   * the membership has ended and the queue is empty.
   */
  async next(): Promise<Events | OwnReading | undefined> {
    for (;;) {
      const { cursor } = this;
      const events = this.#queue.take(this.interest.info.bson);
      if (events || this.hasEnded) return events;
      if (cursor?.own) return cursor.own;
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
        cursor?.demand?.();
      });
    }
  }

  /** Returns `false` if the queue is full. */
  push(events: readonly QueuedEvent[], end: Position): boolean {
    if (this.hasEnded) return true;
    if (!this.#queue.push(events, end)) return false;
    this.position = end;
    this.wake();
    return true;
  }

  wake(): void {
    this.#wake?.();
    this.#wake = undefined;
  }

  /** The member still gets what is queued, and then asks for a cursor again. */
  endAfterQueue(): void {
    if (this.hasEnded) return;
    this.hasEnded = true;
    this.#onEnd(this);
    this.wake();
  }

  end(): void {
    this.#queue.clear();
    this.endAfterQueue();
  }
}
