// The state of one subscription in one process: what the user wants, whether a run is under way, and what the layers
// have reported of the subscription as a whole. Each partition has a state of its own, in partition-state.ts.
//
//   preparing ──prepared──▶ no run ──run-started──▶ running ──run-draining──▶ draining
//                            ▲  │                      └──────────run-ended──────┤
//                            └──│────────────────────────────────────────────────┘
//                               └──stop, or a run that failed or ended by itself──▶ closed
//
// Pause, resume, stop and a reset only change what is wanted. `nextStep` alone says what to do about it, and it starts a
// run only when none is left. So an id never has two runs at once.

import type { Layout } from '../capabilities/checkpoints.js';
import type { NoticeBody, Takeovers } from '../contracts/notice.js';
import type { TailraceError } from '../errors/tailrace-error.js';
import { nextPartitionState, STANDBY, type PartitionEvent, type PartitionState } from './partition-state.js';
import { describeHistoryLow, describeMissing, describeStoreProblem, describeUnreachable } from './reasons.js';

export interface SubscriptionState {
  readonly isPrepared: boolean;
  /** `false` while delivery waits for `start()`. */
  readonly isStarted: boolean;
  /** By `pause()` in this process. */
  readonly isPaused: boolean;
  /** By `admin(id).pause()` in any process. */
  readonly isPausedInStore: boolean;
  /** A later `subscribe` has stored another definition. */
  readonly isSuperseded: boolean;
  readonly isStopping: boolean;
  readonly isClosed: boolean;
  /** The resets and the like that are under way. Each needs the run to have ended. */
  readonly interruptions: number;
  readonly run: 'none' | 'running' | 'draining';
  /** The error that has ended the last run. */
  readonly error?: TailraceError;
  /** The newest that this process has heard of. With nothing stored, the generation is always zero. */
  readonly layout: Layout;
  /** The partitions that this process owns. It is unset unless `competing` has assigned them. */
  readonly owns?: readonly number[];
  readonly partitions: Readonly<Record<number, PartitionState>>;
  readonly problems: Problems;
}

/** The reasons, apart from any one partition's, why changes may not be flowing. */
export interface Problems {
  readonly store?: string;
  readonly missingCollection?: string;
  /** The position is close to the oldest end of the oplog. */
  readonly history?: string;
  readonly hasLeaseLapsed?: boolean;
  /** Why this process cannot reach the source. A standby has no cursor that would show it. */
  readonly unreachable?: string;
  /** By partition, whichever process owns it. */
  readonly takeovers?: Readonly<Record<number, Takeovers | undefined>>;
}

export type SubscriptionEvent =
  | (NoticeBody & { readonly partition?: number })
  | { readonly type: 'acquired' | 'revoked' | 'released'; readonly partition: number }
  | { readonly type: 'prepared' | 'start' | 'pause' | 'resume' | 'stop' | 'closed' }
  | { readonly type: 'interruption-began' | 'interruption-ended' }
  | { readonly type: 'run-started' | 'run-draining' }
  /** `startsOver`: a layer has ended the run in order to begin a new generation. */
  | { readonly type: 'run-ended'; readonly error: TailraceError | undefined; readonly startsOver: boolean }
  | { readonly type: 'layout-read'; readonly layout: Layout };

export function initialState(isStarted: boolean): SubscriptionState {
  const flags = { isPrepared: false, isStarted, isPaused: false, isStopping: false, isClosed: false };
  const layout = { generation: 0, partitions: 1 };
  return {
    ...flags,
    isPausedInStore: false,
    isSuperseded: false,
    interruptions: 0,
    run: 'none',
    layout,
    partitions: {},
    problems: {},
  };
}

export function nextStep(state: SubscriptionState): 'start-run' | 'drain-run' | 'close' | 'wait' {
  const { isPrepared, isStarted, isStopping, isClosed, interruptions, run, error } = state;
  if (isClosed) return 'wait';
  const wantsRun = isPrepared && isStarted && !isSuspended(state) && !isStopping && interruptions === 0;
  if (run !== 'none') return wantsRun ? 'wait' : 'drain-run';
  if (wantsRun) return 'start-run';
  return error || (isStopping && interruptions === 0) ? 'close' : 'wait';
}

/** Whether it may have no run for now, though it has not stopped. */
export function isSuspended({ isPaused, isPausedInStore, isSuperseded }: SubscriptionState): boolean {
  return isPaused || isPausedInStore || isSuperseded;
}

export function partitionIn(state: SubscriptionState, index: number): PartitionState {
  const known = state.partitions[index];
  if (known) return known;
  // A partition that nothing has been reported of has seen only what happened to the whole subscription.
  if (state.isClosed) return nextPartitionState(STANDBY, { type: 'closed', hasFailed: state.error !== undefined });
  return isSuspended(state) ? nextPartitionState(STANDBY, { type: 'pause' }) : STANDBY;
}

