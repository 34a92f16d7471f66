import type { Start } from '@tailrace/starter';
import type { Row } from '../orders.js';

/** What a reader has to read. */
export interface Workload {
  readonly url: string;
  readonly count: number;
  /** Where Tailrace starts. */
  readonly start: Start;
  /** Where the other readers start. */
  readonly token?: { _data: string };
  /** Which images the other readers request for an update. Tailrace finds that out by itself. */
  readonly images?: 'latest' | 'exact';
  /** Shards write one `insertMany` side by side, so its changes come in no fixed order. */
  readonly isSharded?: boolean;
  readonly redisUrl?: string;
  readonly readFrom?: 'primary' | 'secondaries';
  readonly concurrency?: number;
  /** Makes the handler wait for `ms` in one of `every` calls. */
  readonly wait?: { readonly ms: number; readonly every: number };
}

/**
 * Connects, and returns the function that is timed. That function calls `onRow` for each document until the process
 * ends.
 */
export type Reader = (workload: Workload, onRow: (row: Row) => void) => Promise<() => Promise<unknown>>;
