import type { Images, Position, Positions } from '@tailrace/core';
import { field, keySegment, MOST_PARTITIONS, type RecordFormat } from '@tailrace/core/internal';
import { isStoredSource, type StoredSource } from './definition.js';

/** One for each id: what it reads, and where its present generation began. */
export interface Root {
  readonly id: string;
  readonly generation: number;
  /** The generation in which the id was subscribed afresh. A run from before it has been forgotten. */
  readonly since: number;
  /** The `name` of the tombstone that it took the place of. */
  readonly replaced?: string;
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
  readonly parked?: readonly PageList[];
  /** In that generation the store lost this record, and a process stored it again. `name` is new for each loss. */
  readonly restored?: { readonly generation: number; readonly name: string };
  /** In that generation the store lost something without which going on is not safe. A reset ends that. */
  readonly lost?: { readonly generation: number; readonly cause: LossCause };
}

/** The records of a transactional subscription, dead letters, or a root that no process remembered. */
export type LossCause = 'transactions' | 'letters' | 'root';

/** Leads to a partition's dead letters. */
export interface PageList {
  /** The names of its pages, in order. */
  readonly pages: readonly string[];
  readonly count: number;
}

/** What `forget` leaves in the root's place. */
export interface Tombstone extends Pick<Root, 'id' | 'generation' | 'fence'> {
  readonly forgotten: true;
  /** Set if there was no root to read, so that its generation does not tell what it came after. */
  readonly name?: string;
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
  readonly parked?: PageList & { readonly divided: number };
  /** The owner commits in transactions, and may have left one open. */
  readonly transactional?: true;
  /** A reset, a repartition or a forget has fenced the owner, and is about to write the root. */
  readonly sealed?: true;
  /** How long that operation asks to be left alone, if it is not the usual time. */
  readonly sealedMs?: number;
  /** After a loss: it is what another process last saw, and the owner may know more. */
  readonly provisional?: true;
  /** After a loss: no owner has stored its position again, so the partition may have come further. */
  readonly estimated?: true;
  /** How many its generation has, in case the root is lost. */
  readonly partitions?: number;
  /** Claims that took it from an owner that had not let go, since the position last moved. */
  readonly takeovers?: number;
}

/** How long a sealed checkpoint is left alone. The operation may have crashed, but a claim at once would undo it. */
export const SEAL_MS = { usual: 2000, longest: 64_000 };

/** A new root's fence is raised by this much, to pass any claim that its writer cannot know of. */
export const FENCE_MARGIN = 1000;

const PAGE_LIST = { pages: field.list(field.text), count: field.count };
const isPartitionCount = field.between(1, MOST_PARTITIONS);
const isTrue = (value: unknown) => value === true;

const COMMON = { id: field.text, generation: field.count, fence: field.count };

export const ROOT: RecordFormat<Root> = {
  version: 1,
  fields: {
    ...COMMON,
    since: field.count,
    replaced: field.optional(field.text),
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
    parked: field.optional(field.list(field.object(PAGE_LIST))),
    restored: field.optional(field.object({ generation: field.count, name: field.text })),
    lost: field.optional(field.object({ generation: field.count, cause: field.text })),
  },
};

export const TOMBSTONE: RecordFormat<Tombstone> = {
  version: 1,
  fields: { ...COMMON, forgotten: isTrue, name: field.optional(field.text) },
};

export const CHECKPOINT: RecordFormat<Checkpoint> = {
  version: 1,
  fields: {
    generation: field.count,
    fence: field.count,
    position: field.optional(field.text),
    owner: field.optional(field.text),
    member: field.optional(field.text),
    parked: field.optional(field.object({ ...PAGE_LIST, divided: field.count })),
    transactional: field.optional(isTrue),
    sealed: field.optional(isTrue),
    sealedMs: field.optional(field.between(0, SEAL_MS.longest)),
    provisional: field.optional(isTrue),
    estimated: field.optional(isTrue),
    partitions: field.optional(isPartitionCount),
    takeovers: field.optional(field.count),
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

/** The partitions whose checkpoints are among these keys. */
export function partitionsAmong(records: readonly { key: string }[]): number[] {
  return records.flatMap(({ key }) => /\/checkpoint\/(\d+)$/.exec(key)?.[1] ?? []).map(Number);
}

/** The generation in which its dead letters' changes were first delivered. */
export function epochOf({ restarted, since }: Root): number {
  return restarted ?? since;
}

/** The checkpoint, if it is of the root's generation. */
export function inGeneration(root: Root, checkpoint: Checkpoint | undefined): Checkpoint | undefined {
  return checkpoint?.generation === root.generation ? checkpoint : undefined;
}

export function positionOf(root: Root, checkpoint: Checkpoint | undefined): Position {
  return inGeneration(root, checkpoint)?.position ?? root.start;
}

export function earliest(all: readonly Position[], positions: Positions): Position {
  return all.reduce((a, b) => (positions.compare(b, a) < 0 ? b : a));
}

export function pageListOf(root: Root, index: number, checkpoint: Checkpoint | undefined): PageList {
  const own = checkpoint?.parked;
  return (own?.divided === (root.divided ?? 0) ? own : root.parked?.[index]) ?? { pages: [], count: 0 };
}
