import { Queries, requireCapability, type Document, type Feed, type Model, type ModelOptions } from '@tailrace/core';
import { closedError, modelOf, onAbort, supervisorOf } from '@tailrace/core/internal';
import { Hub } from './hub.js';
import type { LiveQuery } from './live-query.js';
import { planOf, type LiveQueryOptions } from './options.js';

/** Leaves room within an id's 200 characters. */
const LONGEST_NAME = 150;

export interface LiveQueries {
  /** Resolves once the first result is complete. */
  readonly liveQuery: <T = Document>(options: LiveQueryOptions) => Promise<LiveQuery<T>>;
}

/** Numbers the streams, since the last one of a collection may still be closing when the next opens. */
let streams = 0;

/** Live queries on a feed, with one stream for each collection. */
export function liveQueries(feed: Feed, options?: ModelOptions): LiveQueries & Model {
  const source = requireCapability(feed, Queries, 'liveQueries()');
  const supervisor = supervisorOf(feed, options);
  const hubs = new Map<string, Hub>();

  function hubOf(collection: string): Hub {
    const known = hubs.get(collection);
    if (known) return known;
    const hub = new Hub(supervisor, source, `live-query:${collection.slice(0, LONGEST_NAME)}#${++streams}`, collection);
    hubs.set(collection, hub);
    onAbort(hub.ended, () => hubs.delete(collection));
    return hub;
  }

  async function liveQuery<T>(given: LiveQueryOptions): Promise<LiveQuery<T>> {
    const plan = planOf(given);
    if (supervisor.closing) throw closedError();
    return (await hubOf(plan.collection).open(plan)) as LiveQuery<T>;
  }

  return { ...modelOf(feed, supervisor), liveQuery };
}
