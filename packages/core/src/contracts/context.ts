import type { BackfillQueue } from './backfill.js';
import type { Notify } from './notice.js';
import type { Position } from './position.js';

/** Where a layer sends its reports, and the signal that ends its work. */
export interface Context {
  /** Once it is aborted, give up at once. The signal of a `prepare` that succeeds lasts as long as the subscription. */
  readonly signal: AbortSignal;
  readonly notify: Notify;
}

/** The context of a run, with what the layers above offer to the layers below. */
export interface RunContext extends Context {
  /** Once it is aborted, take no new work, finish what is in flight, and return. It is always aborted before `signal`. */
  readonly draining: AbortSignal;
  /** How long a partition may take to drain when it is handed over. */
  readonly stopTimeoutMs?: number;
  /** Set by `competing`. */
  readonly lease?: Lease;
  /** Asks for a new generation that begins at `to`. The layer that calls it must then end its run. */
  readonly startOver?: (to: Position) => void;
  /**
   * Set by `durable`. It waits until `position` is handled and stored, and then gives the stored position of every
   * partition. It gives `undefined` if the run drains first.
   */
  readonly exchangePositions?: (position: Position) => Promise<readonly Position[] | undefined>;
  /** Set by `durable`. It has `position` stored as soon as that is handled, and resolves then, or when the run drains. */
  readonly storeSoon?: (position: Position) => Promise<void>;
  /** Set by `durable`. */
  readonly backfills?: BackfillQueue;
}

/** This process's lease, where several processes share the partitions. */
export interface Lease {
  /** If this process sends no heartbeat for this long, another one takes the partition over. */
  readonly ttlMs?: number;
  /** The id by which the other processes know this one. */
  readonly member: string;
  /** Whether that member is alive, and still holds the run's partition. */
  isHeldBy(member: string): Promise<boolean>;
  /** Whether another process is waiting for the stored position to move. */
  isAwaited(): boolean;
}
