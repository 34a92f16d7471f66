// Three layers take part in a backfill. `durable` stores it, `catchUp` puts its rows among the live changes, and the
// source reads them.

import type { Backfill, BackfillOptions, BackfillProgress } from '../contracts/backfill.js';
import type { Document } from '../contracts/change.js';
import type { FeedRequest } from '../contracts/feed.js';
import type { Position } from '../contracts/position.js';
import type { ChangesItem, FeedItem, GapItem, UndecodableItem } from '../contracts/reader.js';
import { ADD_A_SOURCE, defineCapability } from './capability.js';

/** A source that can read its documents as they were at a place in its stream. */
export interface PageSource {
  /** Text for a query or another option of a filter, from which the source can make it again with no change of type. */
  encode(document: Document): string;
  /** Refuses options that a backfill of this subscription could not run with. It stores nothing. */
  prepare(
    request: Pick<FeedRequest, 'id' | 'source' | 'signal' | 'notify'>,
    options: BackfillOptions,
  ): Promise<Pick<Backfill, 'notBefore' | 'only'>>;
  /** The request's `start` is the stream's position. The reader lasts until the request's `signal` is aborted. */
  open(request: FeedRequest, rows: RowsToRead): PageReader;
}

export const PageSource = defineCapability<PageSource>('tailrace.page-source', ADD_A_SOURCE);

/** The rows of a backfill, or those of the snapshot that has this id. */
export type RowsToRead = { readonly backfill: Backfill } | { readonly snapshotId: string };

/** Reads the pages of one partition. A state is ASCII text with no `~`, as `Snapshots` has it too. */
export interface PageReader {
  /** The state before the first page. */
  readonly initialState: string;
  /** Call this for each live item, in order. Later pages are read just after it. */
  pass(item: FeedItem): void;
  /** The state to go on from after a gap, which may have replaced the collection that is being read. */
  stateAfter(gap: GapItem, state: string): string;
  /**
   * Reads the page after `state`. Its rows belong just after the items that were passed before this call. It makes one
   * attempt, since the live changes wait meanwhile, and it rejects only for an error that would come again. The
   * codes `BACKFILL_FAILED` and `INVALID_OPTIONS` end only the backfill, and any other ends the subscription.
   */
  read(request: PageRequest): Promise<Page | NoPage>;
}

export interface PageRequest {
  readonly state: string;
  readonly mostRows: number;
  /** The next live item, if it has come. It may show that no more changes share the last one's time. */
  readonly next: FeedItem | undefined;
  readonly signal: AbortSignal;
}

export interface Page {
  readonly kind: 'page';
  /** How many rows it has. It may have none. */
  readonly size: number;
  /** The state after it, or `undefined` if it is the last. */
  readonly end: string | undefined;
  /** The documents that have been passed by its end, and an estimate of them all. */
  readonly rows: number;
  readonly total: number;
  /** `positionOf` is called for each row, in order, with the state after that row. */
  items(positionOf: (state: string) => Position): AsyncIterable<ChangesItem | UndecodableItem>;
}

/** No page can be read now. Ask again when the stream has moved, or after a moment. */
export interface NoPage {
  readonly kind: 'none';
  /** Set if the wait is worth telling the user about. */
  readonly reason?: string | undefined;
  /** Resolves when it is worth asking again. */
  readonly ready?: Promise<unknown> | undefined;
}

/** Offered by the layer that delivers backfills. While one runs, the positions of its readers also hold its progress. */
export interface Backfills {
  /** Parts such a position into the stream's position and that progress. Gives `undefined` for any other position. */
  split(position: Position): { readonly position: Position; readonly progress: BackfillProgress } | undefined;
}

export const Backfills = defineCapability<Backfills>(
  'tailrace.backfills',
  'Wrap the source in catchUp(feed) from @tailrace/catch-up, inside durable().',
);
