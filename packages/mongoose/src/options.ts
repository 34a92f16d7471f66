import type { BlockingModel, DeliveryOptions, Handlers, RowContext, TransactionContext } from '@tailrace/blocking';
import type { Capable, Change, ChangeType, DeadLetter, DeadLetterList, DeadLetters, Delivered } from '@tailrace/core';
import type {
  Filter,
  Images,
  InsertChange,
  ListLettersOptions,
  Subscription,
  SubscriptionOptions,
} from '@tailrace/core';
import type { LiveQueries, LiveQueryOptions } from '@tailrace/live-query';
import type { LeanOf, ModelLike, SessionOf, WhereOf } from './model-types.js';

/** What `createTailrace` or `blockingModel` returns. `Tx` is what its store gives a transactional handler. */
export type Host<Tx = unknown> = Pick<BlockingModel<Tx>, 'subscribe' | 'capability'>;

/** What `createTailrace` or `liveQueries` returns. */
export type LiveHost = LiveQueries & Capable;

export interface ModelFilter<M extends ModelLike, Type extends ChangeType = ChangeType> extends Omit<
  Filter,
  'where' | 'operations'
> {
  /** A query as `Model.find()` takes it. */
  readonly where?: WhereOf<M> | undefined;
  readonly operations?: readonly Type[] | undefined;
}

type ChangeFor<T, Image, Type> = [Type] extends ['insert' | 'snapshot']
  ? InsertChange<T>
  : Change<T, 'none' extends Image ? T | undefined : T>;

/** The two drivers' types for a session can differ, so that of MongoDB's store is replaced by the model's. */
type TransactionFor<M extends ModelLike, Tx, Transactional> = Transactional extends true
  ? Tx extends { readonly session: unknown; readonly db: unknown }
    ? Omit<Tx, 'session'> & { readonly session: SessionOf<M> }
    : Tx
  : undefined;

interface SharedOptions<M extends ModelLike>
  extends
    Omit<SubscriptionOptions, 'database' | 'collection' | 'filter' | 'images'>,
    Omit<DeliveryOptions, 'schema' | 'skipRow' | 'transactional'> {
  /** Leaves out the rows of a snapshot or a backfill for which it gives `true`. The rows are lean. */
  readonly skipRow?: ((row: Change<LeanOf<M>>, context: RowContext) => boolean | Promise<boolean>) | undefined;
}

/** The options of `subscribe`, without those that the model gives. `T` is the document, lean or hydrated. */
export type ModelSubscribeOptions<
  M extends ModelLike,
  T = LeanOf<M>,
  Tx = unknown,
  Transactional extends boolean = false,
  Image extends Images | 'auto' = 'auto',
  Type extends ChangeType = ChangeType,
> = SharedOptions<M> & {
  readonly filter?: ModelFilter<M, Type> | undefined;
  readonly images?: Image | undefined;
  /** Stores the position in `context.transaction`, together with the handler's writes. Needs `concurrency: 1`. */
  readonly transactional?: Transactional;
} & NoInfer<Handlers<Delivered<ChangeFor<T, Image, Type>>, TransactionContext<TransactionFor<M, Tx, Transactional>>>>;

export interface ModelBackfillOptions<M extends ModelLike> {
  readonly where?: WhereOf<M> | undefined;
  /** Up to 10,000 values that the schema can cast to an `_id`. */
  readonly ids?: readonly unknown[] | undefined;
}

/** The documents of dead letters are lean, because hydrating one may be what has failed. */
export interface ModelDeadLetters<M extends ModelLike> extends DeadLetters {
  list<T = LeanOf<M>>(options?: ListLettersOptions): Promise<DeadLetterList<T>>;
  get<T = LeanOf<M>>(id: string): Promise<DeadLetter<T, Delivered<Change<T>>> | undefined>;
}

export interface ModelSubscription<M extends ModelLike> extends Omit<Subscription, 'backfill'> {
  /** Has existing documents sent again while changes keep flowing. The schema casts `where` and `ids`. */
  backfill(options?: ModelBackfillOptions<M>): Promise<string>;
  readonly deadLetters: ModelDeadLetters<M>;
}

export interface ModelLiveQueryOptions<M extends ModelLike> extends Omit<
  LiveQueryOptions,
  'database' | 'collection' | 'where'
> {
  /** A query as `Model.find()` takes it. */
  readonly where?: WhereOf<M> | undefined;
}
