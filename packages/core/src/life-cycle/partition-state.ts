// The states of one partition in one process.
//
//   standby       This process has no reader of it. Another process may own it, or a claim may be under way.
//   opening       It has a reader, and the source has not answered yet.
//   snapshot      It delivers the documents that exist, and in an interleaved snapshot also changes.
//   live          It delivers changes, and the rows of any backfill.
//   retrying      A call of the user's code or the cursor has failed. It returns to the state that it was in.
//   handing-over  Its reader takes no new work, and finishes what is in flight.
//   paused        It has no reader, and gets none until `resume()`.
//   stopped       The subscription has ended. No event leads out of this state, or out of `failed`.
//   failed        The subscription has ended with an error.
//
//   standby ──acquired──▶ opening ──▶ snapshot ──▶ live ──revoked──▶ handing-over ──released──▶ standby or paused
//                            └───────opened────────▲
//
//   opening, snapshot, live ◀──▶ retrying        these four ──revoked, pause──▶ handing-over
//   standby ◀──pause, resume──▶ paused           any state ──closed──▶ stopped or failed
//
// The layers of a feed never set a state. They report notices, `partitions.ts` reports what happens to their readers,
// and `nextPartitionState` decides what follows.

import type { NoticeBody, SnapshotProgress, SourceWaitCause } from '../contracts/notice.js';
import type { Position } from '../contracts/position.js';
import { describeReopening, describeRetry, describeScanRetry, WAITING_FOR } from './reasons.js';

export type PartitionState =
  | Activity
  | { readonly name: 'standby' | 'handing-over' | 'paused'; readonly last: Activity }
  | { readonly name: 'stopped' | 'failed' };

/**
 * What a reader is doing. The states that follow keep it as `last`, so that the status does not flicker during a
 * handover, and a paused snapshot still shows its progress.
 */
export type Activity = Reading | Retrying;

export type Reading = (
  | { readonly name: 'opening'; readonly blockedBy?: string }
  | { readonly name: 'snapshot'; readonly progress: SnapshotProgress; readonly waitsFor?: string }
  | { readonly name: 'live' }
) & {
  /** Why a cursor that is open gives no changes. */
  readonly sourceWait?: { readonly cause: SourceWaitCause; readonly reason: string };
  readonly backfill?: { readonly id: string; readonly progress: SnapshotProgress; readonly waitsFor?: string };
};

export interface Retrying {
  readonly name: 'retrying';
  readonly returnsTo: Reading;
  /** Why each call is being retried, by the position of its first change, or under `HOOK`. */
  readonly calls: Readonly<Record<Position, string>>;
  /** Why the cursor is being reopened. */
  readonly cursor: string | undefined;
}

export type PartitionEvent =
  | NoticeBody
  /** The feed has opened a reader of the partition. */
  | { readonly type: 'acquired' }
  /** That reader has been told to drain. */
  | { readonly type: 'revoked' }
  /** That reader has ended. */
  | { readonly type: 'released'; readonly isPaused: boolean }
  | { readonly type: 'pause' }
  | { readonly type: 'resume' }
  | { readonly type: 'run-started' }
  | { readonly type: 'closed'; readonly hasFailed: boolean };

/** Stands for the position in `calls` when the call is of a hook, such as `onSnapshot`, which has no change. */
const HOOK = '';
const OPENING: Reading = { name: 'opening' };
const NO_RETRIES: Pick<Retrying, 'calls' | 'cursor'> = { calls: {}, cursor: undefined };
const NO_PROGRESS: SnapshotProgress = { rows: 0, total: 0, rate: 0 };

export const STANDBY: PartitionState = { name: 'standby', last: OPENING };

export function nextPartitionState(state: PartitionState, event: PartitionEvent): PartitionState {
  if (state.name === 'stopped' || state.name === 'failed') return state;
  const last = activityOf(state);
  switch (event.type) {
    case 'acquired':
      return last;
    case 'revoked':
      return hasReader(state) ? { name: 'handing-over', last } : state;
    case 'released':
      return { name: event.isPaused ? 'paused' : 'standby', last };
    case 'pause':
      return { name: hasReader(state) ? 'handing-over' : 'paused', last };
    // Whatever the last run was retrying or waiting for ends with that run.
    case 'resume':
    case 'run-started':
      return hasReader(state) ? { name: 'handing-over', last: OPENING } : STANDBY;
    case 'closed':
      return { name: event.hasFailed ? 'failed' : 'stopped' };
    default: {
      const next = nextActivity(last, event);
      if (next === last) return state;
      return 'last' in state ? { name: state.name, last: next } : next;
    }
  }
}

