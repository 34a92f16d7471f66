import type { DeadLetter, LetterAction, ListLettersOptions } from '../contracts/dead-letter.js';
import type { FeedSource } from '../contracts/definition.js';
import type { FeedRequest } from '../contracts/feed.js';
import type { Images } from '../contracts/filter.js';
import type { Position, Start } from '../contracts/position.js';
import { defineCapability } from './capability.js';

/** A subscription as it is stored. */
export interface Description {
  readonly id: string;
  readonly generation: number;
  readonly collection: FeedSource['collection'];
  readonly images: Images;
  readonly keyBy: string | undefined;
  readonly partitions: readonly PartitionDescription[];
  /** Every start fails with `STORE_LOST`, until a reset or a forget. */
  readonly storeLost?: true;
}

export interface PartitionDescription {
  readonly index: number;
  /** The host and process that last claimed it, unless that process has let go. */
  readonly owner: string | undefined;
  readonly fence: number;
  readonly position: Position;
  readonly time: Date;
  /** The age of the stored position. */
  readonly lagMs: number;
  /** How many it has. */
  readonly deadLetters: number;
  /** How often it has been taken from an owner that had not let go, since its position last moved. Absent for never. */
  readonly takeovers?: number;
}

export interface Layout {
  readonly generation: number;
  readonly partitions: number;
}

export interface StoredLayout extends Layout {
  /** The members that had a partition before a repartition. Each must have let go before any new one is read. */
  readonly predecessors: readonly string[];
}

/** Who asks, and for how long. */
export type AdminRequest = Pick<FeedRequest, 'id' | 'signal' | 'notify'>;

/** What is stored for each id. These work from any process, subscribed or not. */
export interface Checkpoints {
  ids(request: Omit<AdminRequest, 'id'>): Promise<string[]>;
  /** `undefined`: nothing is stored. */
  describe(request: AdminRequest): Promise<Description | undefined>;
  /** Begins a new generation at `to`. */
  reset(request: AdminRequest, to: Start): Promise<void>;
  repartition(request: AdminRequest, count: number): Promise<void>;
  /** For a prepared request. Fails with `FORGOTTEN` if its id has been forgotten since. It stores lost records again. */
  layout(request: FeedRequest): Promise<StoredLayout>;
  forget(request: AdminRequest): Promise<void>;
  /** With an `id`, that letter or none. */
  letters(request: AdminRequest, which: ListLettersOptions & { id?: string }): Promise<DeadLetter[]>;
  /** Stores a request for one letter or for all, and gives their number. */
  askOwner(request: AdminRequest, action: LetterAction, id: string | undefined): Promise<number>;
}

export const Checkpoints = defineCapability<Checkpoints>(
  'tailrace.checkpoints',
  'Wrap the feed in durable(feed, { store }) from @tailrace/durable, or subscribe with durable: false.',
);
