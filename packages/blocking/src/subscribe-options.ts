import type { Change, Document, Duration, Filter, GapReason, InsertChange, Partition } from '@tailrace/core';
import type { SubscriptionOptions } from '@tailrace/core';

export interface HandlerContext {
  /** Aborted when the call's result no longer counts: the deadline for stopping has passed, or the partition is lost. */
  readonly signal: AbortSignal;
  /** From 1. */
  readonly attempt: number;
  readonly partition: Partition;
  /** Rises with each new owner of the partition. Zero with `durable: false`. */
  readonly fence: number;
  /** The last snapshot's, for its rows and for the changes after it. A later snapshot's sorts higher. */
  readonly snapshotId: string | undefined;
  readonly transaction?: unknown;
}

export interface RetryOptions {
  /** Calls in all, the first included. Endless by default. */
  readonly attempts?: number;
  /** The first wait, `'100ms'` by default. It doubles up to `max`, `'30s'` by default. */
  readonly min?: Duration;
  readonly max?: Duration;
  /** Whether this error is worth another call. */
  readonly when?: (error: unknown) => boolean | Promise<boolean>;
}

export interface GapEvent {
  readonly reason: GapReason;
  /** The collection that was dropped or renamed. */
  readonly collection?: string;
}

export interface SnapshotEvent {
  readonly phase: 'begin' | 'end';
  readonly snapshotId: string;
}

/** What to do at a gap, at the ends of a snapshot and at a bad change. Hooks are awaited and retried like handlers. */
export interface BarrierOptions {
  readonly retry?: RetryOptions;
  /** When retries end. `'skip'` needs `retry.attempts` or `retry.when`. */
  readonly onFailure?: 'fail' | 'skip';
  /** Called when `onHistoryLost` or `onDrop` applies `'skip'` or `'snapshot'`. */
  readonly onGap?: (event: GapEvent, context: HandlerContext) => unknown;
  /** Called before a snapshot's first row, and at least once after its last is handled. */
  readonly onSnapshot?: (event: SnapshotEvent, context: HandlerContext) => unknown;
}

export interface DeliveryOptions extends Omit<BarrierOptions, 'onFailure'> {
  /** When retries end. `'dead-letter'` and `'skip'` need `retry.attempts` or `retry.when`. */
  readonly onFailure?: 'fail' | 'skip' | 'dead-letter';
  /** Past `max` letters (10,000) the subscription fails. */
  readonly deadLetters?: { readonly max?: number };
  /** Calls at once in a partition, never two for one key. 1 by default. */
  readonly concurrency?: number;
  /** For one call. It aborts `context.signal` and counts as a failure. */
  readonly timeout?: Duration;
  /** The position commits in `context.transaction`. Needs `concurrency: 1`. */
  readonly transactional?: boolean;
  readonly schema?: unknown;
  /** The most changes in one call of `batchHandler` (500), and how long to wait for more (0). */
  readonly batch?: { readonly size?: number; readonly wait?: Duration };
}

export type Handlers<C> =
  | { readonly handler: (change: C, context: HandlerContext) => unknown; readonly batchHandler?: undefined }
  | { readonly batchHandler: (changes: C[], context: HandlerContext) => unknown; readonly handler?: undefined };

/** `C` is the type of the changes, such as `Change<Order>`. */
export type SubscribeOptions<C = Change> = SubscriptionOptions & DeliveryOptions & Handlers<C>;

export interface OnlyInserts {
  readonly filter: Filter & { readonly operations: readonly ('insert' | 'snapshot')[] };
}

export interface WithImages {
  readonly images?: 'auto' | 'exact' | 'latest';
}

/** Overloads, because naming the document's type stops TypeScript from inferring anything else. */
export interface Subscribe<Handle> {
  <T = Document>(options: SubscribeOptions<InsertChange<T>> & OnlyInserts): Promise<Handle>;
  <T = Document>(options: SubscribeOptions<Change<T>> & WithImages): Promise<Handle>;
  <T = Document>(options: SubscribeOptions<Change<T, T | undefined>>): Promise<Handle>;
}
