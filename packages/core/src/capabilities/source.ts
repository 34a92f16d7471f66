// The small capabilities of a source. The larger ones have a file each.

import type { Change } from '../contracts/change.js';
import type { FeedRequest } from '../contracts/feed.js';
import type { Position } from '../contracts/position.js';
import { ADD_A_SOURCE, defineCapability } from './capability.js';

/** What other layers may know about a source's opaque positions. */
export interface Positions {
  /** What the positions belong to: the database's name. Ids in different scopes are different subscriptions. */
  readonly scope: string;
  /** Negative if `a` is before `b`, positive if it is after. */
  compare(a: Position, b: Position): number;
  timeOf(position: Position): Date;
  /** Whether it is a position within a snapshot's scan. Such a position means nothing to another partition. */
  inSnapshot?(position: Position): boolean;
}

export const Positions = defineCapability<Positions>('tailrace.positions', ADD_A_SOURCE);

/** Tells how far the source has come, so that a caller can wait until a reader has caught up. */
export interface Head {
  /** The position just after everything that is committed now. */
  read(request: FeedRequest): Promise<Position>;
  /** Whether a reader that has handled `position` has handled all that came before `head`. */
  reached(position: Position, head: Position): boolean;
}

export const Head = defineCapability<Head>('tailrace.head', ADD_A_SOURCE);

/**
 * Offered by a source that keeps yielding positions while no change matches. Without that, a stored position could fall
 * off the oplog.
 */
export interface QuietPositions {
  /** How often an idle source is asked for its position. */
  readonly intervalMs: number;
}

export const QuietPositions = defineCapability<QuietPositions>('tailrace.quiet-positions', ADD_A_SOURCE);

/** Tells when a reader has had every change of a transaction. A source whose changes have a `transactionId` offers it. */
export interface TransactionEnds {
  /**
   * Gives a `version` that no change of these changes' transactions is later than. It waits while one of them is still
   * being committed. In a backlog the answer may lie far after their true end.
   */
  versionAfter(
    request: Pick<FeedRequest, 'id' | 'signal' | 'notify'>,
    changes: readonly Pick<Change, 'version' | 'transactionId'>[],
  ): Promise<string>;
  /** Whether a reader at this position has had every change up to that version. */
  hasPassed(position: Position, version: string): boolean;
}

export const TransactionEnds = defineCapability<TransactionEnds>('tailrace.transaction-ends', ADD_A_SOURCE);

/** Applies the source's partitioning to changes that are no longer in the stream, such as dead letters. */
export interface Partitioner {
  /**
   * The partition that would deliver each change if there were `count` partitions. The changes must come from
   * `Codec.decode`.
   */
  partitionsOf(
    request: Pick<FeedRequest, 'id' | 'keyBy' | 'signal' | 'notify'>,
    changes: readonly Change[],
    count: number,
  ): Promise<number[]>;
}

export const Partitioner = defineCapability<Partitioner>('tailrace.partitioner', ADD_A_SOURCE);

/** Tells whether this process can reach the source at all, without reading from it. */
export interface Reachability {
  /** Makes one attempt. It rejects if the source does not answer, and on abort. */
  ping(signal: AbortSignal): Promise<void>;
}

export const Reachability = defineCapability<Reachability>('tailrace.reachability', ADD_A_SOURCE);

/** For a layer that must query the database that a feed watches. */
export interface SourceDatabase {
  /** The driver's `Db`. It is not typed here, because this package does not depend on the driver. */
  readonly db: unknown;
}

export const SourceDatabase = defineCapability<SourceDatabase>('tailrace.source-database', ADD_A_SOURCE);
