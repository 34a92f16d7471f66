import type { Context, Definition, FeedItem, GapItem, Notify, Position } from '@tailrace/core';
import type { MongoClient } from 'mongodb';
import type { Ask } from '../cursor/server-cursor.js';
import type { Events } from '../cursor/sequence.js';
import { dateOf } from '../position/position.js';
import type { Token } from '../position/token.js';
import { collectionDropped } from '../server/failure.js';
import { itemsOf } from './items.js';
import type { PlannedSource } from './plan.js';
import type { Planner } from './planner.js';
import { SourceWait } from './source-wait.js';

/** One cursor's part in turning events into items. */
export interface Passage {
  readonly ask: Ask;
  /** Once it is aborted, no further item is yielded. */
  readonly signal: AbortSignal;
  /** Called before an item is yielded. */
  readonly onMove?: (position: Position) => void;
}

/** The items and the notices of one member. It lasts across the member's cursors, and knows how far they have come. */
export class MemberOutput {
  /** The position of the last item that was yielded. */
  position: Position;
  lastEvent: Token | undefined;
  readonly wait: SourceWait;
  readonly #definition: Definition;
  readonly #planner: Planner;
  readonly #context: Context;
  /** Whether the last notice about the cursor was `opened`. A move to another cursor is not worth a new one. */
  #isOpen = false;

  constructor(client: MongoClient, definition: Definition, planner: Planner, start: Position, context: Context) {
    this.#planner = planner;
    this.position = start;
    this.#definition = definition;
    this.#context = context;
    this.wait = new SourceWait(client, context, () => this.position);
  }

  readonly notify: Notify = (notice) => {
    if (notice.type === 'reopening') this.#isOpen = false;
    this.#context.notify(notice);
  };

  opened(): void {
    if (this.#isOpen) return;
    this.#isOpen = true;
    this.notify({ type: 'opened', position: this.position });
    this.wait.opened();
  }

  /** Yields the items for some events. If the member must plan again after a gap, it stops there and returns `true`. */
  async *pass(info: PlannedSource, { events, end }: Events, passage: Passage): AsyncGenerator<FeedItem, boolean> {
    const { wait } = this;
    for await (const item of itemsOf(info, events, end, passage.ask)) {
      if (passage.signal.aborted) return false;
      if (item.kind === 'gap' && !this.#admits(item)) continue;
      this.position = item.position;
      passage.onMove?.(item.position);
      if (item.kind !== 'changes' || item.changes.length > 0) wait.restart();
      const isOutdated = item.kind === 'gap' && this.#planner.passed(info, item);
      wait.isConsuming = true;
      yield item;
      wait.isConsuming = false;
      if (isOutdated) return true;
    }
    this.lastEvent = events.at(-1)?.token ?? this.lastEvent;
    return false;
  }

  /** The item for lost history that has been skipped up to `position`. */
  skipTo(position: Position): GapItem {
    this.position = position;
    this.lastEvent = undefined;
    this.#planner.forget();
    return { kind: 'gap', reason: 'history-lost', position };
  }

  /**
   * Applies `onDrop`, and returns whether to yield the gap. A rename can be two gaps. After a restart between them the
   * first is read again, and is left out here.
   */
  #admits(gap: GapItem): boolean {
    const { id, onDrop } = this.#definition;
    if (gap.position === this.position) return false;
    if (onDrop === 'fail') throw collectionDropped(id, gap, `at ${dateOf(gap.position).toISOString()}`);
    return true;
  }
}
