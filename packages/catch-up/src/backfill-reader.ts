// Works through a partition's stored backfills, one at a time, while its live items keep flowing.

import { isTailraceError } from '@tailrace/core';
import type { Backfill, BackfillQueue, FeedItem, PageReader, Position, RowsToRead, RunContext } from '@tailrace/core';
import { AbortScope } from '@tailrace/core/internal';
import { backfillPositions } from './backfill-position.js';
import { InterleavedScan, ScanFailure } from './interleaved-scan.js';
import type { LiveItems } from './live-items.js';

export interface BackfillDependencies {
  readonly live: LiveItems;
  /** Without it, only the live items are given out. */
  readonly queue: BackfillQueue | undefined;
  readonly pageSize: number;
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
    const { live, pageSize, open, endsBefore } = this.#dependencies;
    const { notify, storeSoon } = this.#context;
    const { id } = backfill;
    // The queue moves on when the backfill is cancelled, when it fails elsewhere, and when its end here is stored.
    using current = new AbortScope(this.#context.signal);
    const { signal } = current;
    const unlisten = queue.listen(() => queue.next()?.backfill.id === id || current.abort());
    let scan: InterleavedScan | undefined;
    try {
      notify({ type: 'backfill-started', backfill: id });
      let end;
      try {
        const pages = open({ backfill }, this.#stream, signal);
        const start = { position: this.#stream, state: state ?? pages.initialState };
        scan = new InterleavedScan(
          live,
          {
            pages,
            pageSize,
            start,
            endsBefore,
            positionsAt: (stream, counts) => {
              const positionAt = backfillPositions(stream, { id, ...counts });
              return (state) => positionAt(++this.#step, state);
            },
            onProgress: (progress) => notify({ type: 'backfill-progress', backfill: id, progress }),
            onWait: (reason) => notify({ type: 'backfill-waiting', backfill: id, reason }),
          },
          { ...this.#context, signal },
        );
      } catch (error) {
        end = new ScanFailure(error);
      }
      end ??= yield* scan!.items();
      if (end instanceof ScanFailure) return this.#fail(id, end.error);
      if (end !== undefined) {
        void storeSoon?.(end);
        // Until the end is stored, a position without it could be stored in its place.
        while (!signal.aborted) {
          const item = live.peek();
          if (item ? endsBefore(item) : live.hasEnded()) return;
          if (item) yield scan!.withState(live.take());
          else await live.changed.wait(signal);
        }
      }
      if (signal.aborted && !this.#context.signal.aborted) {
        notify({ type: 'backfill-ended', backfill: id, outcome: end === undefined ? 'cancelled' : 'done' });
      }
    } finally {
      this.#stream = scan?.stream ?? this.#stream;
      unlisten();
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
