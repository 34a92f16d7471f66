// A member is one partition of one subscription, reading from a cursor. The cursor supplies events. The member holds
// the filter, the partition, the position and the policies for gaps, and turns the events into the reader's items.
//
//   plan ──it can share──▶ join a group ──▶ take events from its queue ◀──▶ read a cursor by itself
//    ▲  └──it cannot──▶ read a cursor by itself       │
//    └──it was too slow, a collection came or went, or an event needs the server
//
// Whichever cursor it is on, it goes on from the position of the last item that it has yielded.

import { isTailraceError } from '@tailrace/core';
import type { Definition, FeedItem, GapItem, Notify, Position, ResumePoint, RunContext } from '@tailrace/core';
import { AbortScope, onAbort } from '@tailrace/core/internal';
import type { LocalFilter } from '@tailrace/filter/internal';
import { ResumableCursor, type Ask } from '../cursor/resumable-cursor.js';
import { BatchLookup, type Events } from '../lookup/batch-lookup.js';
import { comparePositions, dateOf, hasReached } from '../position/position.js';
import type { Token } from '../position/token.js';
import { collectionDropped, fatalError, historyLost } from '../server/failure.js';
import type { ReadTurns } from '../server/read-turns.js';
import { readWithRetry } from '../server/retry.js';
import { checkPositions, readSourceInfo } from '../server/source-info.js';
import type { FeedCursors } from '../sharing/feed-cursors.js';
import { interestOf, mayShare, type Interest } from '../sharing/interest.js';
import type { Member, Membership, OwnReading } from '../sharing/membership.js';
import { nextHold, NO_HOLD, MAIN_COHORT } from '../sharing/schedule.js';
import type { DelaySample } from './delay.js';
import { itemsOf } from './items.js';
import { inheritsCollation, planOf, type Plan, type PlannedSource } from './plan.js';
import { SharedChecks } from './shared-checks.js';
import { sampleCursor, SourceWait } from './source-wait.js';
import { UndecidedEvent } from './undecided.js';

export type MemberContext = Pick<RunContext, 'signal' | 'notify' | 'lease'>;

export class CursorMember implements Member {
  readonly id: string;
  readonly partition: number;
  readonly trusted: readonly Position[];
  lastEvent: Token | undefined;
  hold = NO_HOLD;
  hasLeft = false;
  awaitedHead: Position | undefined;
  readonly #cursors: FeedCursors;
  readonly #turns: ReadTurns;
  readonly #definition: Definition;
  readonly #resumePoint: ResumePoint;
  readonly #context: MemberContext;
  readonly #wait: SourceWait;
  /** The position of the last item that was yielded. */
  #position: Position;
  /** Up to here the server must do all the work, on a cursor of the member's own. */
  #undecided: Position | undefined;
  /** Whether the last notice about its cursor was `opened`. */
  #isOpen = false;

  /** Its items end when the context's `signal` is aborted. */
  constructor(
    { cursors, turns }: { cursors: FeedCursors; turns: ReadTurns },
    definition: Definition,
    resumePoint: ResumePoint,
    context: MemberContext,
  ) {
    this.id = definition.id;
    this.partition = resumePoint.partition.index;
    this.trusted = resumePoint.handled?.flat() ?? [];
    this.#cursors = cursors;
    this.#turns = turns;
    this.#definition = definition;
    this.#resumePoint = resumePoint;
    this.#context = context;
    this.#position = resumePoint.position;
    this.#wait = new SourceWait(cursors.db.client, context, () => this.#position);
  }

