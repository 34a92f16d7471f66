import { TailraceError } from '@tailrace/core';
import type { Collation, Definition, Document, Images, ResumePoint } from '@tailrace/core';
import { quote } from '@tailrace/core/internal';
import { compileFilter, type CompiledFilter } from '@tailrace/filter';
import { PLAIN_EVENT, type Shape } from '../change/event.js';
import { projectedShape } from '../change/projected-shape.js';
import type { CursorPlan } from '../cursor/resumable-cursor.js';
import type { CollectionFacts } from '../server/catalog.js';
import { namespaceStages, type Selection } from '../server/selection.js';
import type { SourceInfo } from '../server/source-info.js';
import { keyFromShardKey, partitionStages, type PartitionShare } from './partition.js';

/** What to ask the server for, and what to make of the events that it sends. */
export interface Plan extends CursorPlan {
  readonly images: Images;
  readonly filter: CompiledFilter;
  /**
   * Stages that pass an insert exactly when its document matches `where`. `askServer` wraps documents as inserts to
   * test them.
   */
  readonly insertStages: readonly Document[];
  /** Whether an update can change the document key, so that the server's lookup misses a document that exists. */
  readonly repeatsLookups: boolean;
  /** The `keyBy` field, if an update or a delete has it only in its document key. */
  readonly keyFromShardKey: string | undefined;
  readonly partition: number;
  readonly shape: Shape;
  readonly handled: NonNullable<ResumePoint['handled']>;
}

export interface PlannedSource extends SourceInfo {
  readonly plan: Plan;
}

export function planOf(definition: Definition, share: PartitionShare, info: SourceInfo): Plan {
  const { selection, collections, deployment } = info;
  const { where, project } = definition.filter;
  const images = definition.images === 'auto' ? bestImages(selection, collections) : definition.images;
  const collation = definition.filter.collation ?? (where && sharedCollation(collections));
  const repeatsLookups = deployment.sharded && images === 'latest';
  const filter = compileFilter({ ...definition.filter, ...(collation && { collation }) }, { images, repeatsLookups });
  const stage = {
    ...(filter.needsPostImage &&
      images !== 'none' && { fullDocument: images === 'exact' ? 'required' : 'updateLookup' }),
    ...(filter.needsPreImage && images === 'exact' && { fullDocumentBeforeChange: 'required' }),
  };
  return {
    stage,
    pipeline: [...namespaceStages(selection), ...partitionStages(definition, share, images), ...filter.stages],
    collation,
    inheritsCollation: inheritsCollation(definition),
    images,
    filter,
    insertStages: compileFilter({ operations: ['insert'], where }, { images }).stages,
    repeatsLookups,
    keyFromShardKey: keyFromShardKey(definition, images),
    partition: share.partition.index,
    shape: project ? projectedShape(filter) : PLAIN_EVENT,
    handled: share.handled ?? [],
  };
}

/** Whether the plan takes its collation from the collections, which must then all be listed. */
export function inheritsCollation({ filter }: Definition): boolean {
  return filter.where !== undefined && filter.collation === undefined;
}

/**
 * Chooses exact images only if every watched collection exists and keeps them. A collection that is created later may
 * not, and a pattern can always match a new one.
 */
function bestImages({ databases, names }: Selection, collections: readonly CollectionFacts[]): Images {
  const allExist = databases && names && collections.length === databases.length * names.length;
  return allExist && collections.every(({ hasImages }) => hasImages) ? 'exact' : 'latest';
}

/**
 * The collation that all the collections have. `find` uses a collection's collation by itself, but a stream must be
 * given it.
 */
function sharedCollation(collections: readonly CollectionFacts[]): Collation | undefined {
  const [first] = collections;
  const other = collections.find(({ collation }) => JSON.stringify(collation) !== JSON.stringify(first?.collation));
  if (!other) return first?.collation;
  const nameOf = ({ database, name }: CollectionFacts) =>
    quote(first!.database === other.database ? name : `${database}.${name}`);
  throw new TailraceError(
    'INVALID_OPTIONS',
    `${nameOf(first!)} and ${nameOf(other)} have different collations, and one stream has only one. Set ` +
      'filter.collation, or subscribe to each apart.',
  );
}
