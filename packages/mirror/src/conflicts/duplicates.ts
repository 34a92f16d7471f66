import type { Key } from '../bson/key.js';
import type { IndexSpec } from '../indexes/index-spec.js';
import type { Side } from '../pair/side.js';
import { collationOf, membershipOf } from './index-keys.js';

const MOST_KEY_BYTES = 1024 * 1024;

/** Finds the rows that keep a unique index from being built, up to 1 MB of their ids. It may also return other rows. */
export function findDuplicates(target: Side, index: IndexSpec, signal: AbortSignal): Promise<Key[]> {
  const fields = index.paths.map((path, at) => ({ path, name: `key${at}` }));
  const unwind = (name: string) => ({ $unwind: { path: `$${name}`, preserveNullAndEmptyArrays: true } });
  const pipeline = [
    { $match: { $and: membershipOf(target.codec, index) } },
    { $project: Object.fromEntries(fields.map(({ path, name }) => [name, `$${path}`])) },
    // Each part of a path may be an array.
    ...fields.flatMap(({ path, name }) => path.split('.').map(() => unwind(name))),
    {
      $group: {
        _id: Object.fromEntries(fields.map(({ name }) => [name, { $ifNull: [`$${name}`, null] }])),
        // The hash keeps two ids apart that are equal under the index's collation.
        rows: { $addToSet: { id: '$_id', hash: { $toHashedIndexKey: '$_id' } } },
      },
    },
    { $match: { 'rows.1': { $exists: true } } },
    { $unwind: '$rows' },
    { $project: { _id: '$rows.id' } },
  ];
  return target.aggregateKeys(pipeline, { collation: collationOf(index), allowDiskUse: true, signal }, MOST_KEY_BYTES);
}
