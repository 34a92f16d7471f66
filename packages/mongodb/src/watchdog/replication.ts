import { compareTimes, type Time } from '../position/token.js';

/** Replication counts as late when a write takes longer than this to reach a majority. */
const LATE_MS = 3000;

export interface Replication {
  readonly isLate: boolean;
  /** A write that had not reached a majority when a poll saw it. */
  readonly pending?: { readonly time: Time; readonly seenAt: number };
}

/** What the primary said to a `hello` that was sent at `askedAt`, and answered at `answeredAt`. */
interface ReplicationSample {
  readonly lastWrite: Time;
  readonly commitPoint: Time;
  readonly askedAt: number;
  readonly answeredAt: number;
}

/** Once late, replication stays late until a write is committed in time, so that a steady lag does not flap. */
export function nextReplication({ isLate, pending }: Replication, sample: ReplicationSample): Replication {
  const { lastWrite, commitPoint, askedAt, answeredAt } = sample;
  if (compareTimes(commitPoint, lastWrite) >= 0) return { isLate: false };
  const isOverdue = pending !== undefined && askedAt - pending.seenAt >= LATE_MS;
  if (pending && compareTimes(commitPoint, pending.time) < 0) return { isLate: isLate || isOverdue, pending };
  return { isLate: isLate && isOverdue, pending: { time: lastWrite, seenAt: answeredAt } };
}
