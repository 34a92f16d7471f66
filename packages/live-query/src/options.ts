import { TailraceError, type Collation, type Document, type Duration } from '@tailrace/core';
import {
  checkChoice,
  checkCount,
  checkDatabaseName,
  checkKeys,
  invalidOption,
  parseDuration,
} from '@tailrace/core/internal';
import { checkQuery, type CheckedQuery } from '@tailrace/filter';
import type { Namespace } from './result/row.js';

type Direction = 1 | -1 | 'asc' | 'desc' | 'ascending' | 'descending';
/** The score of the query's `$text`, with the best match first. */
type TextScore = { readonly $meta: 'textScore' };

export interface LiveQueryOptions {
  /** One name. Tailrace's own database by default. */
  readonly database?: string | undefined;
  readonly collection: string;
  /** A MongoDB query. */
  readonly where?: Document | undefined;
  /** Fields to keep (`1`) or to leave out (`0`). A field with `{ $meta: 'textScore' }` gets the score. */
  readonly project?: Document | undefined;
  /** Ties are broken by `_id`. */
  readonly sort?:
    | Readonly<Record<string, number | Exclude<Direction, number> | TextScore>>
    | ReadonlyMap<string, Direction | TextScore>
    | readonly (readonly [string, Direction | TextScore])[]
    | undefined;
  /** How `where` and `sort` compare text. The collection's own collation by default. */
  readonly collation?: Collation | undefined;
  /** The number of matches that come before the first row. */
  readonly skip?: number | undefined;
  readonly limit?: number | undefined;
  /** Keeps the number of all matches current, whatever `skip` and `limit` are. */
  readonly total?: boolean | undefined;
  /** How often the query is repeated if the collection has no change stream. `'10s'` by default. */
  readonly pollEvery?: Duration | undefined;
  /** A result with more rows fails with `RESULT_TOO_LARGE`. 10,000 by default. */
  readonly maxRows?: number | undefined;
}

export interface Plan {
  /** Equal for queries that can share their state. */
  readonly identity: string;
  readonly namespace: Namespace;
  readonly query: CheckedQuery;
  readonly skip: number;
  readonly limit: number | undefined;
  readonly hasTotal: boolean;
  /** It has a `skip` or a total, and so depends on matches that are not among its rows. */
  readonly isPaged: boolean;
  readonly pollEveryMs: number;
  readonly maxRows: number;
}

const MOST_ROWS = 100_000_000;

/** `home` is the feed's own database. */
export function planOf(options: LiveQueryOptions, home?: string): Plan {
  checkKeys('liveQuery', options, [
    'database',
    'collection',
    'where',
    'project',
    'sort',
    'collation',
    'skip',
    'limit',
    'total',
    'pollEvery',
    'maxRows',
  ]);
  const { database, collection, where, project, sort, collation, skip = 0 } = options;
  if (typeof collection !== 'string' || collection === '' || /[$\0]/.test(collection)) {
    throw invalidOption('collection', 'one name, without "$" or NUL', collection);
  }
  if (database !== undefined && typeof database !== 'string') {
    throw invalidOption('database', 'one name (make a query for each database)', database);
  }
  const other = database !== undefined && database !== home && { database: checkDatabaseName(database) };
  const query = checkQuery({ where, project, sort, collation });
  if (!Number.isSafeInteger(skip) || skip < 0) throw invalidOption('skip', 'a whole number from 0', skip);
  const hasTotal = checkChoice('total', options.total === undefined ? false : options.total, [true, false]);
  const limit = options.limit === undefined ? undefined : checkCount('limit', options.limit);
  const maxRows = checkCount('maxRows', options.maxRows ?? 10_000);
  if (maxRows > MOST_ROWS) throw invalidOption('maxRows', `at most ${MOST_ROWS}`, maxRows);
  if (limit !== undefined && limit > maxRows) {
    throw new TailraceError(
      'RESULT_TOO_LARGE',
      `A limit of ${limit} is above maxRows, ${maxRows}. Lower limit, or raise maxRows.`,
    );
  }
  const pollEveryMs = parseDuration('pollEvery', options.pollEvery ?? '10s');
  if (pollEveryMs === 0) throw invalidOption('pollEvery', 'above zero', options.pollEvery);
  return {
    identity: `${skip}/${limit}/${hasTotal}/${maxRows}/${pollEveryMs}/${query.identity}`,
    namespace: { ...other, collection },
    query,
    skip,
    limit,
    hasTotal,
    isPaged: skip > 0 || hasTotal,
    pollEveryMs,
    maxRows,
  };
}
