import type { Context } from '@tailrace/core';
import { backoffDelay, sleep, waitAtMost } from '@tailrace/core/internal';
import { isSilence, type Watchdog } from '../watchdog/watchdog.js';
import { failureKindOf, refusalOf } from './failure.js';

const BACKOFF = { min: 50, max: 5000 };
const CLEAN_UP_MS = 1000;
/** How long `unlessNeverReady` waits for a server that has only just started. */
const READY_MS = 5000;

/**
 * The backoff before the next attempt. The time that the failed attempt took counts towards it, so that an attempt is
 * already waiting when a new primary is elected.
 */
export function retryDelayMs(attempt: number, beganAt: number): number {
  return Math.max(
    BACKOFF.min,
    Math.round(backoffDelay(attempt, BACKOFF, Math.random()) - (performance.now() - beganAt)),
  );
}

/** Retries a read through elections, network errors and silence, until the signal is aborted. */
export async function readWithRetry<T>(
  watchdog: Watchdog,
  { signal, notify }: Context,
  read: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  for (let attempt = 1, silences = 0; ; attempt++) {
    signal.throwIfAborted();
    const beganAt = performance.now();
    let reading: Promise<T> | undefined;
    try {
      if (silences > 0) await watchdog.findLiveSocket(signal);
      return await watchdog.ask(signal, (asking) => (reading = read(asking)), silences);
    } catch (error) {
      // Let an aborted read close its cursor first, since the caller's next step may be to close the client.
      if (signal.aborted && reading) await waitAtMost(CLEAN_UP_MS, reading);
      signal.throwIfAborted();
      if (failureKindOf(error) !== 'transient') throw error;
      if (reading && isSilence(error)) silences++;
      const delayMs = retryDelayMs(attempt, beganAt);
      notify({ type: 'source-retrying', attempt, delayMs, error });
      await sleep(delayMs, signal);
    }
  }
}

/** Like `readWithRetry`, but an error that is not transient is thrown as what `toError` makes of it. */
export async function readOrFail<T>(
  watchdog: Watchdog,
  context: Context,
  read: (signal: AbortSignal) => Promise<T>,
  toError: (cause: unknown) => Error,
): Promise<T> {
  try {
    return await readWithRetry(watchdog, context, read);
  } catch (error) {
    context.signal.throwIfAborted();
    throw toError(error);
  }
}

/**
 * Wraps a read that a user is waiting for. Once the server has not been ready for `READY_MS`, the read fails with the
 * reason instead of a transient error.
 */
export function unlessNeverReady<A extends unknown[], T>(read: (...args: A) => Promise<T>): typeof read {
  let giveUpAt = Infinity;
  return (...args) =>
    read(...args).catch((error: unknown) => {
      const refusal = refusalOf(error);
      if (refusal) giveUpAt = Math.min(giveUpAt, performance.now() + READY_MS);
      throw refusal && performance.now() >= giveUpAt ? refusal : error;
    });
}
