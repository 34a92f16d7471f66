// Puts the pages of one scan among a reader's live items. Each page is read at the stream's own position, so the live
// items that come meanwhile must wait until its rows have been given out.
//
//   waiting live items go first ──▶ read a page ──▶ read the next one after the live items that have come meanwhile
//              ▲                       │                           │
//              └──no page, or too slow─┘             give out the rows, and then those items
//
// Every position that it gives out holds both the stream's position and the scan's state.

import type { Change, FeedItem, NoPage, Page, PageReader, Position, SnapshotProgress } from '@tailrace/core';
import { AbortScope } from '@tailrace/core/internal';
import type { LiveItems } from './live-items.js';
import { firstPace, paceAfterPage, paceAfterTimeout, type Pace } from './pace.js';
import { progressMeter } from './progress.js';
import { SCANNED } from './scan-position.js';
import { UnstoredRows, type RowLimits } from './unstored-rows.js';

const ASK_AGAIN_MS = 250;
/** How long a page that has been read may wait until earlier rows are stored as handled. */
const ROOM_MS = 1000;
const SLOW_READ = 'MongoDB is slow to read the next page, so live changes go first';

export interface ScanOptions {
  readonly pages: PageReader;
  readonly limits: RowLimits;
  /** The stream's position, and the state to go on from. */
  readonly start: { readonly position: Position; readonly state: string };
  /** Gives the function that makes the positions just after that of the stream. Each call gives a later one. */
  readonly positionsAt: (stream: Position, counts: Pick<Page, 'rows' | 'total'>) => (state: string) => Position;
  /** Whether to end before this live item, which the caller then handles itself. */
  readonly endsBefore?: (item: FeedItem) => boolean;
  readonly onProgress: (progress: SnapshotProgress) => void;
  readonly onWait: (reason: string) => void;
}

/** A read of a page. `next` is the live item that the source was told of. */
interface Read {
  readonly next: FeedItem | undefined;
  readonly mostRows: number;
  outcome?: { readonly result: Page | NoPage; readonly ms: number } | { readonly error: unknown };
}

export type ScanEnd =
  /** `position` is the one after the last row. */
  | { readonly kind: 'complete'; readonly position: Position }
  /** A page's read has thrown. An error of the stream is thrown instead. */
  | { readonly kind: 'failed'; readonly error: unknown }
  /** The signal was aborted, the stream has ended, or the caller must handle the next live item. */
  | { readonly kind: 'interrupted' };

const INTERRUPTED: ScanEnd = { kind: 'interrupted' };

export class InterleavedScan {
  /** The stream's position after the last live item that was given out. */
  stream: Position;
  readonly #live: LiveItems;
  readonly #options: ScanOptions;
  readonly #signal: AbortSignal;
  readonly #unstored: UnstoredRows;
  readonly #progressOf = progressMeter();
  #state: string;
  #counts = { rows: 0, total: 0 };
  #pace: Pace;
  #reason: string | undefined;
  /** It is replaced only when a read is given up. On Node 20 every signal leaves 1 KB in V8's old generation. */
  #reading: AbortScope;

  constructor(live: LiveItems, options: ScanOptions, signal: AbortSignal) {
    this.stream = options.start.position;
    this.#live = live;
    this.#options = options;
    this.#signal = signal;
    this.#reading = new AbortScope(signal);
    this.#state = options.start.state;
    this.#pace = firstPace(options.limits.pageSize);
    this.#unstored = new UnstoredRows(options.limits, () => live.changed.wake());
  }

  /** A position just after the last item that was given out. */
  get position(): Position {
    return this.#options.positionsAt(this.stream, this.#counts)(this.#state);
  }

