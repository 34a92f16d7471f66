import type {
  Change,
  Delivered,
  Document,
  Duration,
  Filter,
  GapReason,
  IdOf,
  InsertChange,
  Partition,
  SubscriptionOptions,
} from '@tailrace/core';
import type { StandardSchema } from './schema.js';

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
  /** The store's, with `transactional: true`. */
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

export interface SchemaOption<T = Document[string]> {
  /** Checks each `document`, and replaces it with its output. One that does not fit goes to `onFailure` at once. */
  readonly schema?: StandardSchema<T> | undefined;
}

export interface DeliveryOptions<T = Document[string]> extends Omit<BarrierOptions, 'onFailure'>, SchemaOption<T> {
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
  /** The most changes in one call of `batchHandler` (500), and how long to wait for more (0). */
  readonly batch?: {
    readonly size?: number;
    readonly wait?: Duration;
    /** `true`: no change passes one that is failing, whatever its key. */ readonly ordered?: boolean;
  };
}

/** The context of a handler that is declared apart, such as `TransactionContext<MongoTransaction>`. */
export interface TransactionContext<Tx> extends HandlerContext {
  readonly transaction: Tx;
}

export type Handlers<C, Context = HandlerContext> =
  | { readonly handler: (change: C, context: Context) => unknown; readonly batchHandler?: undefined }
  | { readonly batchHandler: (changes: C[], context: Context) => unknown; readonly handler?: undefined };

/** `C` is the type of the changes, such as `Change<Order>`, or `Delivered<Change<Order>>` for a certain `eventId`. */
export type SubscribeOptions<C = Change> = SubscriptionOptions & DeliveryOptions & Handlers<C>;

export interface OnlyInserts {
  readonly filter: Filter & { readonly operations: readonly ('insert' | 'snapshot')[] };
}

export interface WithImages {
  readonly images?: 'auto' | 'exact' | 'latest';
}

export interface WithSchema<T, Input> {
  readonly schema: StandardSchema<T, Input>;
}

/** A document that no schema has seen. Its `_id` is what the schema takes for one. */
export interface Unvalidated<Input = unknown> extends Document {
  readonly _id: IdOf<Input>;
}

type Options<T, C, Tx> = SubscriptionOptions &
  Omit<DeliveryOptions<T>, 'transactional'> &
  Handlers<Delivered<C>, TransactionContext<Tx>>;

/** Overloads, because naming the document's type stops TypeScript from inferring anything else. */
interface Overloads<Handle, Mode, Tx> {
  <T, Input = unknown>(
    options: Options<T, InsertChange<T, Unvalidated<Input>>, Tx> & Mode & WithSchema<T, Input> & OnlyInserts,
  ): Promise<Handle>;
  <T, Input = unknown>(
    options: Options<T, Change<T, T, Unvalidated<Input>>, Tx> & Mode & WithSchema<T, Input> & WithImages,
  ): Promise<Handle>;
  <T, Input = unknown>(
    options: Options<T, Change<T, T | undefined, Unvalidated<Input>>, Tx> & Mode & WithSchema<T, Input>,
  ): Promise<Handle>;
  <T = Document>(options: Options<T, InsertChange<T>, Tx> & Mode & OnlyInserts): Promise<Handle>;
  <T = Document>(options: Options<T, Change<T>, Tx> & Mode & WithImages): Promise<Handle>;
  <T = Document>(options: Options<T, Change<T, T | undefined>, Tx> & Mode): Promise<Handle>;
}

type NoTransactions = 'This store has no transactions. Use mongoStore(db) or postgresStore(pool).';

type Off = { readonly transactional?: false | undefined };
type On<Tx> = { readonly transactional: [Tx] extends [never] ? NoTransactions : true };

/** With no transactions, a variable of type `SubscribeOptions` passes as having an `id`, and an object literal cannot. */
type Either<Tx> = [Tx] extends [never]
  ? { readonly transactional?: false | NoTransactions } | { readonly id: string }
  : { readonly transactional?: boolean | undefined };

/** TypeScript reports a mistake against the last overload, so the usual one comes once more. */
interface Usual<Handle, Tx> {
  <T = Document>(options: Options<T, Change<T>, undefined> & Either<Tx> & WithImages): Promise<Handle>;
}

/** `Tx` is what the store gives a transactional handler, and `never` if it has no transactions. */
export interface Subscribe<Handle, out Tx = unknown>
  extends
    Overloads<Handle, Off, undefined>,
    Overloads<Handle, On<Tx>, Tx>,
    Overloads<Handle, Either<Tx>, Tx | undefined>,
    Usual<Handle, Tx> {}
