import { backoffDelay, sleep, type FeedRequest } from '@tailrace/core';
import { isSilence, type Watchdog } from '../watchdog/watchdog.js';
import { troubleOf } from './failure.js';

const BACKOFF = { min: 50, max: 5000 };

/** An attempt that has waited for a primary has backed off already, and the next should be there when one is elected. */
export function delayAfter(attempt: number, beganAt: number): number {
  return Math.max(
    BACKOFF.min,
    Math.round(backoffDelay(attempt, BACKOFF, Math.random()) - (performance.now() - beganAt)),
  );
}

/** Repeats a read through elections, network trouble and silence, until the request's signal is aborted. */
export async function patiently<T>(
  watchdog: Watchdog,
  { signal, notify }: Pick<FeedRequest, 'signal' | 'notify'>,
  read: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  for (let attempt = 1, silences = 0; ; attempt++) {
    signal.throwIfAborted();
    const beganAt = performance.now();
    let isRead = false;
    try {
      if (silences > 0) await watchdog.findLiveSocket(signal);
      isRead = true;
      return await watchdog.ask(signal, read, silences);
    } catch (error) {
      signal.throwIfAborted();
      if (troubleOf(error) !== 'transient') throw error;
      if (isRead && isSilence(error)) silences++;
      const delayMs = delayAfter(attempt, beganAt);
      notify({ type: 'source-retrying', attempt, delayMs, error });
      await sleep(delayMs, signal);
    }
  }
}
