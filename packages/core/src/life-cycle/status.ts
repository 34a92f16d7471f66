import { refOf, type ChangeRef } from '../contracts/change.js';
import type { SnapshotProgress, Takeovers } from '../contracts/notice.js';
import type { Position } from '../contracts/position.js';
import type { WaitCause, Work } from '../delivery/work.js';
import { describeChange } from '../errors/describe.js';
import type { TailraceError } from '../errors/tailrace-error.js';
import type { Condition, PartitionCondition } from './condition.js';
import { describeTakeovers, describeWait } from './reasons.js';

const LONG_WAIT_MS = 10_000;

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
  /** How long after it was made the change in hand is being handled. Zero when idle. */
  readonly lagMs: number;
  readonly inFlight: number;
  /** Changes handled by this handle. */
  readonly handled: number;
  readonly waitingOn: WaitingOn | undefined;
  readonly snapshotProgress: SnapshotProgress | undefined;
}

export interface WaitingOn {
  readonly cause: WaitCause;
  readonly since: Date;
  readonly change: ChangeRef | undefined;
}

export interface StatusInput {
  readonly id: string;
  readonly condition: Condition;
  /** Delivery waits for `start()`. */
  readonly held: boolean;
  readonly partitions: readonly { index: number; position: Position; time: Date; work: Work }[];
  readonly now: number;
}

export function statusOf({ id, condition, held, partitions, now }: StatusInput): Status {
  const [state, reason] = stateOf(condition, held, partitions, now);
  const takeovers = takeoversIn(condition);
  return {
    id,
    state,
    reason,
    error: condition.error,
    ...(takeovers.length > 0 && { takeovers }),
    partitions: partitions.map(({ index, position, time, work }) => ({
      index,
      position,
      lagMs: Math.max(0, lagOf(work, state === 'live' ? undefined : time, now)),
      inFlight: work.inFlight,
      handled: work.handled,
      snapshotProgress: condition.partitions[index]?.scan?.progress,
      waitingOn: work.cause && {
        cause: work.cause,
        since: new Date(work.since),
        change: work.change && refOf(work.change),
      },
    })),
  };
}

export function isLongWait({ cause, since }: Work, now: number): boolean {
  return cause !== undefined && now - since >= LONG_WAIT_MS;
}

function takeoversIn({ takeovers = {} }: Condition): NonNullable<Status['takeovers']> {
  return Object.entries(takeovers).flatMap(([index, one]) => (one ? { ...one, partition: Number(index) } : []));
}

function stateOf(
  condition: Condition,
  held: boolean,
  partitions: StatusInput['partitions'],
  now: number,
): [State, string?] {
  const { phase, error, store, missing, lapsed, owns, unreachable } = condition;
  if (phase === 'failed') return ['failed', error?.message];
  if (phase === 'stopped') return ['stopped'];
  if (phase === 'paused') return ['paused', 'Waiting for resume()'];
  if (held) return ['starting', 'Waiting for start()'];
  const [stuck] = takeoversIn(condition);
  if (stuck) return ['retrying', describeTakeovers(stuck)];
  const blocked = Object.values(condition.partitions).find((one) => one.blocked)?.blocked;
  if (blocked) return ['starting', store ?? blocked];
  if (owns?.length === 0 && unreachable) return ['reconnecting', unreachable];
  if (owns?.length === 0) return ['standby', store ?? 'Other processes have the partitions, or have not yet expired'];
  if (lapsed) return ['reconnecting', `The lease has lapsed, so no call is begun. ${store ?? 'The store is slow'}`];

  const each = partitions.map(({ index }) => condition.partitions[index] ?? {});
  const first = (reason: (one: PartitionCondition) => string | undefined) => each.map(reason).find(Boolean);
  const [handler, source] = [first((one) => Object.values(one.retries ?? {})[0]), first((one) => one.source)];
  const waitingFor = (cause: WaitCause) => partitions.find(({ work }) => work.cause === cause)?.work;
  const nameOf = ({ change }: Work) => (change ? describeChange(change) : 'a hook');
  const full = waitingFor('window');
  const window =
    full &&
    `The window is full of changes that are not acknowledged, by their number or their bytes. It waits for ${nameOf(full)}`;
  if (handler) return ['retrying', window ? `${window}. ${handler}` : handler];
  if (source) return ['reconnecting', source];
  const sourceWait = each.find((one) => one.sourceWait)?.sourceWait;
  if (sourceWait) return [sourceWait.cause === 'skipping' ? 'catching-up' : 'reconnecting', sourceWait.reason];

  const open = each.length > 0 && each.every((one) => one.open);
  const flowing = !open ? 'starting' : each.some(({ scan }) => scan) ? 'catching-up' : 'live';
  if (waitingFor('subscriber')) return [flowing, 'Nothing subscribes to changes$'];
  if (!open) {
    const overlapping = partitions.some(({ work }, at) => work.cause === 'handler' && !each[at]!.open);
    return [
      flowing,
      store ?? (overlapping ? 'Waiting for a call of the last run, or for dead letters' : 'Opening the stream'),
    ];
  }
  if (window) return [flowing, window];
  const late = waitingFor('timed-out');
  if (late) return [flowing, `A call has timed out and is still running, so ${nameOf(late)} waits`];
  const slow = partitions.find(({ work }) => isLongWait(work, now))?.work;
  if (slow)
    return [flowing, describeWait({ cause: slow.cause!, since: new Date(slow.since), change: slow.change }, now)];
  const idle = partitions.every(({ work }) => work.handled === 0);
  return [flowing, first(({ scan }) => scan?.waiting) ?? store ?? (idle ? missing : undefined)];
}

/** `stalledAt` is the time of the position, when nothing is being read. */
function lagOf({ cause, change, inFlight, since }: Work, stalledAt: Date | undefined, now: number): number {
  if (change && (inFlight > 0 || cause === 'schema')) return now - change.time.getTime();
  if (stalledAt) return now - stalledAt.getTime();
  return change ? since - change.time.getTime() : 0;
}
