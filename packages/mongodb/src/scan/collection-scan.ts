// Scans one collection, with one reader or with two that move towards each other in `_id` order.
//
// A reader claims a page, reads it, and claims the next. Its query is bounded by its own progress and by the other
// reader's claim, because under a collation only the server can compare ids. A reader that fails releases its claim.
// The last, short page is claimed only when the other reader holds no claim. So no id is left out, and none is read
// twice.

import { Wakeup, type MemoryBudget } from '@tailrace/core/internal';
import { DocumentBuffer } from '../bson/document-buffer.js';
import { idOf, surelyDiffer, type Id } from './id.js';
import type { Page, Pages } from './pages.js';
import { ReadAhead } from './read-ahead.js';
import type { ScanMember } from './scan-member.js';
import type { Direction, ScanBounds } from './scan-state.js';

/** A reader may be ahead of the consumer by one batch with rows, or by this many batches in which nothing matched. */
const MOST_EMPTY = 4;
const SLICE_ROWS = 250;
const SLICE_BYTES = 512 * 1024;

export interface Batch {
  readonly direction: Direction;
  /** Valid until the next batch is taken. */
  readonly rows: DocumentBuffer;
  readonly bytes: number;
  /** Whether this is the last batch of its page. */
  readonly last: boolean;
  /** On a sharded collection, the id of the row that follows this batch in its page. */
  readonly nextId: Id | undefined;
  /** Set on the last batch of a full page: the page's last id, and how many of its documents did not match. */
  readonly pageEnd: { readonly id: Id; readonly unmatched: number } | undefined;
}

export interface Layout {
  /** On a sharded collection, two shards can hold the same `_id`. */
  readonly sharded: boolean;
  readonly collated: boolean;
}

export interface CollectionScanOptions extends Layout {
  readonly memory: MemoryBudget;
  /** Aborted when the scan of this collection is over, for whatever reason. */
  readonly signal: AbortSignal;
}

export class CollectionScan {
  readonly #pages: Pages;
  readonly #layout: Layout;
  readonly #readAhead: Record<Direction, ReadAhead>;
  readonly #changed = new Wakeup();
  readonly #queue: Batch[] = [];
  readonly #spare: DocumentBuffer[] = [];
  #taken: Batch | undefined;
  /** How far the readers have read, which is ahead of what has been delivered. */
  readonly #read: ScanBounds;
  readonly #claims: Partial<Record<Direction, Id | typeof REMAINDER>> = {};
  #complete = false;

  constructor(
    pages: Pages,
    { ascending, descending }: ScanBounds,
    { memory, signal, ...layout }: CollectionScanOptions,
  ) {
    this.#pages = pages;
    this.#layout = layout;
    this.#readAhead = { ascending: new ReadAhead(memory, signal), descending: new ReadAhead(memory, signal) };
    this.#read = { ascending, descending };
  }

  /** Whether every row has been read. Some may still be waiting for `take`. */
  get complete(): boolean {
    return this.#complete;
  }

