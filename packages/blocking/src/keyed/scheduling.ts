// What the scheduler and its two sources of work, live changes and dead letters, need of each other.

import type { Wakeup } from '@tailrace/core/internal';
import type { Waits } from '../waits.js';
import type { HandlerCalls } from './handler-calls.js';

/** What a source of work may use of the scheduler. */
export interface SchedulerContext {
  readonly calls: HandlerCalls;
  /** For waits that the status is to report. */
  readonly waits: Waits;
  /** Wake it when there is new work to take. */
  readonly changed: Wakeup;
  /** Aborted when the reader drains, when the feed ends, and on a failure. */
  readonly draining: AbortSignal;
  /** Makes the run wait for `work`, and fail if that rejects. */
  track(work: Promise<void>): void;
  fail(error: unknown): void;
}

/** What the scheduler and the live changes may use of the redelivery of dead letters. */
export interface DeadLetterSource {
  /** Whether any dead letter is, or may be, due. */
  readonly isBusy: boolean;
  /** The next piece of work, which the scheduler runs in a slot. */
  take(): (() => Promise<void>) | undefined;
  /**
   * Gives a promise if a new change of that key is to wait for the key's last letters, and not be parked behind them.
   */
  waitForLastLetters(key: string): Promise<void> | undefined;
  /** Gives a promise while redelivery may yet remove letters. It resolves when some may have been removed. */
  waitForRoom(): Promise<void> | undefined;
}
