import type { Capable } from '../capabilities/capability.js';
import type { TailraceError } from '../errors/tailrace-error.js';
import type { Change, ChangeRef } from './change.js';
import type { GapReason } from './definition.js';
import type { Partition, Position } from './position.js';

/** Gets each reader that a run opens. The reader ends when the promise settles. */
export type Consume = (reader: ChangeReader) => Promise<void>;

/** The changes of one partition, for as long as this process owns it. */
export interface ChangeReader extends Capable {
  readonly partition: Partition;
  readonly fence: number;
  readonly start: Position;
  /** The stored generation that it reads in. */
  readonly generation?: number;
  /** The snapshot that this generation began with. It stays set after the snapshot has ended. */
  readonly snapshotId?: string;
  /** Once it is aborted, take no new item, finish what is in flight, and return. */
  readonly draining: AbortSignal;
  /** Aborted when the partition is lost or the time to drain is over. Begin no call after that. Acks are ignored. */
  readonly signal: AbortSignal;
  /** Nothing is read until it is iterated. It ends when `draining` is aborted, and it throws only fatal errors. */
  readonly items: AsyncIterable<FeedItem>;
  /** Says that everything up to this position is handled. */
  readonly ack: (position: Position) => void;
  /**
   * Call it before each call of the user's code. If it gives a promise, the call must wait: ask again when the promise
   * resolves, unless the reader is draining.
   */
  readonly permit?: () => Promise<void> | undefined;
  /** Whether it is a row of a backfill that has been cancelled. A model skips such a row if it fails. */
  readonly isCancelledRow?: (change: Change) => boolean;
}

/** Any item other than changes is a barrier: a model handles everything before it first. */
export type FeedItem = ChangesItem | SnapshotItem | GapItem | UndecodableItem;

/** With no changes, it is a quiet position. Otherwise `position` is at or after that of the last change. */
export interface ChangesItem {
  readonly kind: 'changes';
  readonly changes: readonly Change[];
  readonly position: Position;
  /** It ends a page of rows among live changes. The next page may wait for these, so a batch must not wait for more. */
  readonly endsPage?: boolean;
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
  /** With `collection`, what was dropped or renamed. Lost history concerns every collection, and has neither. */
  readonly database?: string;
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
