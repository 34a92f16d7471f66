import type { Position } from '../contracts/position.js';
import { defineCapability } from './capability.js';
import type { Parked } from './parking.js';

/** Commits a handler's writes together with the progress that they stand for. */
export interface Transactions {
  /**
   * `work` gives the position that it has reached, or else has handled `letter`. It resolves if all was committed and
   * rejects if nothing was, unless the reader's `signal` has been aborted.
   */
  commit(work: (transaction: unknown) => Promise<Position | undefined>, letter?: Parked): Promise<void>;
  /** Whether the error of a `commit` is the store's trouble, and says nothing about the changes. */
  isTransient(error: unknown): boolean;
}

/** Offered by the readers of a durable subscription that has asked for it. */
export const Transactions = defineCapability<Transactions>(
  'tailrace.transactions',
  'Wrap the feed in durable(feed, { store }) from @tailrace/durable, with a store that has transactions.',
);