  async *items(): AsyncGenerator<FeedItem> {
    const { signal } = this.#context;
    this.#cursors.register(this, signal);
    while (!signal.aborted) {
      using scope = new AbortScope(signal);
      try {
        const interest = this.#undecided === undefined ? await this.#readInterest() : undefined;
        if (this.#undecided === undefined) this.#cursors.reserve(this.id, this.partition, interest, scope.signal);
        const membership = this.#cursors.join(this, interest, this.#position, scope.signal);
        yield* membership ? this.#readAsMember(membership) : this.#readAlone(scope.signal);
      } catch (error) {
        if (signal.aborted) return;
        if (!(error instanceof UndecidedEvent))
          throw fatalError(error, this.#cursors.db.databaseName, this.#definition);
        this.#undecided = error.position;
        this.hold = nextHold(this.hold, MAIN_COHORT, 'undecided', performance.now());
      }
    }
  }

  readonly notify: Notify = (notice) => {
    if (notice.type === 'reopening') this.#isOpen = false;
    this.#context.notify(notice);
  };

  opened(): void {
    if (this.#isOpen) return;
    this.#isOpen = true;
    this.notify({ type: 'opened', position: this.#position });
    this.#wait.opened();
  }

  sampled(sample: DelaySample): void {
    this.#wait.observe(sample);
  }

  isAwaited(): boolean {
    if (this.awaitedHead !== undefined && hasReached(this.#position, this.awaitedHead)) this.awaitedHead = undefined;
    return this.awaitedHead !== undefined || (this.#context.lease?.isAwaited() ?? false);
  }

  /** Gives `undefined` if the member cannot share a cursor. */
  async #readInterest(): Promise<Interest | undefined> {
    if (!mayShare(this.#cursors.db, this.#definition)) return undefined;
    const info = await this.#askInTurn(async (signal) => {
      const info = await this.#plan(signal);
      await checkPositions(info, this.id, [this.#position, ...this.trusted], signal);
      return info;
    });
    return interestOf(this.#definition, info);
  }

  async #plan(signal: AbortSignal): Promise<PlannedSource> {
    const definition = this.#definition;
    const needsCatalog = inheritsCollation(definition);
    const info = await readSourceInfo(this.#cursors.db, definition.source, signal, { needsCatalog });
    const leavesAllToServer = this.#undecided !== undefined;
    return { ...info, plan: planOf(definition, this.#resumePoint, info, { leavesAllToServer }) };
  }

  /** For a read that the member cannot go on without. To the user, its failure is a failure of the stream. */
  readonly #askInTurn: Ask = (read) => {
    const { signal } = this.#context;
    const notify: Notify = (notice) => {
      if (notice.type === 'source-retrying')
        this.notify({ ...notice, type: 'reopening', error: notice.error as Error });
    };
    return this.#turns.run(signal, () => readWithRetry(this.#cursors.watchdog, { signal, notify }, read));
  };

  async *#readAsMember(membership: Membership): AsyncGenerator<FeedItem> {
    const { signal } = this.#context;
    const planned = membership.interest.info;
    const info: PlannedSource = { ...planned, plan: { ...planned.plan, filtersHere: 'all', repeatsLookups: false } };
    const ask: Ask = (read) => readWithRetry(this.#cursors.watchdog, this.#context, read);
    const checks = new SharedChecks(this, info, this.#position, this.#askInTurn);
    for (let next; (next = await membership.next()) && !signal.aborted;) {
      if ('signal' in next) {
        yield* this.#readAlone(next.signal, next);
        continue;
      }
      try {
        if (checks.areDue(next.end) && (await checks.findAppeared(this.#position, next.end))) return;
        const hadGap = yield* this.#yield(itemsOf(info, next.events, next.end, ask), next, signal);
        if (hadGap && isByName(info)) return;
      } catch (error) {
        // The member's own cursor knows how to retry, to skip lost history and to word an error.
        throw error instanceof UndecidedEvent || isTailraceError(error) ? error : new UndecidedEvent(next.end);
      }
    }
  }

  /** Reads a cursor that has no other member, until the signal is aborted or the member should plan again. */
  async *#readAlone(signal: AbortSignal, own?: OwnReading): AsyncGenerator<FeedItem> {
    const { id, onHistoryLost } = this.#definition;
    const { watchdog, memory } = this.#cursors;
    const membership = own?.membership;
    const describe = async (signal: AbortSignal) => {
      const info = await this.#plan(signal);
      // The member must not be moved to a shared cursor under a plan that no longer holds.
      if (membership && interestOf(this.#definition, info)?.key !== membership.interest.key) membership.end();
      return info;
    };
    const options = {
      id,
      start: this.#position,
      memory,
      trusted: () => this.trusted,
      lastEvent: this.lastEvent,
      describe,
    };
    using reading = new AbortScope(signal);
    const cursor = new ResumableCursor<Plan>(watchdog, options, { signal: reading.signal, notify: this.notify });
    using _ = sampleCursor(cursor, () => this.#position, reading.signal, this.#wait.observe);
    // The cursor's own listener, which closes it, is added later than this one.
    onAbort(reading.signal, () => this.#cursors.closing(Promise.resolve().then(() => cursor.closed())));

    let lookups: readonly LocalFilter[] = [];
    const lookup = new BatchLookup(memory, cursor.ask, () => lookups);
    for await (const message of cursor.read()) {
      if (signal.aborted) return;
      switch (message.kind) {
        case 'opened':
          this.opened();
          break;
        case 'history-lost':
          if (onHistoryLost === 'fail') throw historyLost(message.error, id, this.#position);
          // Changes that were written after `subscribe` resolved must still arrive, as long as the oplog has them.
          cursor.skipLostHistory(this.#resumePoint.preparedAt);
          break;
        case 'skipped':
          own?.moved(message.position, false);
          this.lastEvent = undefined;
          yield { kind: 'gap', reason: 'history-lost', position: (this.#position = message.position) };
          break;
        case 'events': {
          const { info, isIdle } = message;
          lookups = info.plan.filtersHere === 'updates' ? [info.plan.local!] : [];
          try {
            for await (const part of lookup.withImages(info, message)) {
              const hadGap = yield* this.#yield(
                itemsOf(info, part.events, part.end, cursor.ask),
                part,
                signal,
                (position) => {
                  cursor.advance(position);
                  own?.moved(position, isIdle);
                },
              );
              if (hadGap && !signal.aborted && isByName(info)) membership?.end();
              if (signal.aborted) return;
            }
          } catch (error) {
            if (error instanceof UndecidedEvent) throw error;
            cursor.failed(error);
            break;
          }
          if (this.#isPastUndecided()) return;
        }
      }
    }
  }

  /** Returns whether one of the items was a gap. */
  async *#yield(
    items: AsyncIterable<FeedItem>,
    { events }: Events,
    signal: AbortSignal,
    onMove?: (position: Position) => void,
  ): AsyncGenerator<FeedItem, boolean> {
    const wait = this.#wait;
    let hadGap = false;
    for await (const item of items) {
      if (signal.aborted) return hadGap;
      if (item.kind === 'gap' && !this.#admits(item)) continue;
      hadGap ||= item.kind === 'gap';
      this.#position = item.position;
      onMove?.(item.position);
      if (item.kind !== 'changes' || item.changes.length > 0) wait.gaveChanges();
      wait.isConsuming = true;
      yield item;
      wait.isConsuming = false;
    }
    this.lastEvent = events.at(-1)?.token ?? this.lastEvent;
    return hadGap;
  }

  /**
   * Applies `onDrop`, and returns whether to yield the gap. A rename can be two gaps. After a restart between them the
   * first is read again, and is left out here.
   */
  #admits(gap: GapItem): boolean {
    const { id, onDrop } = this.#definition;
    if (gap.position === this.#position) return false;
    if (onDrop === 'fail') throw collectionDropped(id, gap, `at ${dateOf(gap.position).toISOString()}`);
    return true;
  }

  /** It also waits for the end of its hold, so that a run of such events does not open two cursors for each. */
  #isPastUndecided(): boolean {
    if (this.#undecided === undefined || comparePositions(this.#position, this.#undecided) < 0) return false;
    if (performance.now() < this.hold.until) return false;
    this.#undecided = undefined;
    return true;
  }
}

/** After a gap, such a member plans again, since the collection may come back as a view or with another collation. */
function isByName({ selection }: PlannedSource): boolean {
  return selection.databases !== undefined && selection.names !== undefined;
}
