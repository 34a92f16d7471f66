import { checkCount, checkFunction, checkKeys, invalidOption, parseDuration } from '@tailrace/core/internal';
import type { Backoff } from '@tailrace/core/internal';
import type { RetryOptions } from '../subscribe-options.js';

const DEFAULT_MIN_MS = 100;
const DEFAULT_MAX_MS = 30_000;

export interface RetryPolicy extends Backoff {
  readonly attempts: number;
  readonly when: RetryOptions['when'];
}

export function retryPolicyOf(options: RetryOptions = {}): RetryPolicy {
  checkKeys('retry', options, ['attempts', 'min', 'max', 'when']);
  const { attempts = Infinity, when } = options;
  const givenMax = options.max === undefined ? undefined : parseDuration('retry.max', options.max);
  const min = parseDuration('retry.min', options.min ?? Math.min(DEFAULT_MIN_MS, givenMax ?? Infinity));
  const max = givenMax ?? Math.max(DEFAULT_MAX_MS, min);
  if (min > max) throw invalidOption('retry.min', 'no more than retry.max', options.min);
  return {
    attempts: attempts === Infinity ? attempts : checkCount('retry.attempts', attempts),
    min,
    max,
    when: checkFunction('retry.when', when),
  };
}

/** A call that has failed this often keeps failing: a batch is split, and a lone change lets other keys pass. */
export const PATIENCE = 3;

/** The halves of a batch that keeps failing, which have a `limit`, get one try each. */
export function attemptsOfBatch(limit: number | undefined): number {
  return limit === undefined ? PATIENCE : 1;
}

export interface Tally {
  readonly calls: number;
  /** Those that count against the change. */
  readonly failures: number;
  /** Whether the last was the store's trouble. */
  readonly transient: boolean;
}

export function isLastAttempt(
  { attempts }: RetryPolicy,
  { mostAttempts = Infinity, divisible = false }: { mostAttempts?: number; divisible?: boolean },
  { calls, failures, transient }: Tally,
): boolean {
  if (divisible && calls >= mostAttempts) return true;
  return !transient && failures >= Math.min(attempts, mostAttempts);
}
