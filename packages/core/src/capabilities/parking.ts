import type { Change } from '../contracts/change.js';
import type { Position } from '../contracts/position.js';
import { defineCapability } from './capability.js';

/** Why the handler failed on a change: its last error, and the number of attempts. */
export interface HandlerFailure {
  readonly error: unknown;
  readonly attempts: number;
}

/** A dead letter that the partition's owner has read for delivery. `change` is the text that `Codec.decode` takes. */
export interface Parked {
  readonly id: string;
  readonly change: string;
  /**
   * Further letters that `Transactions.commit` removes in the same transaction. Set it only if the `Parking` has
   * `read`.
   */
  readonly others?: readonly Parked[];
}

export interface ParkOptions {
  /** The most dead letters that the subscription may have, in all its partitions together. */
  readonly max: number;
  /** A position to save in the same write as the letter. Every change up to it must be handled or parked. */
  readonly position?: Position | undefined;
  /**
   * The key including the document's shard key, which is what a process of an earlier release looks for. It defaults to
   * the key itself.
   */
  readonly storedKey?: string;
  /**
   * Called when `max` is reached. If letters may still be removed, it returns a promise, and `park` tries again when
   * that resolves. If it returns `undefined`, `park` fails with `DEAD_LETTERS_FULL`.
   */
  readonly makesRoom?: (() => Promise<void> | undefined) | undefined;
}

/**
 * The dead letters of one reader's partition. A model parks a change that its handler has failed on. It also parks
 * every later change of the same key, so that a key's changes stay in order.
 *
 * The synchronous members read from memory, and never call the store.
 */
export interface Parking {
  /** The number of letters that are stored. */
  readonly size: number;
  /**
   * Whether the key's changes must be parked. It is true from the call of `park` until the key's last letter is
   * removed.
   */
  holds(key: string): boolean;
  /**
   * Whether this change of a held key was already handled or parked, and is only being read again, as after a restart.
   */
  isReplay(key: string, change: Change): boolean;
  /**
   * Stores a change as a dead letter. Letters are stored in the order of the calls. Pass no `failure` for a change that
   * has not failed, and only waits behind its key's earlier letters.
   */
  park(key: string, change: Change, failure: HandlerFailure | undefined, options: ParkOptions): Promise<void>;
  /**
   * Carries out the stored discard requests, and yields each key whose letters should be delivered now. A key stays due
   * until its letters are removed, or one of them is kept. A key is skipped while `isActive` says that its letters are
   * being delivered.
   */
  due(isActive?: (key: string) => boolean): AsyncIterable<string>;
  /** Waits until it is time to call `due` again, or until the signal is aborted. */
  rest(signal: AbortSignal): Promise<void>;
  /** Reads the key's oldest letter. */
  first(key: string): Promise<Parked | undefined>;
  /**
   * Reads the oldest `each` letters of each key. It stops once it has read `bytes` of their text, and leaves out the
   * keys that it has not reached by then.
   */
  read?(keys: readonly string[], limits: { each: number; bytes: number }): Promise<Map<string, Parked[]>>;
  /** The number of stored letters that the key has. */
  countOf?(key: string): number;
  /**
   * Call this before any other method. An earlier release stored letters under a key that includes the shard key, and
   * this gives each such letter the key that `keyOf` returns.
   */
  regroup?(keyOf: (change: Change) => string, signal: AbortSignal): Promise<void>;
  /** Records that delivering the letter has failed. It stays stored, and waits for a request to retry or discard it. */
  keep(letter: Parked, failure: HandlerFailure): Promise<void>;
  /** Removes a letter that has been handled. It does nothing if a transaction has already removed it. */
  remove(letter: Parked): Promise<void>;
}

/** Offered by the readers of a durable subscription. */
export const Parking = defineCapability<Parking>(
  'tailrace.parking',
  'Wrap the feed in durable(feed, { store }) from @tailrace/durable.',
);
