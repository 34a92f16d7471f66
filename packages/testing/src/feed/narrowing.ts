// Decides which of a subscription's documents a backfill sends.

import { isRegExp } from 'node:util/types';
import type { Backfill, BackfillOptions, Document, FeedSource, Filter } from '@tailrace/core';
import { invalidOption, quote } from '@tailrace/core/internal';
import { checkBackfillQuery } from '@tailrace/filter/internal';
import { sortKey } from '../values/sort-key.js';
import { whereOf } from './filter.js';
import type { Namespace } from './history.js';
import type { Row } from './rows.js';
import { selects, watches } from './view.js';

const ANY = /^/;
const WHERE = "a backfill's where";

export interface Narrowing {
  includes(namespace: Namespace): boolean;
  /** Whether the backfill passes the document, and so counts it. */
  passes(row: Row): boolean;
  /** Throws if only a server could decide. */
  sends(row: Row): boolean;
}

/** Refuses what the real source would, and a query that needs a server. */
export function checkBackfill(id: string, source: FeedSource, home: string, options: BackfillOptions): void {
  checkBackfillQuery(options.where, options.ids);
  whereOf(options, WHERE);
  for (const option of ['database', 'collection'] as const) {
    const [names = [], watched] = [options[option], source[option] ?? home];
    const stray = isRegExp(names) ? undefined : [names].flat().find((name) => !selects(watched, name));
    if (stray !== undefined)
      throw invalidOption(option, `one that ${quote(id)} watches, which is ${quote(watched)}`, stray);
  }
}

export function narrowingOf(
  { only, except }: Pick<Backfill, 'only' | 'except'>,
  { collation }: Filter,
  home: string,
  decode: (text: string) => Document,
): Narrowing {
  const queryOf = (text: string) => whereOf({ where: decode(text), collation }, WHERE);
  const wanted = { database: only.database ?? ANY, collection: only.collection ?? ANY };
  const where = only.where === undefined ? undefined : queryOf(only.where);
  const ids = only.ids === undefined ? undefined : new Set((decode(only.ids).ids as unknown[]).map(sortKey));
  const coveredBy = except?.where.map(queryOf) ?? [];
  const wasWatched = (namespace: Namespace) => except !== undefined && watches(except, namespace, home);
  return {
    includes: (namespace) => watches(wanted, namespace, home) && (coveredBy.length > 0 || !wasWatched(namespace)),
    passes: ({ document }) => ids?.has(sortKey(document._id)) ?? true,
    sends(row) {
      const matches = (query: typeof where) => query?.matches(row.document) ?? true;
      return matches(where) && !(wasWatched(row) && coveredBy.every(matches));
    },
  };
}
