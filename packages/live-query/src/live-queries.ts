import {
  PointInTimeReads,
  Positions,
  Queries,
  requireCapability,
  type Document,
  type Feed,
  type Model,
  type ModelOptions,
} from '@tailrace/core';
import { closedError, modelOf, onAbort, supervisorOf } from '@tailrace/core/internal';
import { CollectionQueries } from './collection-queries.js';
import { checkSource } from './fetch-rows.js';
import type { LiveQuery, LiveQueryWithTotal } from './live-query.js';
import { planOf, type LiveQueryOptions } from './options.js';
import { nameOf, type Namespace } from './result/row.js';

/** Keeps the stream's id within the limit of 200 characters. */
const LONGEST_NAME = 150;

export interface LiveQueries {
  /** Resolves once the first result is complete. */
  readonly liveQuery: <T = Document>(options: LiveQueryOptions) => Promise<LiveQuery<T>>;
}

/** What `liveQueries` and `createTailrace` give. The type of the query follows from the option `total`. */
export interface LiveQueriesWithTotal extends LiveQueries {
  /** Resolves once the first result is complete. */
  readonly liveQuery: {
    <T = Document>(options: LiveQueryOptions & { readonly total: true }): Promise<LiveQueryWithTotal<T>>;
    <T = Document>(options: LiveQueryOptions): Promise<LiveQuery<T>>;
  };
}

/** Makes each stream's id unique, since a collection's previous stream may still be closing when the next one opens. */
let streams = 0;

/** Live queries on a feed, with one stream for each collection. */
export function liveQueries(feed: Feed, options?: ModelOptions): LiveQueriesWithTotal & Model {
  const source = requireCapability(feed, Queries, 'liveQueries()');
  const supervisor = supervisorOf(feed, options);
  const collections = new Map<string, CollectionQueries>();

  function queriesOn(namespace: Namespace): CollectionQueries {
    const { database, collection } = namespace;
    const key = nameOf(namespace);
    const known = collections.get(key);
    if (known) return known;
    const name = database === undefined ? collection : `${database}.${collection}`;
    const queries = new CollectionQueries(
      supervisor,
      feed,
      source,
      `live-query:${name.slice(0, LONGEST_NAME)}#${++streams}`,
      namespace,
    );
    collections.set(key, queries);
    onAbort(queries.ended, () => collections.delete(key));
    return queries;
  }

  async function liveQuery(given: LiveQueryOptions): Promise<LiveQueryWithTotal> {
    const plan = planOf(given, feed.capability(Positions)?.scope);
    if (supervisor.closing) throw closedError();
    checkSource(source, plan);
    if (plan.isPaged) requireCapability(feed, PointInTimeReads, 'A live query with skip or total');
    return queriesOn(plan.namespace).open(plan);
  }

  return { ...modelOf(feed, supervisor), liveQuery: liveQuery as LiveQueriesWithTotal['liveQuery'] };
}
