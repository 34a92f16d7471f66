import { mapInBatches } from '@tailrace/core/internal';
import type { Key } from '../bson/key.js';
import { readInChunks, type Fits } from '../chunks.js';
import type { IndexSpec } from '../indexes/index-spec.js';
import type { Pair } from '../pair/pair.js';
import { collationOf, indexedHash, sameKeyFilter } from './index-keys.js';

/** The limit for one row and one index. A row with a long array may have more blockers, which the next pass finds. */
const MOST_BLOCKERS = { rows: 100, keyBytes: 8 * 1024 };

/** A row of the source that cannot be written, because other rows of the target have its key in a unique index. */
export interface Conflict {
  readonly row: Key;
  readonly index: IndexSpec;
  /** The target's rows that have the key. */
  readonly blockers: readonly Key[];
  /** The blockers that the source has since deleted, or whose indexed values it has changed. */
  readonly outdated: readonly Key[];
  /** The source has the same conflict: one read of it showed the row and every blocker with these same values. */
  readonly isInSource: boolean;
}

/** Finds the conflicts that writing these rows would cause, a few hundred rows at a time. */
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
  const options = { collation: collationOf(index), limit: MOST_BLOCKERS.rows, signal };
  const searches = await mapInBatches(originals, async ([row, document]) => {
    const filter = sameKeyFilter(target.codec, index, document);
    const blocking = filter
      ? await target.find(filter, options, indexed, row.length + MOST_BLOCKERS.keyBytes)
      : new Map<Key, string>();
    blocking.delete(row);
    return { row, document, blocking };
  });

  const found = searches.filter(({ blocking }) => blocking.size > 0);
  const now = await source.lookUp(
    new Set(found.flatMap(({ row, blocking }) => [row, ...blocking.keys()])),
    indexed,
    signal,
  );
  return found.map(({ row, document, blocking }) => {
    const blockers = [...blocking.keys()];
    const outdated = blockers.filter((key) => now.get(key) !== blocking.get(key));
    const isInSource = outdated.length === 0 && now.get(row) === indexedHash(index, document);
    return { row, index, blockers, outdated, isInSource };
  });
}
