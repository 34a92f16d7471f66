// What a run leaves for the checker. Nothing in this folder imports the product, or does any I/O.

/** The `step` of a delete. */
export const REMOVAL = 0;
export const LIVE_LIMIT = 40;

/** Each write appends its step, so the server's own document says which were committed, and in what order. */
export interface Item {
  _id: string;
  steps: number[];
  /** Whether the copy and the live query hold it. */
  open: boolean;
  /** Rises with each write, over all keys. */
  rank: number;
  /** Until this time, the handler of `parking` throws. */
  failsUntil?: number;
}

export interface Write {
  readonly key: string;
  readonly step: number;
  /** By a majority. Any other write is in doubt. */
  readonly acknowledged: boolean;
}

export interface Handled {
  readonly type: 'handled';
  readonly by: 'log' | 'parking' | 'quiet';
  readonly key: string;
  readonly step: number;
}

export interface Copied {
  readonly type: 'copied';
  readonly key: string;
  readonly step: number;
  readonly snapshotId: string;
  readonly fence: number;
}

export type Entry =
  | Handled
  | Copied
  | { readonly type: 'snapshot'; readonly phase: 'begin' | 'end'; readonly snapshotId: string }
  | { readonly type: 'live'; readonly rows: readonly { key: string; step: number }[] }
  | { readonly type: 'failed'; readonly id: string; readonly message: string };

export interface History {
  readonly writes: readonly Write[];
  /** The collection at the end. */
  readonly documents: readonly Item[];
}

export interface Leftovers {
  readonly cursors: readonly string[];
  readonly transactions: readonly string[];
  readonly members: readonly string[];
  readonly processes: readonly string[];
}

export interface Evidence {
  readonly items: History;
  readonly rare: History;
  /** Items from before any subscription, which only a snapshot delivers. */
  readonly untouched: readonly Item[];
  /** Of all consumers, in the order in which they wrote it. */
  readonly journal: readonly Entry[];
  readonly counts: readonly { _id: string; count: number }[];
  readonly consumers: number;
  readonly leftovers: Leftovers;
}

export interface Violation {
  readonly rule:
    | 'unsound'
    | 'lost'
    | 'uncommitted'
    | 'reordered'
    | 'miscounted'
    | 'incomplete'
    | 'diverged'
    | 'failed'
    | 'left-open';
  readonly detail: string;
}
