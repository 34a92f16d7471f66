import { field, keySegment, type Images, type Position, type RecordFormat } from '@tailrace/core';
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
}

const listOf = (test: (value: unknown) => boolean) => (value: unknown) => Array.isArray(value) && value.every(test);

const COMMON = { id: field.text, generation: field.count, fence: field.count };

export const ROOT: RecordFormat<Root> = {
  version: 1,
  fields: {
    ...COMMON,
    since: field.count,
    source: isStoredSource,
    partitions: (value) => field.count(value) && value !== 0,
    keyBy: (value) => value === null || field.text(value),
    images: (value) => value === 'exact' || value === 'latest' || value === 'none',
    start: field.text,
    widest: field.optional(field.count),
    origin: field.optional(field.text),
    handled: field.optional(listOf((each) => listOf(field.text)(each) && (each as unknown[]).length > 0)),
  },
};

export const TOMBSTONE: RecordFormat<Tombstone> = {
  version: 1,
  fields: { ...COMMON, forgotten: (value) => value === true },
};

export const CHECKPOINT: RecordFormat<Checkpoint> = {
  version: 1,
  fields: {
    generation: field.count,
    fence: field.count,
    position: field.optional(field.text),
    owner: field.optional(field.text),
    member: field.optional(field.text),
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
