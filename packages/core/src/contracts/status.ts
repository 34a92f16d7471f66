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
}

export interface WaitingOn {
  readonly cause: WaitCause;
  readonly since: Date;
  readonly change: ChangeRef | undefined;
}