  async *items(): AsyncGenerator<FeedItem, ScanEnd> {
    const live = this.#live;
    const signal = this.#signal;
    using _ = live.readAhead(signal);
    let read: Read | undefined;
    let liveUntil = 0;
    while (!signal.aborted) {
      if (!read) {
        const next = live.peek();
        if (next ? this.#options.endsBefore?.(next) : live.hasEnded()) break;
        const { room } = this.#unstored;
        if (room > 0 && !(next && performance.now() < liveUntil)) read = this.#read(this.#state, next, room);
        else if (next) yield this.#give(this.#takeLive());
        else await live.changed.wait(signal);
        continue;
      }

      const { next } = read;
      const outcome = await this.#outcomeOf(read);
      read = undefined;
      if (signal.aborted) break;
      if (outcome && 'error' in outcome) return { kind: 'failed', error: outcome.error };
      if (outcome?.result.kind === 'none') {
        this.#report(outcome.result.reason);
        // An item that has come during the read is shown to the source first, since it may allow a page.
        if (next) yield this.#give(this.#takeLive());
        else if (!live.peek()) await this.#awaitChange(outcome.result);
        continue;
      }

      if (outcome) {
        const page = outcome.result;
        const readsAhead = page.end !== undefined && live.hasOnlyFewChanges;
        const held = readsAhead ? Array.from({ length: live.length }, () => this.#takeLive()) : [];
        if (readsAhead) read = this.#read(page.end, undefined, Infinity);
        const position = yield* this.#giveRows(page, outcome.ms);
        if (position !== undefined && page.end === undefined) return { kind: 'complete', position };
        for (const item of held) yield this.#give(item);
      }
      liveUntil = performance.now() + this.#pace.liveMs;
    }
    return INTERRUPTED;
  }

  /** Gives a live item a position that holds the scan's state. It is also for the items after the scan's end. */
  withState(item: FeedItem): FeedItem {
    const at = (stream: Position) => this.#options.positionsAt(stream, this.#counts)(this.#state);
    // A change is altered in place, because the codec knows it by its identity. Only one that is frozen is copied.
    const moved = (change: Change, position = at(change.position)) =>
      Reflect.set(change, 'position', position) ? change : { ...change, position };
    this.stream = item.position;
    return {
      ...item,
      ...(item.kind === 'changes' && { changes: item.changes.map((change) => moved(change)) }),
      ...(item.kind === 'undecodable' && item.lossy && { lossy: moved(item.lossy) }),
      position: at(item.position),
    };
  }

  #give(item: FeedItem): FeedItem {
    if (item.kind === 'gap') this.#state = this.#options.pages.stateAfter(item, this.#state);
    return this.withState(item);
  }

  #takeLive(): FeedItem {
    const item = this.#live.take();
    this.#options.pages.pass(item);
    return item;
  }

  #read(state: string, next: FeedItem | undefined, room: number): Read {
    const mostRows = Math.min(this.#pace.rows, room);
    const read: Read = { next, mostRows };
    const beganAt = performance.now();
    void this.#options.pages
      .read({ state, mostRows, next, signal: this.#reading.signal })
      .then(
        (result) => (read.outcome = { result, ms: performance.now() - beganAt }),
        (error: unknown) => (read.outcome = { error }),
      )
      .then(() => this.#live.changed.wake());
    return read;
  }

  /**
   * Waits until the read has ended and its rows may be given out. It gives `undefined` if live items have waited too
   * long for that, because the page is of no use once they have gone ahead. It also does if the page has waited that long
   * for room, since a smaller one may fit.
   */
  async #outcomeOf(read: Read): Promise<Read['outcome']> {
    const live = this.#live;
    let giveUpAt = Infinity;
    while (!this.#signal.aborted) {
      const { outcome } = read;
      const page = outcome && 'result' in outcome && outcome.result.kind === 'page' ? outcome.result : undefined;
      // Equal ids on several shards can make a page a little larger than was asked for.
      if (outcome && (!page || Math.min(page.size, read.mostRows) <= this.#unstored.room)) return outcome;
      if (page || live.hasWork) giveUpAt = Math.min(giveUpAt, performance.now() + (page ? ROOM_MS : this.#pace.holdMs));
      if (performance.now() >= giveUpAt) break;
      await live.changed.wait(this.#signal, giveUpAt - performance.now());
    }
    if (read.outcome || this.#signal.aborted) return undefined;
    this.#reading.abort();
    this.#reading = new AbortScope(this.#signal);
    this.#pace = paceAfterTimeout(this.#pace);
    this.#report(SLOW_READ);
    return undefined;
  }

  /** Returns the position after the page, or `undefined` on abort. */
  async *#giveRows(page: Page, readMs: number): AsyncGenerator<FeedItem, Position | undefined> {
    const { positionsAt, limits, onProgress } = this.#options;
    const beganAt = performance.now();
    this.#counts = { rows: page.rows, total: page.total };
    this.#reason = undefined;
    const positionOf = positionsAt(this.stream, this.#counts);
    for await (const item of page.items(positionOf)) {
      if (this.#signal.aborted) return undefined;
      const rows = item.kind === 'changes' ? item.changes.length : 1;
      yield item;
      this.#unstored.add(rows, item.position);
    }
    const position = positionOf((this.#state = page.end ?? SCANNED));
    yield { kind: 'changes', changes: [], position, endsPage: true };
    this.#pace = paceAfterPage(this.#pace, limits.pageSize, {
      size: page.size,
      readMs,
      handleMs: performance.now() - beganAt,
    });
    onProgress(this.#progressOf(page.rows, page.total));
    return position;
  }

  async #awaitChange({ ready }: NoPage): Promise<void> {
    const { changed } = this.#live;
    void ready?.then(() => changed.wake());
    await changed.wait(this.#signal, ASK_AGAIN_MS);
  }

  #report(reason: string | undefined): void {
    if (reason === undefined || reason === this.#reason) return;
    this.#reason = reason;
    this.#options.onWait(reason);
  }
}
