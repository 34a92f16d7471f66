import type { TailraceError } from '../errors/tailrace-error.js';
import type { ChangeRef } from './change.js';
import type { SnapshotProgress, Takeovers, WaitCause } from './notice.js';
import type { Position } from './position.js';

export type State =
  | 'starting'
  | 'standby'
  | 'catching-up'
  | 'live'
  | 'retrying'
  | 'reconnecting'
  | 'paused'
  | 'stopped'
  | 'failed';

export interface Status {
  readonly id: string;
  readonly state: State;
  /** Why changes are not flowing, or why positions are not being stored. */
  readonly reason: string | undefined;
  readonly error: TailraceError | undefined;
  readonly partitions: readonly PartitionStatus[];
  /** Present while a partition, in this process or another, keeps being taken over with no progress. */
  readonly takeovers?: readonly (Takeovers & { readonly partition: number })[];
}

export interface PartitionStatus {
  readonly index: number;
  /** Everything up to here is handled. The stored position may be a little behind. */
  readonly position: Position;
  /** The time from the commit of the current change to its handling. Zero while the partition is idle. */
  readonly lagMs: number;
  readonly inFlight: number;
  /** How many changes it has handled since `subscribe` was called in this process. */
  readonly handled: number;
  readonly waitingOn: WaitingOn | undefined;
  readonly snapshotProgress: SnapshotProgress | undefined;
  /** Present while the partition works on a backfill. */
  readonly backfill?: SnapshotProgress & { readonly id: string };
  /** Present while the partition reads changes. */
  readonly cursor?: CursorStatus;
}

/** The cursor that a partition reads from. */
export interface CursorStatus {
  /**
   * Equal for the partitions that share the cursor, within one process. It is `undefined` for a partition that has left
   * its cursor, and needs none until its handler goes on.
   */
  readonly id: number | undefined;
  /**
   * `head`: the cursor that is furthest ahead. `catch-up`: one for partitions that are behind, until they rejoin the
   * head. `own`: one that is not shared, because of the partition's filter or options.
   */
  readonly role: 'head' | 'catch-up' | 'own';
  /** How many partitions read from it, of all subscriptions and live queries. */
  readonly members: number;
}

export interface WaitingOn {
  readonly cause: WaitCause;
  readonly since: Date;
  readonly change: ChangeRef | undefined;
}
