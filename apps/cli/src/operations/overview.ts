import { History, isTailraceError, Positions, timeLeftMs } from '@tailrace/core';
import type { BackfillDescription, Description, ErrorCode, HistoryWindow } from '@tailrace/core';
import { mapInBatches } from '@tailrace/core/internal';
import type { Tailrace } from '@tailrace/starter';
import { cursorsOf, type CursorSummary } from './cursors.js';
import { isNearOplogEnd } from './oplog-margin.js';

const WINDOW_MS = 5000;

/** A stored subscription, with a summary of its partitions. */
export interface SubscriptionSummary extends Description {
  readonly owners: readonly string[];
  /** This and the next two fields describe the partition that is furthest behind. */
  readonly time: Date;
  readonly lagMs: number;
  readonly oplogLeftMs: number | undefined;
  readonly inSnapshot: boolean;
  readonly deadLetters: number;
  readonly backfills: readonly BackfillDescription[];
  /** Set if the subscription is paused, and its position is near the end of the oplog. */
  readonly pauseAtRisk?: true;
}

export interface UnreadableSubscription {
  readonly id: string;
  readonly error: { readonly code: ErrorCode; readonly message: string };
}

export interface Overview {
  readonly database: string;
  readonly subscriptions: readonly (SubscriptionSummary | UnreadableSubscription)[];
  readonly cursors: readonly CursorSummary[];
}

/**
 * These errors are about the whole store. Every other subscription would fail in the same way, so they end the command.
 */
export const STORE_ERRORS = new Set<ErrorCode>(['STORE_FAILED', 'UNREACHABLE', 'UNAUTHORIZED']);

/** The name of the URL's database. */
export const homeOf = (tailrace: Tailrace) => tailrace.capability(Positions)!.scope;

export async function readOverview(tailrace: Tailrace, only?: string): Promise<Overview> {
  const [ids, window] = await Promise.all([only === undefined ? tailrace.storedIds() : [only], readWindow(tailrace)]);
  const found = await mapInBatches(ids, async (id): Promise<(SubscriptionSummary | UnreadableSubscription)[]> => {
    try {
      return [await readSubscription(tailrace, id, window)];
    } catch (error) {
      if (!isTailraceError(error) || STORE_ERRORS.has(error.code)) throw error;
      if (error.code !== 'UNKNOWN_ID') return [{ id, error: { code: error.code, message: error.message } }];
      if (only !== undefined) throw error;
      // It has been forgotten since it was listed.
      return [];
    }
  });
  const subscriptions = found.flat();
  const cursors = cursorsOf(subscriptions.filter((each) => 'partitions' in each));
  return { database: homeOf(tailrace), subscriptions, cursors };
}

export async function readSubscription(
  tailrace: Tailrace,
  id: string,
  window?: HistoryWindow,
): Promise<SubscriptionSummary> {
  const { partitions, ...description } = await tailrace.admin(id).describe();
  const { time, lagMs } = partitions.reduce((a, b) => (b.time < a.time ? b : a));
  const positions = tailrace.capability(Positions)!;
  const oplogLeftMs = window && (time < window.oldest ? 0 : timeLeftMs(window, time));
  return {
    ...description,
    owners: [...new Set(partitions.flatMap(({ owner }) => owner ?? []))],
    time,
    lagMs,
    oplogLeftMs,
    ...(description.pausedAt && isNearOplogEnd(lagMs, oplogLeftMs) && { pauseAtRisk: true }),
    inSnapshot: partitions.some(({ position }) => positions.inSnapshot?.(position)),
    deadLetters: partitions.reduce((sum, { deadLetters }) => sum + deadLetters, 0),
    partitions,
  };
}

/** Returns `undefined` if the oplog cannot be read, since the stored state is still worth showing. */
export function readWindow(tailrace: Tailrace): Promise<HistoryWindow | undefined> {
  const signal = AbortSignal.timeout(WINDOW_MS);
  return tailrace
    .capability(History)!
    .window({ signal })
    .catch(() => undefined);
}
