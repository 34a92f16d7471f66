import type { Position } from '../contracts/position.js';
import { defineCapability } from './capability.js';
import type { Parked } from './parking.js';

/** Commits a handler's writes in one transaction with the checkpoint that records them as handled. */
export interface Transactions {
  /**
   * Runs `work` in a transaction. For live changes, `work` returns the position that it has reached. For a dead letter,
   * pass it as `letter`, and the transaction removes it.
   *
   * It resolves if everything was committed, and rejects if nothing was. If the reader's `signal` has been aborted, a
   * rejection leaves the outcome unknown.
   */
  commit(work: (transaction: unknown) => Promise<Position | undefined>, letter?: Parked): Promise<void>;
  /** Whether an error from `commit` is a temporary failure of the store, and so says nothing about the changes. */
  isTransient(error: unknown): boolean;
}

/** Offered by the readers of a durable subscription that has asked for it. */
export const Transactions = defineCapability<Transactions>(
  'tailrace.transactions',
  'Wrap the feed in durable(feed, { store }) from @tailrace/durable, with a store that has transactions.',
);
