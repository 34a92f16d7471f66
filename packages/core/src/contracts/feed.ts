import type { Capable } from '../capabilities/capability.js';
import type { TailraceError } from '../errors/tailrace-error.js';
import type { Change, ChangeRef } from './change.js';
import type { Filter, Images } from './filter.js';
import type { Notify } from './notice.js';
import type { Position, Start } from './position.js';

declare const transacts: unique symbol;

/**
 * A source implements it, each wrapper takes one and returns one, and every model consumes one. `Tx` is what its store
 * gives a transactional handler, and `never` if the store has no transactions.
 */
export interface Feed<Tx = unknown> extends Capable {
  /** For the compiler alone. */
  readonly [transacts]?: () => Tx;
  /** Checks the request and fixes its start, so that nothing made from now on is missed. */
  prepare(request: FeedRequest): Promise<FeedRequest>;
  /** Calls `consume` for each reader it opens. Settles only when nothing of this run is left. */
  run(request: FeedRequest, consume: Consume): Promise<void>;
}

export type Consume = (reader: ChangeReader) => Promise<void>;

export interface Partition {
  readonly index: number;
  readonly count: number;
}

export interface FeedSource {
  readonly collection: string | readonly string[] | RegExp;
  /** Collections that are never watched, such as the store's own. */
  readonly exclude?: readonly string[];
}

export interface FeedRequest {
  readonly id: string;
  readonly source: FeedSource;
  readonly filter: Filter;
  /** `prepare` resolves `'auto'`. */
  readonly images: Images | 'auto';
  /** `prepare` turns it into a position. */
  readonly start: Start;
  /** Set by `prepare`: the moment that `subscribe` promised. Lost history is skipped to here, not to a later now. */
  readonly preparedAt?: Position;
  /** Set by `prepare`: the stored generation that it found or made. */
  readonly generation?: number;
  /** Where the generation of this run began. It may lie far behind `start`. */
  readonly origin?: Position;
  /** `false`: every layer that stores something steps aside. */
  readonly durable: boolean;
  readonly onHistoryLost: GapPolicy;
  readonly onDrop: GapPolicy;
  readonly snapshot: SnapshotSettings;
  readonly partition: Partition;
  /** The path of the field that decides a change's partition. The `_id` by default. */
  readonly keyBy?: string | undefined;
  /**
   * After a repartition: how far each partition had come before it, for each repartition that may still be ahead of
   * `start`. The source drops what those partitions had handled.
   */
  readonly handled?: readonly (readonly Position[])[];
  /** Set where processes share the partitions. */
  readonly lease?: Lease;
  /** What the model will ask of each reader. `prepare` refuses what cannot be had. */
  readonly needs?: Needs | undefined;
  /** How long a partition that is given up may take to drain. */
  readonly stopTimeoutMs?: number;
  /** The least fence that this run may hold. */
  readonly fence: number;
  /** Take nothing new, finish what is in hand, return. Always aborted before `signal` is. */
  readonly draining: AbortSignal;
  /** Give up now. In a `prepare` that succeeds, it lasts as long as the subscription. */
  readonly signal: AbortSignal;
  readonly notify: Notify;
  /** In a run: asks for a new generation that begins at `to`. The layer that calls it then ends its run. */
  readonly startOver?: (to: Position) => void;
  /** In a run: waits until `position` is handled and stored, and then reads every partition's. None on draining. */
  readonly meet?: (position: Position) => Promise<readonly Position[] | undefined>;
}

export interface Needs {
  readonly deadLetters: boolean;
  readonly transactions: boolean;
}

export interface Lease {
  /** After this long without a sign of life, the partition is another process's. */
  readonly ttlMs?: number;
  /** This process. */
  readonly member: string;
  /** Whether that member is alive, and still holds the request's partition. */
  isHeldBy(member: string): Promise<boolean>;
  /** Whether another process is waiting for the stored position to move. */
  isAwaited(): boolean;
}

export interface SnapshotSettings {
  readonly readFrom: 'primary' | 'secondaries';
  /** How many documents one query looks at. */
  readonly pageSize: number;
}

export type GapPolicy = 'fail' | 'skip' | 'snapshot';
export type GapReason = 'history-lost' | 'dropped' | 'renamed';

export interface ChangeReader extends Capable {
  readonly partition: Partition;
  readonly fence: number;
  readonly start: Position;
  /** The stored generation that it reads in. */
  readonly generation?: number;
  /** The snapshot that this generation began with, also once it is live. */
  readonly snapshotId?: string;
  /** Take nothing new, finish what is in hand, return. */
  readonly draining: AbortSignal;
  /** The partition is lost or the deadline has passed. Begin no call; acks are ignored. */
  readonly signal: AbortSignal;
  /** Nothing is read until it is iterated. It ends when `draining` is aborted, and throws what is fatal. */
  readonly items: AsyncIterable<FeedItem>;
  /** Everything up to this position is handled. */
  readonly ack: (position: Position) => void;
  /** Asked before each call of the user's code. A promise means not now: ask again when it resolves, unless draining. */
  readonly permit?: () => Promise<void> | undefined;
}

/** Any item other than changes is a barrier: all before it is handled first. */
export type FeedItem = ChangesItem | SnapshotItem | GapItem | UndecodableItem;

/** With no changes, it is a quiet position. Otherwise `position` is at or after that of the last change. */
export interface ChangesItem {
  readonly kind: 'changes';
  readonly changes: readonly Change[];
  readonly position: Position;
}

export interface SnapshotItem {
  readonly kind: 'snapshot';
  readonly phase: 'begin' | 'end';
  readonly snapshotId: string;
  readonly position: Position;
}

/** Changes up to `position` cannot be delivered, and the user has chosen to go on. */
export interface GapItem {
  readonly kind: 'gap';
  readonly reason: GapReason;
  readonly collection?: string;
  /** A snapshot follows, so nothing is skipped for good. */
  readonly rebuilds?: boolean;
  readonly position: Position;
}

export interface UndecodableItem {
  readonly kind: 'undecodable';
  readonly change: ChangeRef;
  readonly error: TailraceError;
  /** The change as nearly as it can be read. The codec has its exact bytes. */
  readonly lossy?: Change;
  readonly position: Position;
}
