// Decides which of the kept messages a recovering group has still to handle, and whether any may be gone.
//
// A group's position says up to which commit it has handled everything. A stored message does not say when it was committed,
// only when it was inserted, which was somewhat earlier. Where that leaves a doubt, the group gets the message again.

import type { Moment } from '@tailrace/core';
import { momentOfTime } from '@tailrace/mongodb';
import type { StoredMessage } from '../format/message.js';
import { INSERT_MS } from '../storage/insert.js';

/** By default the server ends a transaction after 60 s, and it looks for such transactions every 30 s. */
const LONGEST_TRANSACTION_MS = 5 * 60_000;
const LONGEST_INSERT_MS = 2 * INSERT_MS;

/** How far each partition had come when the group lost its history. `null` stands for no message at all. */
export type HandledUntil = readonly (Date | null)[];

type Timing = Pick<StoredMessage, 'insertedAt' | 'inSession'>;

export function wasHandled({ insertedAt, inSession }: Timing, handledUntil: Date | null | undefined): boolean {
  if (!insertedAt || !handledUntil) return false;
  const latestCommitMs = (insertedAt.t + 1) * 1000 + (inSession ? LONGEST_TRANSACTION_MS : LONGEST_INSERT_MS);
  return latestCommitMs <= handledUntil.getTime();
}

/** Whether it was published after the snapshot began. The stream brings it then, in its right place. */
export function comesInStream({ insertedAt }: Timing, snapshot: Moment): boolean {
  return insertedAt !== undefined && momentOfTime(insertedAt) >= snapshot;
}

/** A partition that is in a snapshot has handled nothing for sure beyond what `earlier` says. */
export function handledUntilOf(
  partitions: readonly { readonly time: Date; readonly isInSnapshot: boolean }[],
  earlier: HandledUntil | undefined,
): HandledUntil {
  return partitions.map(({ time, isInSnapshot }, index) => (isInSnapshot ? (earlier?.[index] ?? null) : time));
}

/** The period whose messages the group had not handled, and the server may have deleted. */
export function expiredPeriodOf(
  handledUntil: HandledUntil,
  retentionMs: number,
  now: number,
): { from: Date; to: Date } | undefined {
  const from = Math.min(...handledUntil.map((time) => time?.getTime() ?? Infinity));
  const to = now - retentionMs;
  return from < to ? { from: new Date(from), to: new Date(to) } : undefined;
}
