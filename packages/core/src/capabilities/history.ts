import type { FeedRequest } from '../contracts/feed.js';
import { ADD_A_SOURCE, defineCapability } from './capability.js';

/** How much history a source keeps. */
export interface HistoryWindow {
  readonly oldest: Date;
  readonly newest: Date;
  /** How long it takes, at the rate so far, until `oldest` is overwritten. Zero once the history is full. */
  readonly spareMs: number;
}

export interface History {
  /** Whether a stream can still begin at that time. */
  reaches(request: Pick<FeedRequest, 'source' | 'signal'>, time: Date): Promise<boolean>;
  /**
   * Returns `undefined` if this user or this client may not read the window, or if the source has no single history, as
   * a sharded cluster has none. It then calls `onUnknown` with the reason and what to do about it.
   */
  window(
    request: Pick<FeedRequest, 'signal'> & { onUnknown?: (reason: string) => void },
  ): Promise<HistoryWindow | undefined>;
}

export const History = defineCapability<History>('tailrace.history', ADD_A_SOURCE);

/** How much longer a position at `time` can stand still before the history no longer reaches it. */
export function timeLeftMs({ oldest, spareMs }: HistoryWindow, time: Date): number {
  return Math.max(0, time.getTime() - oldest.getTime() + spareMs);
}
