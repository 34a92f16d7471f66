import type { BlockingModel, DeliveryOptions, StandardSchema } from '@tailrace/blocking';
import type { Document, Duration, Filter, Sink, SnapshotProgress, SubscriptionOptions } from '@tailrace/core';

/** What `createTailrace` or `blockingModel` returns. */
export type Host = Pick<BlockingModel, 'subscribe' | 'admin' | 'status' | 'storedIds' | 'capability'>;

/** Finds the documents of `from` whose `foreignField` equals the row's `localField`. Either may hold a list. */
export interface Join {
  /** A collection in the same database. */
  readonly from: string;
  /** `'_id'` by default. */
  readonly localField?: string;
  /** `'_id'` by default. With another field, `from` must keep pre-images. */
  readonly foreignField?: string;
  /** Whether it gives a list, and not one document or `null`. By default it does if `foreignField` is not `'_id'`. */
  readonly many?: boolean;
  /** The fields to read, beside `_id` and `foreignField`. An update of other fields then refreshes no row. */
  readonly fields?: readonly string[];
}

export type Joins = Readonly<Record<string, Join>>;

type ResultOf<J extends Join> = J extends { readonly many: true }
  ? Document[]
  : J extends { readonly many: false } | { readonly foreignField: '_id' }
    ? Document | null
    : J extends { readonly foreignField: string }
      ? Document[]
      : Document | null;

/** What each join has found, by its name. */
export type Joined<J extends Joins> = string extends keyof J ? Document : { [Name in keyof J]: ResultOf<J[Name]> };

type Row = Document | undefined | null;

export interface SyncOptions<T = Document, J extends Joins = Joins>
  extends
    Pick<SubscriptionOptions, 'id' | 'partitions' | 'snapshot' | 'cursor' | 'onDrop' | 'onHistoryLost' | 'onRedefine'>,
    Pick<DeliveryOptions, 'concurrency' | 'timeout' | 'retry' | 'onFailure' | 'deadLetters' | 'onGap' | 'onSnapshot'> {
  /** Tailrace's own by default. */
  readonly database?: string | undefined;
  readonly collection: string;
  readonly filter?: Pick<Filter, 'where' | 'project' | 'collation'> | undefined;
  readonly join?: J | undefined;
  /** Checks each document before `map` gets it. */
  readonly schema?: StandardSchema<T> | undefined;
  /**
   * Makes the row, which by default is the document with its joins as fields. `undefined` removes the row, and an error
   * refuses it. The result must depend on the arguments alone. Rows share their joined documents, so do not alter those.
   */
  // As a method, it lets a user annotate `joined` with narrower types.
  map?(this: void, document: T, joined: Joined<J>): Row | Promise<Row>;
  readonly to: Sink;
  /** 1 by default. A higher one builds a second target beside the one in use, and swaps them when it has caught up. */
  readonly revision?: number | undefined;
  /** The most changes for one write (1,000), and how long to wait for more (0). */
  readonly batch?: { readonly size?: number | undefined; readonly wait?: Duration | undefined } | undefined;
  /** How `filter.where` judges an update. It does not change the rows, which are read anew. */
  readonly images?: 'auto' | 'exact' | 'latest' | undefined;
}

export interface CompareOptions {
  readonly signal?: AbortSignal | undefined;
  /** Called after each page. `rows` and `total` count the documents of the source and the keys of the target. */
  readonly onProgress?: ((progress: SnapshotProgress) => void) | undefined;
  /** How long to wait for a sync that makes no progress. `'45s'` by default. */
  readonly patience?: Duration | undefined;
}
