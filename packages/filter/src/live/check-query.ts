import type { Collation, Document } from '@tailrace/core';
import { checkRepeatable } from '../check/check-repeatable.js';
import { checkValue } from '../check/check-value.js';
import { checkWhere } from '../check/check-where.js';
import { compileMatcher } from '../matcher/compile-matcher.js';
import { parseProjection, type Projection } from '../projection/parse-projection.js';
import { projectDocument } from '../projection/project-document.js';
import { parseSort, withTieBreaker, type Sort } from '../sort/parse-sort.js';
import { sortTreeOf } from '../sort/sort-keys.js';
import { sortOrder, sortValueOf, type SortValue } from '../sort/sort-value.js';
import { copyValue } from '../values/copy-value.js';
import { valueText } from '../values/value-text.js';
import { equalitiesOf, type Equality } from './equalities.js';
import { fetchProjection, nearPathOf } from './find-arguments.js';

export interface QuerySpec {
  where?: Document | undefined;
  project?: Document | undefined;
  /** An object, a `Map` or an array of pairs. */
  sort?: Document | undefined;
}

export interface CheckedQuery {
  /** Equal for equal queries, in whatever order `where` and `project` list their top-level keys. */
  readonly identity: string;
  /**
   * The arguments for the server's `find`. `sort` includes `_id`, unless it is empty so that the server orders by
   * distance. `projection` keeps every field that `project` and `sortValue` read.
   */
  readonly find: { where: Document; projection: Document | undefined; sort: Sort };
  /** Applies the `project` option as `find` would. Without that option, it returns the document itself. */
  readonly project: (document: Document) => Document;
  /**
   * Extracts the values that decide a document's place in the order. The result is plain data, and is deeply equal for
   * a whole document and for one that was fetched with `find.projection`.
   */
  readonly sortValue: (document: Document) => unknown;
  readonly under: (collation: Collation | undefined) => CollatedQuery;
}

/** A query under one collation. A result of `undefined` means that only the server can decide. */
export interface CollatedQuery {
  /** Takes the whole document, not a projected one. */
  readonly matches: (document: Document) => boolean | undefined;
  /** Orders two results of `sortValue`. */
  readonly compare: (a: unknown, b: unknown) => number | undefined;
  /**
   * Conditions for routing. For each of them, a matching document has one of its `keys` among `keysAt(document, path)`.
   */
  readonly equalities: readonly Equality[];
}

/**
 * Throws `INVALID_OPTIONS` for bad input. The result holds a copy of the query, so the caller may change the original.
 */
export function checkQuery(spec: QuerySpec): CheckedQuery {
  const where = spec.where === undefined ? {} : whereOf(spec.where);
  const projection = spec.project === undefined ? undefined : projectionOf(spec.project);
  const given = parseSort('sort', spec.sort === undefined ? {} : spec.sort);
  // Any sort, even one that only breaks ties, would replace the order by distance.
  const nearPath = given.length === 0 ? nearPathOf(where) : undefined;
  const orderedBy = withTieBreaker('sort', nearPath === undefined ? given : [[nearPath, 1]]);
  const sort = nearPath === undefined ? orderedBy : [];
  const tree = sortTreeOf(orderedBy);

  const clauses = Object.entries(where).map(valueText).toSorted();
  return {
    identity: JSON.stringify([clauses, projection?.keeps, projection?.paths.toSorted(), sort]),
    find: { where, projection: fetchProjection(projection, orderedBy), sort },
    project: (document) => (projection ? projectDocument(projection, document) : document),
    sortValue: (document) => sortValueOf(document, tree),
    under(collation) {
      const collated = collation !== undefined && collation.locale !== 'simple';
      const order = sortOrder(sort, collated);
      return {
        matches: compileMatcher(where, collation),
        compare: (a, b) => (nearPath === undefined ? order(a as SortValue, b as SortValue) : undefined),
        equalities: equalitiesOf(where, collated).map(({ path, keys }) => ({ path, keys })),
      };
    },
  };
}

function whereOf(where: unknown): Document {
  checkValue('where', where);
  checkWhere('where', where, 'find');
  checkRepeatable('where', where, 'find');
  return copyValue('where', where) as Document;
}

function projectionOf(project: unknown): Projection | undefined {
  checkValue('project', project);
  return parseProjection(project, 'project', 'your code');
}
