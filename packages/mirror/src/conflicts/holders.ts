import { mapInBatches } from '@tailrace/core/internal';
import type { Key } from '../bson/key.js';
import type { IndexSpec } from '../indexes/index-spec.js';
import { readInChunks, type Fits } from '../pair/byte-limit.js';
import type { Pair } from '../pair/pair.js';
import { collationOf, indexedHash, sameKeyFilter } from './index-keys.js';

/** For one row under one index. A row with a long array may have more, which the next pass finds. */
const MOST_HOLDERS = { rows: 100, keyBytes: 8 * 1024 };

/** The target's other rows that hold a key which the source's `row` needs. */
export interface Conflict {
  readonly row: Key;
  readonly index: IndexSpec;
  readonly holders: readonly Key[];
  /** Those of the holders that the source has deleted, or has given other indexed values. */
  readonly outdated: readonly Key[];
  /** One read of the source showed the row and every holder with these very values. */
  readonly isInSource: boolean;
}

/** The conflicts that writing these rows would meet, a few hundred rows at a time. */
export async function* findConflicts(
  pair: Pair,
  indexes: readonly IndexSpec[],
  rows: readonly Key[],
  signal: AbortSignal,
): AsyncIterable<Conflict[]> {
  const readRows = (chunk: readonly Key[], fits: Fits) => {
    const keep = (document: Uint8Array, key: Key) => (fits(key, document) ? Buffer.from(document) : undefined);
    return pair.source.lookUp(chunk, { keep }, signal);
  };
  for await (const originals of readInChunks(rows, readRows)) {
    for (const index of indexes) yield await conflictsUnder(pair, index, [...originals] as [Key, Buffer][], signal);
  }
}

async function conflictsUnder(
  { source, target }: Pair,
  index: IndexSpec,
  originals: readonly [Key, Buffer][],
  signal: AbortSignal,
): Promise<Conflict[]> {
  const indexed = { keep: (document: Uint8Array) => indexedHash(index, document) };
  const options = { collation: collationOf(index), limit: MOST_HOLDERS.rows, signal };
  const searches = await mapInBatches(originals, async ([row, document]) => {
    const filter = sameKeyFilter(target.codec, index, document);
    const held = filter
      ? await target.find(filter, options, indexed, row.length + MOST_HOLDERS.keyBytes)
      : new Map<Key, string>();
    held.delete(row);
    return { row, document, held };
  });

  const found = searches.filter(({ held }) => held.size > 0);
  const now = await source.lookUp(new Set(found.flatMap(({ row, held }) => [row, ...held.keys()])), indexed, signal);
  return found.map(({ row, document, held }) => {
    const holders = [...held.keys()];
    const outdated = holders.filter((key) => now.get(key) !== held.get(key));
    const isInSource = outdated.length === 0 && now.get(row) === indexedHash(index, document);
    return { row, index, holders, outdated, isInSource };
  });
}
