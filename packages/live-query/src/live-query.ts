import type { Document, IdOf } from '@tailrace/core';

interface RowEvent<T> {
  /** Absent for Tailrace's own database. */
  readonly database?: string;
  readonly collection: string;
  /** The document's `_id`. */
  readonly id: IdOf<T>;
  /** The database, the collection and the `_id` as text, for a `Map` or a page. */
  readonly key: string;
}

/**
 * `after` is the key of the preceding row, or `null` for the first row. Merged queries have no order, and so no
 * `after`.
 */
export type LiveEvent<T = Document> =
  | (RowEvent<T> & { readonly type: 'added'; readonly document: T; readonly after?: string | null })
  | (RowEvent<T> & {
      readonly type: 'changed';
      /** The top-level fields that are new or differ. */
      readonly fields: Partial<T>;
      /** The top-level fields that are gone. */
      readonly cleared: string[];
      /** Present only if the row has moved. */
      readonly after?: string | null;
    })
  | (RowEvent<T> & { readonly type: 'removed' })
  | { readonly type: 'ready' };

/** Comes once before `ready`, and then after the events of the rows whenever the number has changed. */
export interface TotalEvent {
  readonly type: 'total';
  readonly total: number;
}

/**
 * A query's result, kept current. Each iteration gives `added` for each row, one `ready`, and then the differences.
 * It ends on `close` and throws on failure. Leaving a loop does not close the query. The documents are frozen.
 */
export interface LiveQuery<T = Document, Event = LiveEvent<T>> extends AsyncIterable<Event>, AsyncDisposable {
  /** The documents, in order. Throws the error of a query that has failed. */
  current(): T[];
  /** Yields the current result, and then each new one. */
  results(): AsyncIterableIterator<T[]>;
  close(): Promise<void>;
}

/** A live query that was opened with `total: true`. Its `results()` also yields when only the total has changed. */
export interface LiveQueryWithTotal<T = Document> extends LiveQuery<T, LiveEvent<T> | TotalEvent> {
  /** The number of all matches, whatever `skip` and `limit` are. Throws the error of a query that has failed. */
  total(): number;
}
