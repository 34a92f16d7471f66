import type { Capable } from '../capabilities/capability.js';
import type { Description } from '../capabilities/checkpoints.js';
import type { DeadLetters } from '../contracts/dead-letter.js';
import type { ResumeToken, Start } from '../contracts/position.js';
import type { Status } from '../contracts/status.js';
import type { TailraceError } from '../errors/tailrace-error.js';

/** What can be done to an id from any process, subscribed or not. */
export interface Admin {
  /** Every partition's owner, position, lag and number of dead letters, read from the store. */
  describe(): Promise<Description>;
  /** Starts again from `to`. Running owners follow. */
  reset(options: { to: Start | ResumeToken }): Promise<void>;
  /** Changes the number of partitions, and loses nothing. It is refused during a snapshot. */
  repartition(count: number): Promise<void>;
  /** Stops the subscription everywhere and deletes what is stored. */
  forget(): Promise<void>;
  readonly deadLetters: DeadLetters;
}

/**
 * The handle of a subscription. Inside its own handler, `pause`, `stop`, `reset`, `repartition` and `forget` resolve at
 * once, and take effect when the handler returns.
 */
export interface Subscription extends Admin, Capable, AsyncDisposable {
  readonly id: string;
  /** Resolves with the fatal error, or with `undefined` after a stop. It never rejects. */
  readonly closed: Promise<TailraceError | undefined>;
  /** The status in this process. It asks no server. */
  status(): Status;
  /** Finishes the calls in flight, stores the position and closes the cursor. */
  pause(): Promise<void>;
  resume(): Promise<void>;
  /** As `pause`, but for good. */
  stop(): Promise<void>;
  /** Resolves when all that was committed before the call is handled. Rejects on failure and on stop. */
  caughtUp(options?: { signal?: AbortSignal }): Promise<void>;
}
