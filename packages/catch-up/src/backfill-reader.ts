// Works through a partition's stored backfills, one at a time, while its live items keep flowing.

import { isTailraceError } from '@tailrace/core';
import type { Backfill, BackfillQueue, FeedItem, PageReader, Position, RowsToRead, RunContext } from '@tailrace/core';
import { AbortScope, onAbort } from '@tailrace/core/internal';
import { backfillPositions } from './backfill-position.js';
import { InterleavedScan, type ScanOptions } from './interleaved-scan.js';
import type { LiveItems } from './live-items.js';
import type { RowLimits } from './unstored-rows.js';

export interface BackfillDependencies {
  readonly live: LiveItems;
  /** Without it, only the live items are given out. */
  readonly queue: BackfillQueue | undefined;
  readonly limits: RowLimits;
  /** Opens the backfill's pages at this position of the stream. It throws if the subscription can have no rows. */
  readonly open: (rows: RowsToRead, position: Position, signal: AbortSignal) => PageReader;
  /** Whether the caller handles this item itself. The reader then ends before it. */
  readonly endsBefore: (item: FeedItem) => boolean;
}

export class BackfillReader {
  /** The stream's position after the last live item that was given out. */
  #stream: Position;
  readonly #dependencies: BackfillDependencies;
  readonly #context: RunContext;
  readonly #failed = new Set<string>();
  #step = 0;

  /** Its items end when the context's `signal` is aborted. */
  constructor(dependencies: BackfillDependencies, position: Position, context: RunContext) {
    this.#dependencies = dependencies;
    this.#stream = position;
    this.#context = context;
  }

  async *items(): AsyncGenerator<FeedItem> {
    const { live, queue, endsBefore } = this.#dependencies;
    const { signal } = this.#context;
    let isDue = true;
    const unlisten = queue?.listen(() => {
      isDue = true;
      live.changed.wake();
    });
    try {
      while (!signal.aborted) {
        const item = live.peek();
        if (item ? endsBefore(item) : live.hasEnded()) return;
        if (isDue) {
          isDue = false;
          const next = queue?.next();
          if (next && !this.#failed.has(next.backfill.id)) yield* this.#backfill(queue!, next.backfill, next.state);
        } else if (item) {
          this.#stream = item.position;
          yield live.take();
        } else {
          await live.changed.wait(signal);
        }
      }
    } finally {
      unlisten?.();
    }
  }

  async *#backfill(queue: BackfillQueue, backfill: Backfill, state: string | undefined): AsyncGenerator<FeedItem> {
    const { notify, signal: running } = this.#context;
    const { id } = backfill;
    // The queue moves on when the backfill is cancelled, when it fails elsewhere, and when its end here is stored.
    using current = new AbortScope(running);
    const { signal } = current;
    onAbort(
      signal,
      queue.listen(() => queue.next()?.backfill.id === id || current.abort()),
    );
    notify({ type: 'backfill-started', backfill: id });
    let scan;
    try {
      scan = this.#scanOf(backfill, state, signal);
    } catch (error) {
      return this.#fail(id, error);
    }

    const end = yield* scan.items();
    if (end.kind === 'complete') yield* this.#untilStored(scan, end.position, signal);
    this.#stream = scan.stream;
    if (end.kind === 'failed') this.#fail(id, end.error);
    else if (signal.aborted && !running.aborted)
      notify({ type: 'backfill-ended', backfill: id, outcome: end.kind === 'complete' ? 'done' : 'cancelled' });
  }

  #scanOf(backfill: Backfill, state: string | undefined, signal: AbortSignal): InterleavedScan {
    const { live, limits, open, endsBefore } = this.#dependencies;
    const { notify } = this.#context;
    const { id } = backfill;
    const pages = open({ backfill }, this.#stream, signal);
    const options: ScanOptions = {
      pages,
      limits,
      start: { position: this.#stream, state: state ?? pages.initialState },
      endsBefore,
      positionsAt: (stream, counts) => {
        const positionAt = backfillPositions(stream, { id, ...counts });
        return (state) => positionAt(++this.#step, state);
      },
      onProgress: (progress) => notify({ type: 'backfill-progress', backfill: id, progress }),
      onWait: (reason) => notify({ type: 'backfill-waiting', backfill: id, reason }),
    };
    return new InterleavedScan(live, options, signal);
  }

  /** Live items keep the scan's last state until that is stored, or a position without it could be stored in its place. */
  async *#untilStored(scan: InterleavedScan, end: Position, stored: AbortSignal): AsyncGenerator<FeedItem> {
    const { live, endsBefore } = this.#dependencies;
    void this.#context.storeSoon?.(end);
    while (!stored.aborted) {
      const item = live.peek();
      if (item ? endsBefore(item) : live.hasEnded()) return;
      if (item) yield scan.withState(live.take());
      else await live.changed.wait(stored);
    }
  }

  /**
   * A request that cannot be carried out must not take the live changes down with it. Any other error, such as that of a
   * closed client, fails the subscription, and the backfill goes on when that runs again.
   */
  #fail(id: string, error: unknown): void {
    if (!isTailraceError(error, 'BACKFILL_FAILED') && !isTailraceError(error, 'INVALID_OPTIONS')) throw error;
    this.#failed.add(id);
    this.#dependencies.queue?.fail(id, error);
    this.#context.notify({ type: 'backfill-ended', backfill: id, outcome: 'failed', error });
  }
}
