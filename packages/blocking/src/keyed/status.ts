import type { WaitCause } from '@tailrace/core';
import type { WaitStatus } from '../waits.js';
import type { Unfinished } from './window.js';

/** The part of the scheduler's state that decides what the status reports. */
export interface SchedulerState {
  readonly oldestChange: Unfinished | undefined;
  readonly isWindowFull: boolean;
  /** The oldest wait for a schema, a hook or dead letters. */
  readonly oldestOtherWait: WaitStatus | undefined;
  /** The oldest wait for a live change's call that has timed out, and will not be retried as it is. */
  readonly oldestLateCall: WaitStatus | undefined;
  readonly inFlight: number;
  readonly isSlotAvailable: boolean;
  /** The keys whose next call waits for one that has timed out. */
  readonly blockedKeys: ReadonlySet<string>;
}

/**
 * The one wait that the status reports, which is the longest, or `undefined` if the partition is idle. There are two
 * exceptions. A change that is only queued gives way to any other wait, since that may be what holds it up. A late call
 * whose change is finished holds no position back, so it is reported only if nothing else is.
 */
export function waitToReport(state: SchedulerState): WaitStatus | undefined {
  const { oldestChange: oldest, oldestOtherWait: other } = state;
  if (!oldest) return other ?? state.oldestLateCall;
  if (other && (oldest.cause === undefined || other.since < oldest.since)) return other;
  return { cause: causeOf(oldest, state), change: oldest.change, since: oldest.since };
}

/** Late calls block their own keys. Once they leave no slot available, they block every key. */
function causeOf({ key, cause = 'handler' }: Unfinished, state: SchedulerState): WaitCause {
  const { isWindowFull, inFlight, isSlotAvailable, blockedKeys } = state;
  if (isWindowFull) return 'window';
  if (blockedKeys.size === 0) return cause;
  const isStarved = cause === 'handler' && inFlight === 0 && !isSlotAvailable;
  return isStarved || blockedKeys.has(key) ? 'timed-out' : cause;
}
