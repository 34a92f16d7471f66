import type { TailraceError } from '../errors/tailrace-error.js';
import type { ChangeRef } from './change.js';
import type { GapReason } from './definition.js';
import type { Position } from './position.js';

/** What a layer reports. Status and logs are derived from these. The union may grow. */
export type NoticeBody =
  /** Where a durable subscription begins: at a `stored` position or at its `start`, and whether with a `snapshot`. */
  | { type: 'start-position'; stored: boolean; time: Date; snapshot: boolean }
  | { type: 'subscribed' }
  /** With `stored`, `admin(id)` has done it, for every process. */
  | { type: 'paused'; stored?: true }
  | { type: 'resumed'; stored?: true }
  /** This `subscribe` has replaced the stored definition. `backfill` is the id of the one that it has queued. */
  | { type: 'redefined'; backfill: string | undefined }
  /** A later `subscribe` has stored another definition, so this process gives up its partitions. */
  | { type: 'superseded' }
  /** The stored definition is this process's again. */
  | { type: 'reinstated' }
  /** Readers of a sync's target now see this revision. */
  | { type: 'revision-swapped'; revision: number }
  /** A higher revision has been swapped in, so this process stops running its own. */
  | { type: 'revision-replaced'; revision: number; by: number }
  /** A message or a request is not delivered, because its time had passed. It is `repeated` if another has just been reported. */
  | { type: 'message-expired'; topic: string; messageId: string; expiredAt: Date; repeated: boolean }
  /** A group has been away for longer than the retention, so any messages that were sent in this period are gone unread. */
  | { type: 'retention-exceeded'; topic: string; from: Date; to: Date }
  /** A request has been answered with this error. It is `repeated` if another has just been reported. */
  | { type: 'request-failed'; topic: string; messageId: string; sender: string; error: unknown; repeated: boolean }
  | { type: 'stopped' }
  | { type: 'failed'; error: TailraceError }
  /** The server has answered on a new cursor. */
  | { type: 'opened'; position: Position }
  /**
   * The cursor is lost. Without an `error`, the server ended it. It is `repeated` if another member of the cursor has
   * just reported that.
   */
  | { type: 'reopening'; attempt: number; delayMs: number; error?: Error; repeated?: boolean }
  /** The partition has fallen behind the others on its cursor, and goes on from a catch-up cursor. */
  | { type: 'cursor-left' }
  /** It has caught up, and is on the head cursor again. */
  | { type: 'cursor-rejoined' }
  /** A read of the source, other than the cursor's, has failed and will be repeated. */
  | { type: 'source-retrying'; attempt: number; delayMs: number; error: unknown }
  /** The cursor is open, but changes are held up for this `reason`. It lasts until `source-waited` or `opened`. */
  | { type: 'source-waiting'; cause: SourceWaitCause; reason: string }
  | { type: 'source-waited' }
  /** Something in the set-up of the client, the server or the store is ignored or unsafe. */
  | { type: 'setup-warning'; message: string }
  /** It has `database` unless that is the feed's own. */
  | { type: 'collection-missing'; database?: string; collection: string; nearNames: readonly string[] }
  /** A database that is named does not exist yet, or a pattern matches none yet. */
  | { type: 'database-missing'; database: string; nearNames: readonly string[] }
  /** The position, whose time is `time`, is less than `marginMs` from the oldest end of the oplog. */
  | { type: 'history-low'; time: Date; marginMs: number }
  /** After `history-low`: the position has moved on, or the oplog has grown. */
  | { type: 'history-sufficient' }
  /** The collection has no change stream, so its live queries poll. */
  | { type: 'polling'; database?: string; collection: string; error: TailraceError }
  /** A scan has begun, or goes on after a restart. */
  | { type: 'snapshot-started'; snapshotId: string }
  | { type: 'snapshot-progress'; snapshotId: string; progress: SnapshotProgress }
  /** No part of the scan can go on. The wait is over at the next `snapshot-progress`. */
  | { type: 'snapshot-waiting'; reason: string }
  /** One end of a two-ended scan now reads from this member. */
  | { type: 'snapshot-member'; end: 'ascending' | 'descending'; host: string }
  /** A scan has taken longer than the oplog lasts, and starts again. */
  | { type: 'snapshot-outrun'; snapshotId: string }
  | { type: 'snapshot-ended'; snapshotId: string }
  /** The partition has begun a backfill, or goes on with it after a restart. */
  | { type: 'backfill-started'; backfill: string }
  | { type: 'backfill-progress'; backfill: string; progress: SnapshotProgress }
  /** It can read no page now. The wait is over at the next `backfill-progress`. */
  | { type: 'backfill-waiting'; backfill: string; reason: string }
  /** With `'done'`, the partition has handled all its rows. */
  | { type: 'backfill-ended'; backfill: string; outcome: 'done' | 'cancelled' | 'failed'; error?: TailraceError }
  | { type: 'gap'; reason: GapReason; database?: string; collection?: string; rebuilds: boolean }
  /** A handler, a hook or a `schema` has failed and will be called again. */
  | {
      type: 'retrying';
      attempt: number;
      delayMs: number;
      error: unknown;
      change?: ChangeRef;
      transient?: boolean;
      schema?: true;
    }
  /** A call that was being retried has succeeded. */
  | { type: 'recovered'; attempts: number; change?: ChangeRef }
  /** A batch keeps failing, and is tried in halves. `change` is its first. */
  | { type: 'batch-split'; size: number; error: unknown; change: ChangeRef }
  /** With `batch.wholeTransactions`: this change came so long after the rest of its transaction that those had gone ahead. */
  | { type: 'transaction-split'; change: ChangeRef }
  /** A change is stored as a dead letter. Without an `error`, it only waits behind another of its key. */
  | { type: 'dead-lettered'; error?: TailraceError; change: ChangeRef }
  /** A dead letter has been delivered or discarded, or has failed again. */
  | {
      type: 'dead-letter-settled';
      letter: string;
      outcome: 'handled' | 'discarded' | 'failed';
      error?: unknown;
      change?: ChangeRef;
    }
  /** A transaction of an earlier owner may still be open, and this one is ending it or waiting for it. */
  | { type: 'transaction-waiting' }
  | { type: 'transaction-waited' }
  | { type: 'skipped'; error: TailraceError; change: ChangeRef }
  /** The deadline for stopping has passed with a call in flight. Its changes will be delivered again. */
  | { type: 'abandoned'; change?: ChangeRef }
  /** This process now works on the partition, in that generation. */
  | { type: 'claimed'; generation: number; fence: number }
  /** The partitions that this process owns, of those that it shares with others. With none it is a standby. */
  | { type: 'assigned'; generation: number; partitions: number; owns: readonly number[] }
  /** The option `partitions` is not followed, because another number is stored. */
  | { type: 'partitions-differ'; asked: number; stored: number }
  /** No heartbeat has been stored for almost a whole `ttl`, so no call is begun. */
  | { type: 'lease-lapsed' }
  | { type: 'lease-renewed' }
  /** The others took this process for dead. It has lost its partitions, and joins again. */
  | { type: 'expelled' }
  | { type: 'checkpoint-saved'; position: Position }
  /** The last position could not be stored in time. The changes since the stored one will be delivered again. */
  | { type: 'checkpoint-unsaved'; error: unknown }
  | { type: 'store-retrying'; attempt: number; delayMs: number; error: unknown }
  | { type: 'store-recovered' }
  /** This call and others, `calls` in all, wait for a slow store. It is `repeated` if another has just reported that. */
  | { type: 'store-waiting'; calls: number; repeated: boolean }
  | { type: 'store-waited' }
  /** The store no longer had this subscription's records, and they have been stored again from memory. */
  | { type: 'store-lost'; error: TailraceError }
  /** After such a loss, the partition's last owner is given time to store its position again. */
  | { type: 'owner-waiting' }
  | { type: 'owner-waited' }
  /** The partition has been taken over `count` times, at least three, since its position last moved. */
  | ({ type: 'takeovers' } & Takeovers)
  | { type: 'takeovers-ended' }
  /** This process has had no answer from the source for a whole lease. It leaves its partitions to one that has. */
  | { type: 'source-unreachable'; error: unknown }
  | { type: 'source-reachable' }
  /** A partition has waited unusually long for `cause`. */
  | { type: 'long-wait'; cause: WaitCause; since: Date; change?: ChangeRef };

/** What a partition can be waiting for. The union may grow. */
export type WaitCause =
  | 'handler'
  | 'retry'
  | 'hook'
  | 'ack'
  | 'window'
  | 'subscriber'
  | 'store'
  | 'timed-out'
  | 'schema'
  | 'retry-when';

export interface Takeovers {
  readonly count: number;
  /** The change that seems to end each owner's process comes after this position, whose time is `time`. */
  readonly position: Position;
  readonly time: Date;
}

/**
 * `majority`: acknowledged writes have not reached a majority of the members. `skipping`: the cursor is reading past
 * changes that were handled before. The union may grow.
 */
export type SourceWaitCause = 'majority' | 'skipping';

export interface SnapshotProgress {
  /** Documents that the scan has passed, whether they matched or not. */
  readonly rows: number;
  /** An estimate, never below `rows`. */
  readonly total: number;
  /** Rows a second, since this run began. */
  readonly rate: number;
}

export type Notify = (notice: NoticeBody & { partition?: number }) => void;

/** A notice as users get it, with the id of its subscription. */
export type Notice = NoticeBody & { id: string; partition?: number };
