import type { Document } from '@tailrace/core';
import type { Projection } from '../projection/parse-projection.js';
import type { Sort } from '../sort/parse-sort.js';

/** When an index holds every field asked for, the server answers from it, with null for a field that is missing. */
const IN_NO_INDEX = '_tailraceUnindexed';

/** Whole top-level fields only, so that arrays and references arrive just as they do in a change. */
export function fetchProjection(projection: Projection | undefined, sort: Sort): Document | undefined {
  if (!projection) return undefined;
  const { keeps, tree } = projection;
  const sorted = sort.map(([path]) => path.split('.')[0]!);
  const names = keeps
    ? [...sorted, ...tree.keys(), IN_NO_INDEX]
    : [...tree.keys()].filter((name) => tree.get(name) === true && !sorted.includes(name));
  if (names.length === 0 || names.some((name) => name.startsWith('$'))) return undefined;
  return Object.fromEntries(names.map((name) => [name, Number(keeps)]));
}
