import type { Collation, Document } from '@tailrace/core';
import { checkCollation } from '../check/check-filter.js';
import { checkRepeatable } from '../check/check-repeatable.js';
import { checkValue } from '../check/check-value.js';
import { checkWhere } from '../check/check-where.js';
import { compileMatcher } from '../matcher/compile-matcher.js';
import { parseProjection, type Projection } from '../projection/parse-projection.js';
import { projectDocument } from '../projection/project-document.js';
import { pathsRead } from '../query/paths-read.js';
import { parseSort, withTieBreaker, type Sort } from '../sort/parse-sort.js';
import { sortTreeOf } from '../sort/sort-keys.js';
import { sortOrder, sortValueOf, type SortValue } from '../sort/sort-value.js';
import { copyValue } from '../values/copy-value.js';
import { valueText } from '../values/value-text.js';
import { equalitiesOf, type Equality } from './equalities.js';
import { fetchProjection, nearPathOf } from './find-arguments.js';
import { projectScored, SCORE_FIELD, searchesText, splitScore } from './text-score.js';

export interface QuerySpec {
  where?: Document | undefined;
  project?: Document | undefined;
  /** An object, a `Map` or an array of pairs. */
  sort?: Document | undefined;
  collation?: Collation | undefined;
}

export interface CheckedQuery {
  /** Equal for equal queries, in whatever order `where` and `project` list their top-level keys. */
  readonly identity: string;
  /**
   * The arguments for the server's `find`. `sort` includes `_id`, unless it is empty so that the server orders by
   * distance. `projection` keeps every field that `project` and `sortValue` read.
   */
  readonly find: { where: Document; projection: Document | undefined; sort: Sort };
  /** The query's own collation, which replaces that of the collection. */
  readonly collation: Collation | undefined;
  /** If the query sorts by its text score or shows it, the field in which a fetched document must have the score. */
  readonly textScoreAs: string | undefined;
  /** Whether `where` has `$near` or the like. */
  readonly isNear: boolean;
  /** The top-level fields that decide whether a document matches, and where it sorts. */
  readonly fieldsRead: readonly string[] | 'all';
  /** Applies the `project` option as `find` would. Without that option, it returns the document itself. */
  readonly project: (document: Document) => Document;
  /**
   * Extracts the values that decide a document's place in the order. The result is plain data, and is deeply equal for
   * a whole document and for one that was fetched with `find.projection`.
   */
  readonly sortValue: (document: Document) => unknown;
  /** Takes the collection's collation. */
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
  const hasScore = searchesText(where);
  const { projection, scoreNames } = projectionOf(spec.project, hasScore);
  const collation = spec.collation === undefined ? undefined : collationOf(spec.collation);
  const given = parseSort('sort', spec.sort === undefined ? {} : spec.sort, hasScore);
  // Any sort, even one that only breaks ties, would replace the order by distance.
  const nearPath = nearPathOf(where);
  const isByDistance = nearPath !== undefined && given.length === 0;
  const orderedBy = withTieBreaker('sort', isByDistance ? [[nearPath, 1]] : given);
  const sort = isByDistance ? [] : orderedBy;
  const tree = sortTreeOf(orderedBy);
  const usesScore = scoreNames.length > 0 || (hasScore && sort.some(([path]) => path === SCORE_FIELD));
  const project = (document: Document) => (projection ? projectDocument(projection, document) : document);

  const clauses = Object.entries(where).map(valueText).toSorted();
  const fields = [projection?.keeps, projection?.paths.toSorted(), scoreNames.toSorted()];
  return {
    identity: JSON.stringify([clauses, fields, sort, collation && Object.entries(collation).map(String).toSorted()]),
    find: { where, projection: fetchProjection(projection, orderedBy), sort },
    collation,
    textScoreAs: usesScore ? SCORE_FIELD : undefined,
    isNear: nearPath !== undefined,
    // The fields of a text index are not known here.
    fieldsRead: hasScore ? 'all' : fieldsRead(where, orderedBy),
    project: usesScore ? (document) => projectScored(document, scoreNames, project) : project,
    sortValue: (document) => sortValueOf(document, tree),
    under(ofCollection) {
      const used = collation ?? ofCollection;
      const collated = used !== undefined && used.locale !== 'simple';
      const order = sortOrder(sort, collated);
      const matches = compileMatcher(where, used);
      return {
        // A document can match by another clause of an `$or`, but only the server has its score.
        matches: usesScore ? (document) => (matches(document) === false ? false : undefined) : matches,
        compare: (a, b) => (isByDistance ? undefined : order(a as SortValue, b as SortValue)),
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

function projectionOf(project: unknown, hasScore: boolean): { projection?: Projection; scoreNames: string[] } {
  if (project === undefined) return { scoreNames: [] };
  checkValue('project', project);
  const { names, rest } = splitScore(project, hasScore);
  return { projection: parseProjection(rest, 'project', 'your code'), scoreNames: names };
}

function collationOf(collation: Collation): Collation {
  checkCollation('collation', collation);
  return Object.fromEntries(Object.entries(collation).filter(([, value]) => value !== undefined)) as Collation;
}

function fieldsRead(where: Document, sort: Sort): CheckedQuery['fieldsRead'] {
  const paths = pathsRead(where);
  if (paths === 'all') return paths;
  return [...new Set([...paths, ...sort.map(([path]) => path)].map((path) => path.split('.')[0]!))];
}
