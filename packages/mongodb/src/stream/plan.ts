import { TailraceError, type Collation, type Document, type FeedRequest, type Images } from '@tailrace/core';
import { quote } from '@tailrace/core/internal';
import { compileFilter, type CompiledFilter } from '@tailrace/filter';
import { PLAIN_EVENT, type Shape } from '../change/build-change.js';
import { projectedShape } from '../change/projected-shape.js';
import type { CollectionFacts } from '../server/catalog.js';
import { keyFromShardKey, partitionStages } from './partition.js';
import type { Selection } from './selection.js';

/** What to ask the server for. */
export interface Plan {
  readonly images: Images;
  readonly filter: CompiledFilter;
  /** Passes an insert just when its document matches `where`, which makes it the way to ask about any document. */
  readonly insertStages: readonly Document[];
  /** Whether an update can change the document key, so that the server's lookup misses a document that exists. */
  readonly repeatsLookups: boolean;
  /** The `keyBy` field, if an update or a delete has it only in its document key. */
  readonly keyFromShardKey: string | undefined;
  readonly partition: number;
  readonly shape: Shape;
  readonly handled: NonNullable<FeedRequest['handled']>;
  readonly collation: Collation | undefined;
  /** The options of the `$changeStream` stage. */
  readonly stage: Document;
  readonly pipeline: readonly Document[];
  /** The same without the stage that splits a change over 16 MB, which costs the server time for every change. */
  readonly unsplitPipeline: readonly Document[];
}

/** `collections` are those of the selection that exist. */
export function planOf(
  request: FeedRequest,
  selection: Selection,
  collections: readonly CollectionFacts[],
  strictApi: boolean,
  sharded: boolean,
): Plan {
  const images = request.images === 'auto' ? bestImages(selection, collections) : request.images;
  const collation = request.filter.collation ?? (request.filter.where && sharedCollation(collections));
  const repeatsLookups = sharded && images === 'latest';
  const filter = compileFilter({ ...request.filter, ...(collation && { collation }) }, { images, repeatsLookups });
  const stage = {
    ...(filter.needsPostImage &&
      images !== 'none' && { fullDocument: images === 'exact' ? 'required' : 'updateLookup' }),
    ...(filter.needsPreImage && images === 'exact' && { fullDocumentBeforeChange: 'required' }),
  };
  // The stage is no part of the Stable API. Without it, all works but a change over 16 MB.
  const split = strictApi ? [] : [{ $changeStreamSplitLargeEvent: {} }];
  const unsplitPipeline = [...selection.stages, ...partitionStages(request, images), ...filter.stages];
  const pipeline = [...unsplitPipeline, ...split];
  const shape = request.filter.project ? projectedShape(filter) : PLAIN_EVENT;
  const insertStages = compileFilter({ operations: ['insert'], where: request.filter.where }, { images }).stages;
  return {
    images,
    filter,
    insertStages,
    repeatsLookups,
    keyFromShardKey: keyFromShardKey(request, images),
    partition: request.partition.index,
    shape,
    handled: request.handled ?? [],
    collation,
    stage,
    pipeline,
    unsplitPipeline,
  };
}

/** A collection that is yet to be made may come without images, and a pattern can always match one. */
function bestImages({ names }: Selection, collections: readonly CollectionFacts[]): Images {
  return collections.length === names?.length && collections.every(({ hasImages }) => hasImages) ? 'exact' : 'latest';
}

/** `find` compares by the collection's collation, and a stream must be told to. */
function sharedCollation(collections: readonly CollectionFacts[]): Collation | undefined {
  const [first] = collections;
  const other = collections.find(({ collation }) => JSON.stringify(collation) !== JSON.stringify(first?.collation));
  if (!other) return first?.collation;
  throw new TailraceError(
    'INVALID_OPTIONS',
    `${quote(first?.name)} and ${quote(other.name)} have different collations, and one stream has only one. Set ` +
      'filter.collation, or subscribe to each apart.',
  );
}