/** Whether this process is reading the partition now. */
export function hasReader({ name }: PartitionState): boolean {
  return name !== 'standby' && name !== 'paused' && name !== 'stopped' && name !== 'failed';
}

/** Whether a delivery may begin. */
export function mayDeliver(state: PartitionState): boolean {
  return hasReader(state) && state.name !== 'handing-over';
}

export function activityOf(state: PartitionState): Activity {
  if ('last' in state) return state.last;
  return state.name === 'stopped' || state.name === 'failed' ? OPENING : (state as Activity);
}

export function readingOf(activity: Activity): Reading {
  return activity.name === 'retrying' ? activity.returnsTo : activity;
}

function nextActivity(activity: Activity, notice: NoticeBody): Activity {
  const reading = readingOf(activity);
  const { calls, cursor } = activity.name === 'retrying' ? activity : NO_RETRIES;
  switch (notice.type) {
    case 'claimed':
    case 'transaction-waited':
    case 'owner-waited':
      return OPENING;
    case 'transaction-waiting':
      return { name: 'opening', blockedBy: WAITING_FOR.transaction };
    case 'owner-waiting':
      return { name: 'opening', blockedBy: WAITING_FOR.owner };
    case 'snapshot-started':
      return { name: 'snapshot', progress: NO_PROGRESS };
    case 'opened': {
      // An interleaved snapshot and a backfill both go on while the stream opens.
      const { sourceWait: _, ...others } = reading;
      const { backfill } = reading;
      const next: Reading = others.name === 'snapshot' ? others : { name: 'live', ...(backfill && { backfill }) };
      return withRetries(next, calls, undefined);
    }
    case 'reopening':
      return withRetries(reading, calls, describeReopening(notice));
    case 'retrying':
      return withRetries(reading, { ...calls, [notice.change?.position ?? HOOK]: describeRetry(notice) }, cursor);
    case 'recovered':
    case 'skipped':
    case 'batch-split':
    case 'dead-lettered':
    case 'dead-letter-settled': {
      // The notice of a discarded letter has no change either, but that letter was not being retried.
      const position = notice.change?.position ?? (notice.type === 'recovered' ? HOOK : undefined);
      if (position === undefined || !Object.hasOwn(calls, position)) return activity;
      const { [position]: _, ...others } = calls;
      return withRetries(reading, others, cursor);
    }
    default: {
      const next = nextReading(reading, notice);
      return next === reading ? activity : withRetries(next, calls, cursor);
    }
  }
}

function nextReading(reading: Reading, notice: NoticeBody): Reading {
  const { sourceWait } = reading;
  switch (notice.type) {
    case 'source-waiting':
      return { ...reading, sourceWait: { cause: notice.cause, reason: notice.reason } };
    case 'source-waited':
      return { ...reading, sourceWait: undefined };
    case 'snapshot-progress':
      return reading.name === 'opening' ? reading : { name: 'snapshot', progress: notice.progress, sourceWait };
    case 'snapshot-waiting':
      return reading.name === 'snapshot' ? { ...reading, waitsFor: notice.reason } : reading;
    case 'source-retrying':
      return reading.name === 'snapshot' ? { ...reading, waitsFor: describeScanRetry(notice) } : reading;
    case 'snapshot-ended':
      return reading.name === 'snapshot' ? { name: 'live', sourceWait } : reading;
    case 'backfill-started':
      return { ...reading, backfill: { id: notice.backfill, progress: NO_PROGRESS } };
    case 'backfill-progress':
      return { ...reading, backfill: { id: notice.backfill, progress: notice.progress } };
    case 'backfill-waiting':
      return reading.backfill ? { ...reading, backfill: { ...reading.backfill, waitsFor: notice.reason } } : reading;
    case 'backfill-ended':
      return { ...reading, backfill: undefined };
    default:
      return reading;
  }
}

/** A partition is `retrying` for as long as a call or its cursor is. */
function withRetries(reading: Reading, calls: Retrying['calls'], cursor: string | undefined): Activity {
  const isRetrying = cursor !== undefined || Object.keys(calls).length > 0;
  return isRetrying ? { name: 'retrying', returnsTo: reading, calls, cursor } : reading;
}
