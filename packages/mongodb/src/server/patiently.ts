import { backoffDelay, sleep, type FeedRequest } from '@tailrace/core';
import { troubleOf } from './failure.js';

export const REOPEN_BACKOFF = { min: 50, max: 5000 };

/** Repeats a read through elections and network trouble, until the request's signal is aborted. */
export async function patiently<T>(
  { signal, notify }: Pick<FeedRequest, 'signal' | 'notify'>,
  read: () => Promise<T>,
): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    signal.throwIfAborted();
    try {
      return await read();
    } catch (error) {
      signal.throwIfAborted();
      if (troubleOf(error) !== 'transient') throw error;
      const delayMs = backoffDelay(attempt, REOPEN_BACKOFF, Math.random());
      notify({ type: 'source-retrying', attempt, delayMs, error });
      await sleep(delayMs, signal);
    }
  }
}
