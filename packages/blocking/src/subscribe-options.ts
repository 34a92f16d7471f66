import type {
  Change,
  Delivered,
  Document,
  Duration,
  Filter,
  GapReason,
  HandlerContext,
  IdOf,
  InsertChange,
  SubscriptionOptions,
} from '@tailrace/core';
import type { StandardSchema } from './schema.js';

export type { HandlerContext };

export interface RetryOptions {
  /** The most calls to make, including the first. There is no limit by default. */
  readonly attempts?: number | undefined;
  /** The first wait, `'100ms'` by default. It doubles up to `max`, `'30s'` by default. */
  readonly min?: Duration | undefined;
  readonly max?: Duration | undefined;
  /** Whether this error is worth another call. */
  readonly when?: ((error: unknown) => boolean | Promise<boolean>) | undefined;
}

export interface GapEvent {
  readonly reason: GapReason;
  /** The database of `collection`. Lost history concerns every collection, and has neither. */
  readonly database?: string;
  /** The collection that was dropped or renamed. */
  readonly collection?: string;
}

export interface SnapshotEvent {
  readonly phase: 'begin' | 'end';
  readonly snapshotId: string;
}

/** What to do at a gap, at the ends of a snapshot and at a bad change. Hooks are awaited and retried like handlers. */
export interface BarrierOptions {
  readonly retry?: RetryOptions | undefined;
  /** What to do when retries end. `'skip'` needs `retry.attempts` or `retry.when`. */
  readonly onFailure?: 'fail' | 'skip' | undefined;
  /** Called when `onHistoryLost` or `onDrop` applies `'skip'` or `'snapshot'`. */
  readonly onGap?: ((event: GapEvent, context: HandlerContext) => unknown) | undefined;
  /** Called before a snapshot's first row, and at least once after its last is handled. */
  readonly onSnapshot?: ((event: SnapshotEvent, context: HandlerContext) => unknown) | undefined;
}

export interface SchemaOption<T = Document[string]> {
  /** Checks each `document`, and replaces it with its output. One that does not fit goes to `onFailure` at once. */
  readonly schema?: StandardSchema<T> | undefined;
}

export interface RowContext extends Pick<HandlerContext, 'partition' | 'snapshotId'> {
  /** Aborted when the partition stops reading. The answer is then no longer awaited. */
  readonly signal: AbortSignal;
}

export interface DeliveryOptions<T = Document[string]> extends Omit<BarrierOptions, 'onFailure'>, SchemaOption<T> {
  /** What to do when retries end. `'dead-letter'` and `'skip'` need `retry.attempts` or `retry.when`. */
  readonly onFailure?: 'fail' | 'skip' | 'dead-letter' | undefined;
  /** The subscription fails rather than have more than `max` dead letters, 10,000 by default. */
  readonly deadLetters?: { readonly max?: number | undefined } | undefined;
  /** How many calls may run at once in a partition, 1 by default. Two calls for one key never do. */
  readonly concurrency?: number | undefined;
  /** The time limit for one call. When it passes, `context.signal` is aborted and the call counts as failed. */
  readonly timeout?: Duration | undefined;
  /** Stores the position in `context.transaction`, together with the handler's writes. Needs `concurrency: 1`. */
  readonly transactional?: boolean | undefined;
  /**
   * Leaves out the rows of a snapshot or a backfill for which it gives `true`, before any schema or dead letter applies. If it
   * throws, the subscription fails.
   */
  readonly skipRow?: ((row: Change, context: RowContext) => boolean | Promise<boolean>) | undefined;
  /** The most changes in one call of `batchHandler` (500), and how long to wait for more (0). */
  readonly batch?:
    | {
        readonly size?: number | undefined;
        readonly wait?: Duration | undefined;
        /** If `true`, no change overtakes one that is failing, whatever its key. */
        readonly ordered?: boolean | undefined;
        /** If `true`, a batch never ends inside one of the source's transactions, and so may exceed `size`. */
        readonly wholeTransactions?: boolean | undefined;
      }
    | undefined;
}

/**
 * The context's type for a transactional handler that is not written inline, such as
 * `TransactionContext<MongoTransaction>`.
 */
export interface TransactionContext<Tx> extends HandlerContext {
  readonly transaction: Tx;
}

export type Handlers<C, Context = HandlerContext> =
  | { readonly handler: (change: C, context: Context) => unknown; readonly batchHandler?: undefined }
  | { readonly batchHandler: (changes: C[], context: Context) => unknown; readonly handler?: undefined };

/**
 * `C` is the type of the changes, such as `Change<Order>`, or `Delivered<Change<Order>>` if `eventId` must not be
 * optional.
 */
export type SubscribeOptions<C = Change> = SubscriptionOptions & DeliveryOptions & Handlers<C>;

export interface OnlyInserts {
  readonly filter: Filter & { readonly operations: readonly ('insert' | 'snapshot')[] };
}

export interface WithImages {
  readonly images?: 'auto' | 'exact' | 'latest' | undefined;
}

export interface WithSchema<T, Input> {
  readonly schema: StandardSchema<T, Input>;
}

/** A document that the schema has not checked. Its `_id` has the type that the schema's input gives it. */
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

/**
 * For a `transactional` that is only known to be a boolean. If the store has no transactions, a variable of type
 * `SubscribeOptions` is still accepted, because it matches `{ id }`. An object literal with `transactional: true` is
 * not.
 */
type Either<Tx> = [Tx] extends [never]
  ? { readonly transactional?: false | NoTransactions } | { readonly id: string }
  : { readonly transactional?: boolean | undefined };

/** TypeScript reports a mistake against the last overload, so the most usual one is repeated last. */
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
