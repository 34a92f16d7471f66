// What a run leaves for the checker. Nothing in this folder imports the product, or does any I/O.

import type { MessageEntry, MessageEvidence } from './message-evidence.js';
import type { SyncEvidence, Verified } from './sync-evidence.js';

/** The `step` of a delete. */
export const REMOVAL = 0;
/** A document is deleted only after this step. */
export const LAST_STEP = 12;
export const LIVE_LIMIT = 40;
export const TENANTS = 20;
/** The id of the subscription whose handler stalls. */
export const STALLING = 'stalling';
/** The id of the copy that has exact images and interleaved snapshots. */
export const INTERLEAVED = 'interleaved';
/** The `snapshot.pageSize` of all but the sync. It is small, so that a backfill has many pages for faults to fall between. */
export const PAGE_SIZE = 50;

/** Where the writer writes. `branches` stands for the collection `items` of several further databases. */
export const SOURCES = ['items', 'rare', 'bulky', 'branches'] as const;
export type Source = (typeof SOURCES)[number];

/** A key ends in a serial number, which gives its document's tenant for good. */
export const tenantOf = (key: string) => Number(key.split('-').at(-1)) % TENANTS;
export const isOfTenant = (key: string, tenant: number | undefined) => tenant === undefined || tenantOf(key) === tenant;

/** A subscription that records each of its calls, and what it must get. */
export interface Recorded {
  readonly id: string;
  readonly sources: readonly Source[];
  /** Set if it must get only this tenant's documents. */
  readonly tenant?: number;
  readonly images?: 'exact' | 'latest';
}

/** A write that moves its document to another shard is an insert, which has the write's step, and a delete with this one. */
export const departureOf = (step: number) => -step;

/** Each write appends its step, so the server's own document says which were committed, and in what order. */
export interface Item {
  _id: string;
  steps: number[];
  /** The last of `steps`, so that an update's description names its step. */
  step: number;
  tenant: number;
  /** Whether the copy and the live query hold it. */
  open: boolean;
  /** Rises with each write, over all keys. */
  rank: number;
  /** The shard key. A document never has the same value twice. */
  zone: number;
  /** The shard key after a resharding, which is always `-zone`. */
  area: number;
  /** The `_id` of the category that the sync joins to it. */
  category: string;
  /** Until this time, the handler of `parking` throws. */
  failsUntil?: number;
  /** Until this time, the handler of `stalling` does not return. */
  stallsUntil?: number;
  padding?: string;
}

export interface Write {
  readonly key: string;
  readonly step: number;
  /** Whether a majority acknowledged it. Otherwise it is in doubt: it may or may not have been committed. */
  readonly acknowledged: boolean;
  readonly sentAt: number;
  /** When the answer or the error came. */
  readonly settledAt: number;
  /** Set if it updates the shard key. */
  readonly shardKey?: 'stays' | 'moves';
  /** The shard key before such an update. */
  readonly fromZone?: number;
}

export interface Handled {
  readonly type: 'handled';
  readonly by: string;
  readonly key: string;
  readonly step: number;
  /** Names one process's ownership of one partition, from its claim to its end. */
  readonly run: string;
  readonly fence: number;
  /** The stream's position, without the progress of a backfill. */
  readonly position: string;
  readonly version: string;
  /** The call was held up for so long that its process may have lost the partition meanwhile. */
  readonly frozen: boolean;
  /** With latest images, the document that came with the change. */
  readonly image?: Pick<Copied, 'step' | 'zone'>;
}

/** What the rules of loss and order need to know of a change or a message. */
export type Delivery = Pick<Handled, 'key' | 'step' | 'run' | 'fence' | 'frozen'>;

export interface Copied {
  readonly type: 'copied';
  readonly by: string;
  readonly run: string;
  readonly key: string;
  readonly step: number;
  readonly snapshotId: string;
  readonly fence: number;
  /** The document's shard key, or for a delete that of the document key. A document that leaves the filter has none. */
  readonly zone?: number | undefined;
}

/** A row of a backfill. It is no `Handled` or `Copied`, so that it cannot make up for a change that was lost. */
export interface BackfillRow extends Pick<Handled, 'by' | 'key' | 'step' | 'run' | 'fence' | 'version'> {
  readonly type: 'row';
  readonly backfill: string;
  readonly eventId: string;
  readonly zone: number;
  /** The fields of its document key, which a resharding changes. */
  readonly keyFields?: string;
  /** Set for a copy. */
  readonly snapshotId?: string | undefined;
}

