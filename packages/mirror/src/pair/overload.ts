import { classifyMongoError } from '@tailrace/core';
import { backoffDelay, fieldOf, sleep } from '@tailrace/core/internal';

const BACKOFF = { min: 50, max: 2000 };

export interface OverloadPolicy {
  /** How long one call is repeated. */
  readonly withinMs: number;
  readonly onRetry: (retry: { attempt: number; delayMs: number; error: unknown }) => void;
}

/**
 * Repeats a call while the server cannot serve it, as under overload or in an election. The driver has already waited
 * for a server that it cannot find, for as long as its client allows.
 */
export async function outlastOverload<T>(
  call: () => Promise<T>,
  policy: OverloadPolicy,
  signal: AbortSignal = new AbortController().signal,
) {
  let giveUpAt: number | undefined;
  for (let attempt = 1; ; attempt++) {
    try {
      return await call();
    } catch (error) {
      giveUpAt ??= performance.now() + policy.withinMs;
      if (!isBusy(error) || signal.aborted || performance.now() >= giveUpAt) throw error;
      const delayMs = backoffDelay(attempt, BACKOFF, Math.random());
      policy.onRetry({ attempt, delayMs, error });
      await sleep(delayMs, signal);
      signal.throwIfAborted();
    }
  }
}

function isBusy(error: unknown): boolean {
  return classifyMongoError(error) === 'transient' && fieldOf(error, 'name') !== 'MongoServerSelectionError';
}
