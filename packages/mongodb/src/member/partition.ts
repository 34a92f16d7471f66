import { TailraceError } from '@tailrace/core';
import type { Definition, Document, Images, Partition, Position, ResumePoint } from '@tailrace/core';
import { quote } from '@tailrace/core/internal';
import { SOURCE_NOTE } from '@tailrace/filter';
import { comparePositions } from '../position/position.js';

/**
 * Identifies the changes that one partition must deliver: its own, except those that were handled before a repartition.
 */
export type PartitionShare = Pick<ResumePoint, 'partition' | 'handled'>;

/** An expression for which of `count` partitions a key is in. Equal numbers of different BSON types hash alike. */
function partitionOf(key: unknown, count: number): Document {
  return { $abs: { $mod: [{ $toHashedIndexKey: { $ifNull: [key, null] } }, count] } };
}

/** A document key holds a shard key's field under its whole dotted path, which only `$getField` can read. */
const inDocumentKey = (path: string) => ({ $getField: { field: { $literal: path }, input: '$documentKey' } });

/**
 * An expression for an event's partition key. The default is `_id` and not the whole document key, because a document
 * that moves between shards changes the rest of its key, and its changes must stay in order.
 */
function keyOfEvent(keyBy = '_id', images: Images = 'exact'): unknown {
  if (isInId(keyBy)) return `$documentKey.${keyBy}`;
  const ofImage = `$fullDocument.${keyBy}`;
  // An update's latest image is not used. Each partition looks it up at a different time, so each could conclude that
  // the update belongs to another.
  const ofExactImage = images === 'exact' ? ofImage : { $cond: [{ $eq: ['$operationType', 'update'] }, null, ofImage] };
  return { $ifNull: [inDocumentKey(keyBy), ofExactImage, `$fullDocumentBeforeChange.${keyBy}`] };
}

/** An expression for the partition of a change event. */
export function partitionOfEvent(keyBy: string | undefined, count: number, images?: Images): Document {
  return { $toInt: partitionOf(keyOfEvent(keyBy, images), count) };
}

export const isInId = (path: string) => path === '_id' || path.startsWith('_id.');

/**
 * Returns the `keyBy` field if the subscription wants updates or deletes, and they can have that field only through the
 * shard key.
 */
export function keyFromShardKey({ keyBy, filter }: Definition, images: Images): string | undefined {
  const onlyInserts = filter.operations?.every((type) => type === 'insert' || type === 'snapshot');
  return keyBy === undefined || isInId(keyBy) || onlyInserts || images === 'exact' ? undefined : keyBy;
}

/**
 * The stages that select one partition's events. They go before the filter's stages, which may remove the key. Every
 * partition gets drops. Every partition also gets a change that lacks its key, since none may move past a change that
 * might be its own.
 */
export function partitionStages(
  definition: Definition,
  { partition, handled = [] }: PartitionShare,
  images: Images,
): Document[] {
  const { keyBy } = definition;
  const mine = { $expr: { $eq: [partitionOf(keyOfEvent(keyBy, images), partition.count), partition.index] } };
  const field = keyFromShardKey(definition, images);
  const keyless = field === undefined ? [] : [withoutKey(field)];
  // The server notes on each event its partition before each repartition, for `wasHandled`. If keyless changes go to
  // every partition, the note ends with the present partition, for `partitionOfKeyless`.
  const counts = [...handled.map(({ length }) => length), ...(field === undefined ? [] : [partition.count])];
  const note = counts.map((count) => partitionOfEvent(keyBy, count, images));
  return [
    ...(partition.count > 1 ? [{ $match: { $or: [{ documentKey: { $exists: false } }, mine, ...keyless] } }] : []),
    ...(note.length > 0 ? [{ $set: { [SOURCE_NOTE]: note } }] : []),
  ];
}

function withoutKey(field: string): Document {
  const isMissing = { $eq: [{ $type: inDocumentKey(field) }, 'missing'] };
  return { operationType: { $in: ['update', 'delete'] }, $expr: isMissing };
}

/** The partition that must deliver a change which every partition was sent, because it lacks its key. */
export function partitionOfKeyless(event: Document): number {
  return event[SOURCE_NOTE].at(-1);
}

/** The stages that select the same partition's documents in a scan. */
export function partitionStagesOfScan({ keyBy = '_id' }: Definition, partition: Partition): Document[] {
  if (partition.count === 1) return [];
  return [{ $match: { $expr: { $eq: [partitionOf(`$${keyBy}`, partition.count), partition.index] } } }];
}

/**
 * Whether the event was handled before a repartition. A change must have been passed by its own partition, and a drop
 * by all.
 */
export function wasHandled(handled: readonly (readonly Position[])[], event: Document, position: Position): boolean {
  const covers = (reached: Position | undefined) => reached !== undefined && comparePositions(position, reached) <= 0;
  return handled.some((positions, at) =>
    event.documentKey ? covers(positions[event[SOURCE_NOTE][at]]) : positions.every(covers),
  );
}

/** Refuses a `keyBy` field that some changes would lack, since they would go to the wrong partition. */
export function checkKeyBy(definition: Definition, images: Images, inEveryShardKey: boolean): void {
  const keyBy = keyFromShardKey(definition, images);
  if (keyBy === undefined || inEveryShardKey) return;
  throw new TailraceError(
    'INVALID_OPTIONS',
    `keyBy needs ${quote(keyBy)} in every change, and a delete has only the document key. Enable ` +
      "changeStreamPreAndPostImages and use images: 'exact', or take only inserts, or choose a field of the document key.",
  );
}
