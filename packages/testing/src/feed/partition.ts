import { createHash } from 'node:crypto';
import { TailraceError } from '@tailrace/core';
import type { Definition, Document, Partitioner, Position, ResumePoint } from '@tailrace/core';
import { quote } from '@tailrace/core/internal';
import { hasFields } from '../values/copy.js';
import { sortKey } from '../values/sort-key.js';
import { originalOf } from './codec.js';
import { comparePositions } from './position.js';

/** Whether this partition must deliver a document, or its change at `position`. */
export type PartitionFilter = (document: Document, position?: Position) => boolean;

export function partitionFilterOf(
  { keyBy = '_id' }: Definition,
  { partition, handled = [] }: ResumePoint,
): PartitionFilter {
  if (partition.count === 1 && handled.length === 0) return () => true;
  return (document, position) => {
    const hash = hashOf(valueAt(document, keyBy));
    if (hash % partition.count !== partition.index) return false;
    return position === undefined || !handled.some((reached) => covers(reached[hash % reached.length]!, position));
  };
}

export const partitioner: Partitioner = {
  async partitionsOf({ keyBy = '_id' }, changes, count) {
    return changes.map(originalOf).map(({ documentKey, document, before }) => {
      const holder = keyBy.split('.')[0] === '_id' ? documentKey : (document ?? before ?? {});
      return hashOf(valueAt(holder, keyBy)) % count;
    });
  },
};

/** A drop concerns every partition, so it is delivered again unless all had passed it before a repartition. */
export function wasDropHandled({ handled = [] }: ResumePoint, position: Position): boolean {
  return handled.some((reached) => reached.every((each) => covers(each, position)));
}

/**
 * The memory feed could partition by any field, but a test should not pass with a `keyBy` that the real source refuses.
 */
export function checkKeyBy({ keyBy = '_id', filter, images }: Definition): void {
  const onlyInserts = filter.operations?.every((type) => type === 'insert' || type === 'snapshot');
  if (keyBy.split('.')[0] === '_id' || onlyInserts || images === 'exact') return;
  throw new TailraceError(
    'INVALID_OPTIONS',
    `keyBy needs ${quote(keyBy)} in every change, and a delete has only the document key. Use exact images, with ` +
      'memoryFeed({ keepImages: true }), or take only inserts.',
  );
}

function covers(reached: Position, position: Position): boolean {
  return comparePositions(position, reached) <= 0;
}

function valueAt(document: Document, path: string): unknown {
  return path.split('.').reduce<unknown>((value, name) => (hasFields(value) ? value[name] : undefined), document);
}

function hashOf(key: unknown): number {
  return createHash('sha256').update(sortKey(key)).digest().readUInt32BE();
}
