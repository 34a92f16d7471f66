import { TailraceError } from '@tailrace/core';
import type { Definition, Document, Images, Partition, Position, ResumePoint } from '@tailrace/core';
import { quote } from '@tailrace/core/internal';
import { SOURCE_NOTE } from '@tailrace/filter';
import { comparePositions } from '../position/position.js';

/** The changes that are one partition's to deliver: its own, less those that were handled before a repartition. */
export type PartitionShare = Pick<ResumePoint, 'partition' | 'handled'>;

/** Which of `count` partitions a key is in. The hash takes equal numbers of any type as equal. */
function partitionOf(key: unknown, count: number): Document {
  return { $abs: { $mod: [{ $toHashedIndexKey: { $ifNull: [key, null] } }, count] } };
}

/** A shard key is there under its whole path. */
const inDocumentKey = (path: string) => ({ $getField: { field: { $literal: path }, input: '$documentKey' } });

/** By `_id` alone: a document that moves between shards changes the rest of its key, and must keep its order. */
function keyOfEvent(keyBy = '_id', images: Images = 'exact'): unknown {
  if (isInId(keyBy)) return `$documentKey.${keyBy}`;
  const ofImage = `$fullDocument.${keyBy}`;
  // Each partition makes its own lookup, at its own time, so by a latest image an update could belong to none.
  const ofExactImage = images === 'exact' ? ofImage : { $cond: [{ $eq: ['$operationType', 'update'] }, null, ofImage] };
  return { $ifNull: [inDocumentKey(keyBy), ofExactImage, `$fullDocumentBeforeChange.${keyBy}`] };
}

/** The partition of a change event. */
export function partitionOfEvent(keyBy: string | undefined, count: number, images?: Images): Document {
  return { $toInt: partitionOf(keyOfEvent(keyBy, images), count) };
}

export const isInId = (path: string) => path === '_id' || path.startsWith('_id.');

/** The `keyBy` field, if updates or deletes are wanted that have it only as long as the shard key does. */
export function keyFromShardKey({ keyBy, filter }: Definition, images: Images): string | undefined {
  const onlyInserts = filter.operations?.every((type) => type === 'insert' || type === 'snapshot');
  return keyBy === undefined || isInId(keyBy) || onlyInserts || images === 'exact' ? undefined : keyBy;
}

/**
 * These go before the filter's stages, which may remove the key. A drop concerns every partition. So does a change
 * that lacks its key: none may pass it while its partition is unknown.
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
  // The change's partition before each repartition, and last its present one if another partition may be sent it.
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

/** For a change that every partition is sent, because it lacks its key. */
export function partitionOfKeyless(event: Document): number {
  return event[SOURCE_NOTE].at(-1);
}

/** The same documents, in a scan. */
export function partitionStagesOfScan({ keyBy = '_id' }: Definition, partition: Partition): Document[] {
  if (partition.count === 1) return [];
  return [{ $match: { $expr: { $eq: [partitionOf(`$${keyBy}`, partition.count), partition.index] } } }];
}

/** Whether the event was dealt with before a repartition: by its own partition, or for a drop by all. */
export function wasHandled(handled: readonly (readonly Position[])[], event: Document, position: Position): boolean {
  const covers = (reached: Position | undefined) => reached !== undefined && comparePositions(position, reached) <= 0;
  return handled.some((positions, at) =>
    event.documentKey ? covers(positions[event[SOURCE_NOTE][at]]) : positions.every(covers),
  );
}

/** A change without its key would go to the wrong partition. */
export function checkKeyBy(definition: Definition, images: Images, inEveryShardKey: boolean): void {
  const keyBy = keyFromShardKey(definition, images);
  if (keyBy === undefined || inEveryShardKey) return;
  throw new TailraceError(
    'INVALID_OPTIONS',
    `keyBy needs ${quote(keyBy)} in every change, and a delete has only the document key. Enable ` +
      "changeStreamPreAndPostImages and use images: 'exact', or take only inserts, or choose a field of the document key.",
  );
}
