/** A place in a feed: opaque, versioned text that names its source. */
export type Position = string;

/**
 * Where a subscription begins if nothing is stored for it. With `'stored'` it refuses to begin then. The intersection
 * keeps the keywords among an editor's suggestions.
 */
export type Start = 'now' | 'snapshot' | 'stored' | Date | (Position & {});

/** A driver's resume token, such as a change event's `_id`. A subscription that starts from it gets the next change. */
export interface ResumeToken {
  readonly _data: string;
}

export interface Partition {
  readonly index: number;
  readonly count: number;
}

/** Where a run begins. `prepare` makes the first one, and `durable` replaces it with what is stored. */
export interface ResumePoint {
  /** The run gets every change after this one. */
  readonly position: Position;
  readonly partition: Partition;
  /** The lowest fence that the run may hold. */
  readonly fence: number;
  /** The stored generation, which each reset and each repartition raises. */
  readonly generation?: number;
  /** The position at which that generation began. It may lie far behind `position`. */
  readonly origin?: Position;
  /**
   * For each repartition that may still be ahead of `position`: how far each of the old partitions had come. The source
   * leaves out the changes that those partitions had handled.
   */
  readonly handled?: readonly (readonly Position[])[];
  /**
   * The version of the partition's newest dead letter. A key's changes up to its letters are dropped as a replay, so no
   * row may show an older state than that.
   */
  readonly parkedThrough?: string | undefined;
  /** The moment at which `subscribe` was called. Lost history is skipped up to here, so that later writes still arrive. */
  readonly preparedAt?: Position;
}
