import type { Position } from '@tailrace/core';
import { AbortScope } from '@tailrace/core/internal';
import { CursorState } from './cursor-state.js';
import type { Cursor, Membership, OwnReading } from './membership.js';
import type { CursorFacts } from './schedule.js';

/** Stands in a group for the cursor of a member that is alone at its position, and that reads by itself meanwhile. */
export class OwnCursor implements Cursor {
  readonly id: number;
  readonly members: Set<Membership>;
  readonly own: OwnReading;
  readonly #state: CursorState;
  readonly #scope = new AbortScope();

  constructor(id: number, membership: Membership) {
    this.id = id;
    this.members = new Set([membership]);
    this.#state = new CursorState(membership.position, performance.now());
    this.own = {
      membership,
      signal: this.#scope.signal,
      moved: (position, isIdle) => this.#state.moved((membership.position = position), isIdle, performance.now()),
    };
    membership.cursor = this;
    membership.wake();
  }

  get position(): Position {
    return this.own.membership.position;
  }

  factsAt(now: number): CursorFacts {
    return { ...this.#state.factsAt(now, 1), isOutgrown: false };
  }

  remove(membership: Membership): void {
    membership.cursor = undefined;
    this.members.delete(membership);
  }

  close(): void {
    this.#scope.abort();
  }
}
