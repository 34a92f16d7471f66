export interface Backoff {
  readonly min: number;
  readonly max: number;
}

/** A longer timer fires at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** That of `serveEvents`. The limit that follows from it is also longer than the 20 s that opening a query may take. */
const DEFAULT_KEEP_ALIVE_MS = 15_000;
const LONGEST_RETRY_AFTER_MS = 300_000;

/** One keep-alive comment may be missed, and the next may be a second late. */
export function silenceLimit(keepAlive = DEFAULT_KEEP_ALIVE_MS): number {
  return Math.min(2 * keepAlive + 1000, LONGEST_TIMER_MS);
}

/** `random` is from 0 to 1. It spreads out the clients that a server has lost all at once. */
export function retryDelay({ min, max }: Backoff, earlierFailures: number, random: number): number {
  return Math.min(min * 2 ** earlierFailures, max) * (1 - random / 2);
}

/** Reads a `Retry-After` in seconds. Its other form, a date, is ignored, since the browser's clock may be wrong. */
export function retryAfterOf(header: string | null): number {
  return /^\d+$/.test(header ?? '') ? Math.min(Number(header) * 1000, LONGEST_RETRY_AFTER_MS) : 0;
}
