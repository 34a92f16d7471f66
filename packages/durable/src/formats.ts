import { field, keySegment, MOST_PARTITIONS, type Images, type Position, type RecordFormat } from '@tailrace/core';
import { isStoredSource, type StoredSource } from './stored-source.js';

/** One for each id: what it reads, and where its present generation began. */
export interface Root {
  readonly id: string;
  readonly generation: number;
  /** The generation in which the id was subscribed afresh. A run from before it has been forgotten. */
  readonly since: number;
  /** No fence at or below this one is given out again. */
  readonly fence: number;
  readonly source: StoredSource;
  readonly partitions: number;
  readonly keyBy: string | null;
  readonly images: Images;
  readonly start: Position;
  /** The most partitions that it has had before a repartition. */
  readonly widest?: number;
  /** Where reading began, if a repartition has moved `start` since. */
  readonly origin?: Position;
  /** How far each partition had come before a repartition, for each one that `start` is behind. */
  readonly handled?: readonly (readonly Position[])[];
  /** The generation of the last reset. */
  readonly restarted?: number;
  /** The generation of the last repartition. */
  readonly divided?: number;
  /** The dead letters that it gave each partition. */
  readonly parked?: readonly Shelf[];
}

/** Leads to a partition's dead letters. */
export interface Shelf {
  /** The names of its pages, in order. */
  readonly pages: readonly string[];
  readonly count: number;
}

/** What `forget` leaves in the root's place. */
export interface Tombstone extends Pick<Root, 'id' | 'generation' | 'fence'> {
  readonly forgotten: true;
}

/** One for each partition. It counts only in the root's generation. */
export interface Checkpoint {
  readonly generation: number;
  readonly fence: number;
  /** Absent until the generation's first save. */
  readonly position?: Position;
  readonly owner?: string;
  /** The owner, as it is known to the processes that it shares the id with. */
  readonly member?: string;
  /** It outlasts a reset, and counts only if `divided` is the root's. */
  readonly parked?: Shelf & { readonly divided: number };
  /** The owner commits in transactions, and may have left one open. */
  readonly transactional?: true;
  /** A repartition has read this record, and counts on it to stay as it is. */
  readonly sealed?: true;
}

const SHELF = { pages: field.list(field.text), count: field.count };
const isPartitionCount = field.between(1, MOST_PARTITIONS);
const isTrue = (value: unknown) => value === true;

const COMMON = { id: field.text, generation: field.count, fence: field.count };

export const ROOT: RecordFormat<Root> = {
  version: 1,
  fields: {
    ...COMMON,
    since: field.count,
    source: isStoredSource,
    partitions: isPartitionCount,
    keyBy: (value) => value === null || field.text(value),
    images: (value) => value === 'exact' || value === 'latest' || value === 'none',
    start: field.text,
    widest: field.optional(isPartitionCount),
    origin: field.optional(field.text),
    handled: field.optional(field.list((each) => field.list(field.text)(each) && (each as unknown[]).length > 0)),
    restarted: field.optional(field.count),
    divided: field.optional(field.count),
    parked: field.optional(field.list(field.object(SHELF))),
  },
};

export const TOMBSTONE: RecordFormat<Tombstone> = {
  version: 1,
  fields: { ...COMMON, forgotten: isTrue },
};

export const CHECKPOINT: RecordFormat<Checkpoint> = {
  version: 1,
  fields: {
    generation: field.count,
    fence: field.count,
    position: field.optional(field.text),
    owner: field.optional(field.text),
    member: field.optional(field.text),
    parked: field.optional(field.object({ ...SHELF, divided: field.count })),
    transactional: field.optional(isTrue),
    sealed: field.optional(isTrue),
  },
};

export interface Keys {
  readonly prefix: string;
  readonly root: string;
  checkpoint(partition: number): string;
}

export function keysOf(scope: string, id: string): Keys {
  const prefix = `subscriptions/${keySegment(scope)}/${keySegment(id)}/`;
  return { prefix, root: `${prefix}root`, checkpoint: (partition) => `${prefix}checkpoint/${partition}` };
}

export function positionOf(root: Root, checkpoint: Checkpoint | undefined): Position {
  return (checkpoint?.generation === root.generation ? checkpoint.position : undefined) ?? root.start;
}

export function shelfOf(root: Root, index: number, checkpoint: Checkpoint | undefined): Shelf {
  const own = checkpoint?.parked;
  return (own?.divided === (root.divided ?? 0) ? own : root.parked?.[index]) ?? { pages: [], count: 0 };
}