  /** Returns the next batch, or `undefined` after the last one and on abort. */
  async take(signal: AbortSignal): Promise<Batch | undefined> {
    if (this.#taken) this.#release(this.#taken);
    while (this.#queue.length === 0 && !this.#complete && !signal.aborted) await this.#changed.wait(signal);
    this.#changed.wake();
    return (this.#taken = signal.aborted ? undefined : this.#queue.shift());
  }

  /**
   * The id from which a scan can resume after this row. It is `undefined` if the next row may have an equal id, which
   * resuming would skip.
   */
  boundAfter({ rows, last, nextId }: Batch, index: number): Id | undefined {
    const id = idOf(rows.at(index));
    if (!this.#layout.sharded) return id;
    const next = index + 1 === rows.length ? nextId : idOf(rows.at(index + 1));
    const isSafe = next === undefined ? last : surelyDiffer(id, next, this.#layout.collated);
    return isSafe ? id : undefined;
  }

  /** Reads one page in that direction, or waits for the other reader to move. */
  async step(direction: Direction, member: ScanMember, signal: AbortSignal): Promise<'read' | void> {
    const other = direction === 'ascending' ? 'descending' : 'ascending';
    signal.throwIfAborted();
    const far = this.#claims[other] ?? this.#read[other];
    if (this.#complete) return;
    if (far === REMAINDER) return this.#changed.wait(signal);
    const between = { ...this.#read, [other]: far };
    const through = await this.#pages.boundary(member, direction, between, signal);
    // The other reader has moved meanwhile, perhaps into this page.
    if (this.#complete || far !== (this.#claims[other] ?? this.#read[other])) return;
    if (through === undefined && this.#claims[other] !== undefined) return this.#changed.wait(signal);

    this.#claims[direction] = through ?? REMAINDER;
    try {
      // Wait for the consumer only after the page's end has been found, so that the two overlap.
      await this.#waitForConsumer(direction, signal);
      await this.#readPage(member, { direction, between, through }, signal);
      if (through === undefined) this.#complete = true;
      return 'read';
    } finally {
      this.#readAhead[direction].cancelReservation();
      delete this.#claims[direction];
      this.#changed.wake();
    }
  }

  async #readPage(member: ScanMember, page: Page, signal: AbortSignal): Promise<void> {
    const { direction, through } = page;
    const readAhead = this.#readAhead[direction];
    let matched = 0;
    let next: Buffer | undefined;
    for await (const { rows, last } of this.#pages.read(member, page, readAhead, signal)) {
      // A reply's last row goes with the next batch, so that `boundAfter` knows the successor of every row.
      if (next) rows.unshift(next);
      next = this.#layout.sharded && !last && rows.length > 0 ? Buffer.from(rows.pop()!) : undefined;
      matched += rows.length;
      const unmatched = Math.max(0, this.#pages.size - matched);
      const pageEnd = last && through !== undefined ? { id: through, unmatched } : undefined;
      const bytes = readAhead.keep(rows);
      // `splice` lets go of the reply, now that the rows are copied.
      const copies = (this.#spare.pop() ?? new DocumentBuffer()).fill(rows.splice(0));
      const batch = { direction, rows: copies, bytes, last, nextId: next && idOf(next), pageEnd };
      this.#read[direction] = pageEnd?.id ?? this.#lastBound(batch) ?? this.#read[direction];
      this.#queue.push(batch);
      this.#changed.wake();
      if (!last) await this.#waitForConsumer(direction, signal);
    }
  }

  async #waitForConsumer(direction: Direction, signal: AbortSignal): Promise<void> {
    for (;;) {
      signal.throwIfAborted();
      const queued = this.#queue.filter((batch) => batch.direction === direction);
      const isTaken = queued.length < MOST_EMPTY && queued.every(({ rows }) => rows.length === 0);
      if (isTaken && this.#readAhead[direction].hasRoom) return;
      await this.#changed.wait(signal);
    }
  }

  #release({ direction, rows, bytes }: Batch): void {
    const readAhead = this.#readAhead[direction];
    readAhead.release(bytes);
    if (readAhead.isWorthReusing(bytes)) this.#spare.push(rows);
    this.#changed.wake();
  }

  #lastBound(batch: Batch): Id | undefined {
    let bound;
    for (let index = batch.rows.length - 1; index >= 0 && bound === undefined; index--)
      bound = this.boundAfter(batch, index);
    return bound;
  }
}

const REMAINDER = Symbol('all that is left');

/**
 * Where the rows that are decoded together end. The event loop turns between slices, so the next page is requested
 * meanwhile. A slice is also small in bytes, since all of it stays decoded until its last row is handled.
 */
export function endOfSlice(rows: DocumentBuffer, start: number): number {
  const most = Math.min(rows.length, start + SLICE_ROWS);
  let end = start;
  for (let bytes = 0; end < most && bytes < SLICE_BYTES; end++) bytes += rows.sizeOf(end);
  return end;
}
