// A member is one partition of one subscription, reading from a cursor. The cursor supplies events. The member holds
// the filter, the partition, the position and the policies for gaps, and turns the events into the reader's items.
//
//   plan ──it can share──▶ join a group ──▶ take events from its queue ◀──▶ read a cursor by itself
//    ▲  └──it cannot──▶ read a cursor by itself       │
//    └──it was too slow, a collection came or went, or an event needs the server
//
// Whichever cursor it is on, it goes on from the position of the last item that it has yielded.

import { isTailraceError } from '@tailrace/core';
import type { Definition, FeedItem, Notify, Position, ResumePoint, RunContext } from '@tailrace/core';
import { AbortScope } from '@tailrace/core/internal';
import type { Ask } from '../cursor/server-cursor.js';
import { comparePositions, hasReached } from '../position/position.js';
import { fatalError } from '../server/failure.js';
import type { ReadTurns } from '../server/read-turns.js';
import { readWithRetry } from '../server/retry.js';
import { checkPositions } from '../server/source-info.js';
import type { FeedCursors } from '../sharing/feed-cursors.js';
import { interestOf, mayShare, type Interest } from '../sharing/interest.js';
import type { Member, Membership } from '../sharing/membership.js';
import { MAIN_COHORT, nextHold, NO_HOLD } from '../sharing/schedule.js';
import { MemberOutput } from './member-output.js';
import type { PlannedSource } from './plan.js';
import { Planner } from './planner.js';
import { readAlone, type LoneMember } from './read-alone.js';
import { SharedChecks } from './shared-checks.js';
import { UndecidedEvent } from './undecided.js';

export type MemberContext = Pick<RunContext, 'signal' | 'notify' | 'lease'>;

export class CursorMember implements Member, LoneMember {
  readonly id: string;
  readonly partition: number;
  readonly cursors: FeedCursors;
  readonly definition: Definition;
  readonly resumePoint: ResumePoint;
  readonly planner: Planner;
  readonly output: MemberOutput;
  readonly trusted: readonly Position[];
  hold = NO_HOLD;
  hasLeft = false;
  awaitedHead: Position | undefined;
  readonly #turns: ReadTurns;
  readonly #context: MemberContext;
  /** Up to here the server must do all the work, on a cursor of the member's own. */
  #undecided: Position | undefined;

  /** Its items end when the context's `signal` is aborted. */
  constructor(
    { cursors, turns }: { cursors: FeedCursors; turns: ReadTurns },
    definition: Definition,
    resumePoint: ResumePoint,
    context: MemberContext,
  ) {
    this.id = definition.id;
    this.partition = resumePoint.partition.index;
    this.cursors = cursors;
    this.definition = definition;
    this.resumePoint = resumePoint;
    this.planner = new Planner(cursors.db, definition, resumePoint);
    this.output = new MemberOutput(cursors.db.client, definition, this.planner, resumePoint.position, context);
    this.trusted = resumePoint.handled?.flat() ?? [];
    this.#turns = turns;
    this.#context = context;
  }

  async *items(): AsyncGenerator<FeedItem> {
    const { cursors } = this;
    const { signal } = this.#context;
    cursors.register(this, signal);
    while (!signal.aborted) {
      using scope = new AbortScope(signal);
      try {
        const interest = this.#undecided === undefined ? await this.#readInterest() : undefined;
        if (this.#undecided === undefined) cursors.reserve(this.id, this.partition, interest, scope.signal);
        const membership = cursors.join(this, interest, this.output.position, scope.signal);
        yield* membership ? this.#readInGroup(membership) : readAlone(this, scope.signal);
      } catch (error) {
        if (signal.aborted) return;
        if (!(error instanceof UndecidedEvent)) throw fatalError(error, cursors.db.databaseName, this.definition);
        this.#undecided = error.position;
        this.planner.leaveAllToServer(true);
        this.hold = nextHold(this.hold, MAIN_COHORT, 'undecided', performance.now());
      }
    }
  }

  isAwaited(): boolean {
    if (this.awaitedHead && hasReached(this.output.position, this.awaitedHead)) this.awaitedHead = undefined;
    return this.awaitedHead !== undefined || (this.#context.lease?.isAwaited() ?? false);
  }

  /** It also waits for the end of its hold, so that a run of undecided events does not open two cursors for each. */
  mayShareAgain(): boolean {
    if (this.#undecided === undefined || comparePositions(this.output.position, this.#undecided) < 0) return false;
    if (performance.now() < this.hold.until) return false;
    this.#undecided = undefined;
    this.planner.leaveAllToServer(false);
    return true;
  }

  /** Gives `undefined` if the member cannot share a cursor. */
  async #readInterest(): Promise<Interest | undefined> {
    if (!mayShare(this.cursors.db, this.definition)) return undefined;
    const read = async (signal: AbortSignal) => {
      const info = await this.planner.reuse(signal);
      await checkPositions(info, this.id, [this.output.position, ...this.trusted], signal);
      return info;
    };
    return interestOf(this.definition, await this.#turns.run(this.#context.signal, () => this.#retry(read)));
  }

  async *#readInGroup(membership: Membership): AsyncGenerator<FeedItem> {
    const { output } = this;
    const { signal } = this.#context;
    const planned = membership.interest.info;
    const info: PlannedSource = { ...planned, plan: { ...planned.plan, filtersHere: 'all', repeatsLookups: false } };
    const ask: Ask = async (read) => {
      const result = await this.#retry(read);
      // If the read was retried, the status says `reconnecting`, and a cursor that has stayed open will not end that.
      output.opened();
      return result;
    };
    const askInTurn: Ask = (read) => this.#turns.run(signal, () => ask(read));
    const checks = new SharedChecks(this, info, askInTurn);
    for (let next; (next = await membership.next()) && !signal.aborted;) {
      if ('signal' in next) {
        yield* readAlone(this, next.signal, next);
        continue;
      }
      try {
        if (checks.areDue(next.end) && (await checks.run(next.end)) === 'outdated') return;
        if (yield* output.pass(info, next, { ask, signal })) return;
      } catch (error) {
        // The member's own cursor knows how to skip lost history, when to give up, and how to word an error.
        throw error instanceof UndecidedEvent || isTailraceError(error) ? error : new UndecidedEvent(next.end);
      }
    }
  }

  /** For a read that the member cannot go on without. To the user, its failure is a failure of the stream. */
  #retry<T>(read: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const notify: Notify = (notice) => {
      if (notice.type === 'source-retrying')
        this.output.notify({ ...notice, type: 'reopening', error: notice.error as Error });
    };
    return readWithRetry(this.cursors.watchdog, { signal: this.#context.signal, notify }, read);
  }
}
