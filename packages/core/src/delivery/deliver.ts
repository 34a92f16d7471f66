import type { Interceptor } from '../capabilities/observation.js';
import type { Needs } from '../contracts/definition.js';
import type { Notify } from '../contracts/notice.js';
import type { ChangeReader } from '../contracts/reader.js';
import type { Work } from './work.js';

/**
 * The part that each model implements. It passes one reader's items to the user's code, acknowledges them, and updates
 * `work`.
 */
export interface Deliver {
  (reader: ChangeReader, tools: DeliveryTools): Promise<void>;
  readonly needs?: Needs;
}

export interface DeliveryTools {
  readonly work: Work;
  readonly notify: Notify;
  /** The model wraps each handler call in these. The array is changed in place, so read it for each call. */
  readonly interceptors: readonly Interceptor[];
  /** Aborted when the subscription stops for good, but not for a pause or a reset. */
  readonly stopping: AbortSignal;
  /** Aborted when `drain()` begins to wait for the subscription to catch up. A batch then no longer waits for more. */
  readonly finishing: AbortSignal;
  /** How long the work in flight may take after the reader has failed. No drain sets a deadline in that case. */
  readonly stopTimeoutMs: number;
}