export function nextSubscriptionState(state: SubscriptionState, event: SubscriptionEvent): SubscriptionState {
  switch (event.type) {
    case 'prepared':
      return { ...state, isPrepared: true };
    case 'start':
      return { ...state, isStarted: true };
    case 'pause':
    case 'resume':
      return withSuspension(state, { isPaused: event.type === 'pause' });
    case 'paused':
    case 'resumed':
      return event.stored ? withSuspension(state, { isPausedInStore: event.type === 'paused' }) : state;
    case 'superseded':
    case 'reinstated':
      return withSuspension(state, { isSuperseded: event.type === 'superseded' });
    case 'stop':
      return { ...state, isStopping: true };
    case 'closed': {
      const closed = { ...state, isStopping: true, isClosed: true, problems: {} };
      return inEveryPartition(closed, { type: 'closed', hasFailed: state.error !== undefined });
    }
    case 'interruption-began':
      return { ...state, interruptions: state.interruptions + 1 };
    case 'interruption-ended':
      return { ...state, interruptions: state.interruptions - 1 };
    case 'run-started':
      return inEveryPartition(
        { ...state, run: 'running', problems: lastingOf(state.problems) },
        { type: 'run-started' },
      );
    case 'run-draining':
      return { ...state, run: 'draining' };
    case 'run-ended': {
      const isOver = event.error !== undefined || (state.run === 'running' && !event.startsOver);
      return { ...state, run: 'none', error: event.error, isStopping: state.isStopping || isOver };
    }
    case 'layout-read':
      return withLayout(state, event.layout);
    case 'acquired':
    case 'revoked':
      return inPartition(state, event.partition, { type: event.type });
    case 'released':
      return inPartition(state, event.partition, { type: 'released', isPaused: isSuspended(state) });
    default:
      return afterNotice(state, event);
  }
}

function withSuspension(state: SubscriptionState, flag: Partial<SubscriptionState>): SubscriptionState {
  const next = { ...state, ...flag, problems: lastingOf(state.problems) };
  if (isSuspended(next)) return inEveryPartition(next, { type: 'pause' });
  return inEveryPartition({ ...next, owns: undefined }, { type: 'resume' });
}

/** The problems that do not end with a run. */
function lastingOf({ missingCollection, history, takeovers }: Problems): Problems {
  return { missingCollection, history, takeovers };
}

function afterNotice(state: SubscriptionState, notice: NoticeBody & { partition?: number }): SubscriptionState {
  const problems = nextProblems(state.problems, notice);
  const next = inPartition(problems === state.problems ? state : { ...state, problems }, notice.partition ?? 0, notice);
  switch (notice.type) {
    case 'assigned':
      return withLayout({ ...next, owns: notice.owns }, notice);
    case 'expelled':
      return { ...next, owns: [] };
    case 'claimed':
      // A feed without `competing` has a single partition, and reports no assignment.
      return notice.partition === undefined ? withLayout(next, { ...notice, partitions: 1 }) : next;
    default:
      return next;
  }
}

function nextProblems(problems: Problems, notice: NoticeBody & { partition?: number }): Problems {
  switch (notice.type) {
    case 'lease-lapsed':
    case 'lease-renewed':
      return { ...problems, hasLeaseLapsed: notice.type === 'lease-lapsed' };
    case 'expelled':
      return { ...problems, hasLeaseLapsed: false, store: undefined };
    case 'store-retrying':
    case 'store-waiting':
      return { ...problems, store: describeStoreProblem(notice) };
    case 'store-recovered':
    case 'store-waited':
    // A call that was being retried may have ended with its partition, and then never reports that it has recovered.
    case 'checkpoint-saved':
      return problems.store === undefined ? problems : { ...problems, store: undefined };
    case 'source-unreachable':
      return { ...problems, unreachable: describeUnreachable(notice) };
    case 'source-reachable':
      return { ...problems, unreachable: undefined };
    case 'history-low':
      return { ...problems, history: `The position ${describeHistoryLow(notice)}` };
    case 'history-sufficient':
      return { ...problems, history: undefined };
    case 'takeovers': {
      const { partition = 0, count, position, time } = notice;
      return { ...problems, takeovers: { ...problems.takeovers, [partition]: { count, position, time } } };
    }
    case 'takeovers-ended':
      return { ...problems, takeovers: { ...problems.takeovers, [notice.partition ?? 0]: undefined } };
    case 'collection-missing':
    case 'database-missing':
      return { ...problems, missingCollection: describeMissing(notice) };
    default: {
      // A notice about a change shows that the collection exists by now.
      const exists = problems.missingCollection !== undefined && 'change' in notice && notice.change !== undefined;
      return exists ? { ...problems, missingCollection: undefined } : problems;
    }
  }
}

function withLayout(state: SubscriptionState, { generation, partitions }: Layout): SubscriptionState {
  return generation > state.layout.generation ? { ...state, layout: { generation, partitions } } : state;
}

function inPartition(state: SubscriptionState, index: number, event: PartitionEvent): SubscriptionState {
  const last = partitionIn(state, index);
  const next = nextPartitionState(last, event);
  return next === last ? state : { ...state, partitions: { ...state.partitions, [index]: next } };
}

function inEveryPartition(state: SubscriptionState, event: PartitionEvent): SubscriptionState {
  const next = Object.entries(state.partitions).map(([index, each]) => [index, nextPartitionState(each, event)]);
  return { ...state, partitions: Object.fromEntries(next) };
}
