import type { Change } from '../contracts/change.js';
import type { Position } from '../contracts/position.js';
import { defineCapability } from './capability.js';

/** Why a change was given up. */
export interface HandlerFailure {
  readonly error: unknown;
  readonly attempts: number;
}

/** A dead letter in its owner's hands. `change` is the codec's text. */
export interface Parked {
  readonly id: string;
  readonly change: string;
  /** For `Transactions.commit`, where the parking has `read`: the letters that the same transaction removes. */
  readonly others?: readonly Parked[];
}

export interface ParkOptions {
  /** The most letters that the subscription may have. */
  readonly max: number;
  /** Stored in the same write. All up to it must be handled or parked. */
  readonly position?: Position | undefined;
  /** The key with the document's shard key, which a process of an earlier release looks for. The key itself by default. */
  readonly storedKey?: string;
  /** Asked when there is no room. A promise means that letters may yet leave: look again when it resolves. */
  readonly makesRoom?: (() => Promise<void> | undefined) | undefined;
}

/** The dead letters of one reader's partition. What is not a promise costs no store call. */
export interface Parking {
  readonly size: number;
  /** From the call of `park` until the key's last letter is removed. */
  holds(key: string): boolean;
  /** Whether a change of a held key is a replay of one that was handled or parked before. */
  isReplay(key: string, change: Change): boolean;
  /** Keeps the order of its calls. Without a setback, the change only waits behind its key's other letters. */
  park(key: string, change: Change, setback: HandlerFailure | undefined, terms: ParkOptions): Promise<void>;
  /**
   * Carries out the stored requests, and gives each key whose letters are to be delivered. A key stays due until they are
   * gone or one is kept. Nothing is done for a key while `isActive` says that its letters are being delivered.
   */
  due(isActive?: (key: string) => boolean): AsyncIterable<string>;
  /** Resolves when `due` is worth asking again, or on abort. */
  rest(signal: AbortSignal): Promise<void>;
  first(key: string): Promise<Parked | undefined>;
  /**
   * As `first`, for the first `each` letters of many keys. It stops once it has read `bytes` of their text, and leaves out
   * the keys that it has not reached by then.
   */
  read?(keys: readonly string[], limits: { each: number; bytes: number }): Promise<Map<string, Parked[]>>;
  countOf?(key: string): number;
  /** Called before all else. Gives each letter that was stored under a shard key alone the key that `keyOf` makes. */
  regroup?(keyOf: (change: Change) => string, signal: AbortSignal): Promise<void>;
  /** It has failed again, or for the first time. */
  keep(letter: Parked, setback: HandlerFailure): Promise<void>;
  /** Does nothing if a transaction has removed it. */
  remove(letter: Parked): Promise<void>;
}

/** Offered by the readers of a durable subscription. */
export const Parking = defineCapability<Parking>(
  'tailrace.parking',
  'Wrap the feed in durable(feed, { store }) from @tailrace/durable.',
);
