import type { BackfillProgress, Images, Position, Positions } from '@tailrace/core';
import { field, keySegment, MOST_PARTITIONS, type RecordFormat } from '@tailrace/core/internal';
import { isStoredFilter, type StoredCoverage } from './controls/redefinition.js';
import { isStoredBackfill, PROGRESS, type StoredBackfill } from './controls/stored-backfills.js';
import { isStoredNames } from './definition.js';

/** The root record, one for each id. It says what the subscription reads, and where its current generation began. */
export interface Root extends StoredCoverage {
  readonly id: string;
  readonly generation: number;
  /**
   * The generation in which the id was created, at first or after a `forget`. A run from an earlier one has been
   * forgotten.
   */
  readonly since: number;
  /** The `name` of the tombstone that this root replaced. */
  readonly replaced?: string;
  /** No fence at or below this one is given out again. */
  readonly fence: number;
  readonly partitions: number;
  readonly keyBy: string | null;
  readonly images: Images;
  readonly start: Position;
  /** The largest number of partitions that the subscription had before any repartition. */
  readonly widest?: number;
  /** Where reading began, if a repartition has moved `start` since. */
  readonly origin?: Position;
  /**
   * For each repartition, the positions that the old partitions had reached. An entry is dropped once none of them is
   * ahead of `start`.
   */
  readonly handled?: readonly (readonly Position[])[];
  /** The generation of the last reset. */
  readonly restarted?: number;
  /** The generation of the last repartition. */
  readonly divided?: number;
  /** The dead letters that the last repartition gave to each partition. */
  readonly parked?: readonly PageList[];
  /**
   * Set when the store lost this record in that generation, and a process stored it again. `name` is unique to each
   * loss.
   */
  readonly restored?: { readonly generation: number; readonly name: string };
  /** Set when the store lost something in that generation that makes it unsafe to continue. A reset clears it. */
  readonly lost?: { readonly generation: number; readonly cause: LossCause };
  /** How often `onRedefine` has replaced the collections, the databases or the filter. */
  readonly redefinitions?: number;
  /** When it was paused for every process, in milliseconds since 1970. */
  readonly pausedAt?: number | undefined;
  readonly backfills?: readonly StoredBackfill[] | undefined;
  /** When it was last paused or resumed, or a backfill was added or ended early. It only rises, whatever the clocks say. */
  readonly editedAt?: number | undefined;
}

/**
 * What was lost: any record of a transactional subscription, dead letters, or a root that no running process
 * remembered.
 */
export type LossCause = 'transactions' | 'letters' | 'root';

/** Names the pages that list a partition's dead letters. */
export interface PageList {
  /** The names of its pages, in order. */
  readonly pages: readonly string[];
  readonly count: number;
}

/** What `forget` leaves in the root's place. */
export interface Tombstone extends Pick<Root, 'id' | 'generation' | 'fence'> {
  readonly forgotten: true;
  /**
   * A unique name, set if `forget` found no readable root. The generation then cannot show which roots the tombstone
   * came after.
   */
  readonly name?: string;
}

/** A partition's progress and owner. Its position is valid only if its generation is the root's. */
export interface Checkpoint {
  readonly generation: number;
  readonly fence: number;
  /** Absent until the generation's first save. */
  readonly position?: Position;
  readonly owner?: string;
  /** The owner's member name among the processes that share the subscription. */
  readonly member?: string;
  /**
   * The partition's dead letters. They survive a reset. They are valid only if `divided` is the root's, that is, until
   * the next repartition.
   */
  readonly parked?: PageList & { readonly divided: number };
  /** Like `parked`, it survives a reset and is valid until the next repartition. */
  readonly backfill?: (BackfillProgress & { readonly divided: number }) | undefined;
  /** The owner commits in transactions, and may have left one open. */
  readonly transactional?: true;
  /** An operation such as a reset has fenced the owner, and is about to write the root. */
  readonly sealed?: true;
  /** How long owners must wait for that operation, if it is not `SEAL_MS.usual`. */
  readonly sealedMs?: number;
  /**
   * After the store lost records: another process wrote what it last saw here, and the owner may know a later position.
   */
  readonly provisional?: true;
  /**
   * After the store lost records: no owner was left to store its position again, so the partition may have come
   * further.
   */
  readonly estimated?: true;
  /** The number of partitions in its generation, kept here in case the root is lost. */
  readonly partitions?: number;
  /** How often the partition was claimed from an owner that had not released it, since the position last moved. */
  readonly takeovers?: number;
}

/**
 * How long a claim waits when it finds a sealed checkpoint. Claiming at once would undo the operation that sealed it,
 * but that operation may have crashed.
 */
export const SEAL_MS = { usual: 2000, longest: 64_000 };

/**
 * A repartition or a restored root raises the fence by this much, to get above any claim that its writer has not seen.
 */
export const FENCE_MARGIN = 1000;

const PAGE_LIST = { pages: field.list(field.text), count: field.count };
const isPartitionCount = field.between(1, MOST_PARTITIONS);
const isTrue = (value: unknown) => value === true;

const COMMON = { id: field.text, generation: field.count, fence: field.count };

const ROOT: RecordFormat<Root> = {
  version: 1,
  fields: {
    ...COMMON,
    since: field.count,
    replaced: field.optional(field.text),
    source: isStoredNames,
    databases: field.optional(isStoredNames),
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
    filter: field.optional(isStoredFilter),
    otherFilters: field.optional(field.list(isStoredFilter)),
    redefinitions: field.optional(field.count),
    pausedAt: field.optional(field.time),
    editedAt: field.optional(field.time),
    backfills: field.optional(field.list(isStoredBackfill)),
  },
};

/** A release that reads only format 1 would ignore `databases`, and go on in the wrong database. */
const ROOT_WITH_DATABASES: RecordFormat<Root> = { ...ROOT, version: 2 };

export function formatOfRoot(root: object): RecordFormat<Root> {
  return 'databases' in root ? ROOT_WITH_DATABASES : ROOT;
}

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
    backfill: field.optional(field.object({ ...PROGRESS, divided: field.count })),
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

/**
 * The generation in which reading last started over, by a reset or by creating the id. A dead letter stores it as its
 * `epoch`.
 */
export function resetGenerationOf({ restarted, since }: Root): number {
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

export function progressOf(root: Root, checkpoint: Checkpoint | undefined): BackfillProgress | undefined {
  return checkpoint?.backfill?.divided === (root.divided ?? 0) ? checkpoint.backfill : undefined;
}
