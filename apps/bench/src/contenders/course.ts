import type { Start } from '@tailrace/starter';
import type { Row } from '../orders.js';

/** What a contender is to read. */
export interface Course {
  readonly url: string;
  readonly count: number;
  /** Where Tailrace begins. */
  readonly start: Start;
  /** Where the others begin. */
  readonly token?: { _data: string };
  /** What comes with an update, for the bare loop. Tailrace finds that out by itself. */
  readonly images?: 'latest' | 'exact';
  readonly redisUrl?: string;
  readonly readFrom?: 'primary' | 'secondaries';
  readonly concurrency?: number;
  /** For a handler that waits: how long, and in which of its calls. */
  readonly wait?: { readonly ms: number; readonly every: number };
}

/** Connects, and returns the part that is timed. That part calls `see` for each document, until the process ends. */
export type Contender = (course: Course, see: (row: Row) => void) => Promise<() => Promise<unknown>>;