/** The documents that a backfill is asked for. Once a document matches, it does so until it is deleted. */
export interface Selection {
  readonly ids?: readonly string[];
  readonly tenants?: readonly number[];
  readonly leastStep?: number;
}

export interface BackfillRequest {
  readonly type: 'backfill-requested';
  readonly by: string;
  readonly backfill: string;
  readonly selection: Selection;
  readonly sentAt: number;
  readonly storedAt: number;
}

/** What `describe` has said of a backfill. It is `missing` if the list did not have it. */
export interface BackfillReport {
  readonly type: 'backfill-reported';
  readonly by: string;
  readonly backfill: string;
  readonly state: 'queued' | 'running' | 'done' | 'cancelled' | 'failed' | 'missing';
  readonly error?: string | undefined;
  readonly time: number;
}

/** How often `counter` has committed one row of one backfill. */
export interface CountedRow {
  readonly backfill: string;
  readonly key: string;
  readonly count: number;
}

export interface Failed {
  readonly type: 'failed';
  readonly id: string;
  readonly code: string;
  readonly message: string;
  /** The position that a `STORE_LOST` error gives. */
  readonly position?: string | undefined;
}

export type Entry =
  | Handled
  | Copied
  | Failed
  | BackfillRow
  | BackfillRequest
  | BackfillReport
  | Verified
  | MessageEntry
  /** `sync()` has rejected with `SINK_FAILED`, and the consumer will call it again. */
  | { readonly type: 'sync-rejected'; readonly message: string }
  /** The run is about to cancel it. */
  | { readonly type: 'backfill-cancelling'; readonly backfill: string }
  /** The store's collection was dropped between these two times. */
  | { readonly type: 'store-dropped'; readonly from: number; readonly to: number }
  | { readonly type: 'fault'; readonly phase: 'begin' | 'end'; readonly kind: string; readonly time: number }
  | { readonly type: 'saved'; readonly run: string; readonly position: string }
  /** The handler of `parking` has thrown, so the key may have dead letters. */
  | { readonly type: 'refused'; readonly key: string }
  | { readonly type: 'cursor-left' | 'cursor-rejoined'; readonly id: string }
  /** How many cursors one process has, and how many members the largest has. */
  | { readonly type: 'cursors'; readonly cursors: number; readonly mostMembers: number }
  | { readonly type: 'gap'; readonly by: string; readonly reason: string }
  | { readonly type: 'snapshot'; readonly by: string; readonly phase: 'begin' | 'end'; readonly snapshotId: string }
  | { readonly type: 'live'; readonly rows: readonly { key: string; step: number }[] };

export interface History {
  readonly writes: readonly Write[];
  /** The collection at the end. */
  readonly documents: readonly Item[];
}

/** A cursor that nobody has read for longer than the run's bound, or that has outlasted all consumers. */
export interface LeftCursor {
  readonly description: string;
  /** The process that opened it, if that was a consumer. */
  readonly owner: string | undefined;
  readonly isOnConfigServer: boolean;
  /** The batches that the server has returned, including the reply that opened the cursor. */
  readonly batches: number;
  readonly lastReadAt: number;
}

export interface Leftovers {
  readonly cursors: readonly LeftCursor[];
  readonly transactions: readonly string[];
  readonly members: readonly string[];
  readonly peers: readonly string[];
  readonly processes: readonly string[];
}

export interface Evidence extends Readonly<Record<Source, History>> {
  readonly recorded: readonly Recorded[];
  /** The ids of the subscriptions that keep a copy of the open items. */
  readonly copies: readonly string[];
  /** Items from before any subscription, which only a snapshot or a backfill delivers. */
  readonly untouched: readonly Item[];
  /** The entries of all consumers, in the order in which they were written. */
  readonly journal: readonly Entry[];
  readonly counts: readonly { _id: string; count: number }[];
  readonly countedRows: readonly CountedRow[];
  readonly sync: SyncEvidence;
  readonly messages: MessageEvidence;
  readonly consumers: number;
  /** The names of the consumer processes that a fault killed. */
  readonly killed: readonly string[];
  readonly leftovers: Leftovers;
}

export interface Violation {
  readonly rule:
    | 'unsound'
    | 'lost'
    | 'uncommitted'
    | 'reordered'
    | 'repeated'
    | 'stale'
    | 'misplaced'
    | 'misidentified'
    | 'unfinished'
    | 'miscounted'
    | 'incomplete'
    | 'diverged'
    | 'unverified'
    | 'failed'
    | 'left-open'
    | 'untested';
  readonly detail: string;
}
