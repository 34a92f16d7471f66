import type { Document } from '@tailrace/core';
import type { Projection } from '../projection/parse-projection.js';
import { isOperators, LOGICAL_OPERATORS } from '../query/syntax.js';
import type { Sort } from '../sort/parse-sort.js';

/**
 * A field that no index has. It keeps the server from answering from an index alone, which would give null for a field
 * that is missing.
 */
const IN_NO_INDEX = '_tailraceUnindexed';

/**
 * The projection for a live query's fetch. It names only whole top-level fields, so that arrays and DBRefs arrive just
 * as they do in a change.
 */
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

const NEAR_OPERATORS = ['$near', '$nearSphere', '$geoNear'];

/**
 * The field of a checked query's `$near` condition. Without a sort, the server orders by it. It allows only one such
 * field.
 */
export function nearPathOf(where: Document): string | undefined {
  for (const [key, condition] of Object.entries(where)) {
    if (LOGICAL_OPERATORS.includes(key)) {
      const path = (condition as Document[]).map(nearPathOf).find((each) => each !== undefined);
      if (path !== undefined) return path;
    } else if (isOperators(condition) && NEAR_OPERATORS.some((operator) => operator in condition)) {
      return key;
    }
  }
  return undefined;
}
