import type { Document } from '@tailrace/core';
import { deepFreeze, invalidOption } from '@tailrace/core/internal';
import type { LiveEvent, LiveQuery, LiveQueryOptions, TotalEvent } from '@tailrace/live-query';
import { convertBson } from '@tailrace/mongodb';
import { hydratorOf, type Conversion } from './documents.js';
import { refuseSourceOptions } from './model.js';
import type { LiveHost } from './options.js';
import { withSchema, type Settings } from './query/filter.js';
import { checkHost, locate } from './source/locate.js';

type Event = LiveEvent | TotalEvent;
/** `serveEvents` reads this, to tell a client where each update ends. */
type Stepped = { readonly atEndOfStep?: boolean | undefined };

export async function liveQuery(
  settings: Settings,
  host: LiveHost,
  given: Omit<LiveQueryOptions, 'collection'>,
): Promise<LiveQuery<Document, Event>> {
  const { model } = settings;
  checkHost(host, 'liveQuery');
  if (typeof given !== 'object' || given === null)
    throw invalidOption('liveQuery', 'given an object of options', given);
  refuseSourceOptions('liveQuery', model, given);
  const options = withSchema(settings, given, '');
  const { names, bson } = await locate(model, host);
  const query = await host.liveQuery({ ...options, ...names });
  const hydrate = settings.hydrate ? hydratorOf(model, options.project) : undefined;
  return bson || hydrate ? converted(query, { bson, hydrate }) : query;
}

function converted(query: LiveQuery<Document, Event>, { bson, hydrate }: Conversion): LiveQuery<Document, Event> {
  const lean = <T>(value: T): T => (bson ? deepFreeze(convertBson(value, bson)) : value);
  // A row that has not changed is the same object in every result, so it is converted once.
  const rows = new WeakMap<Document, Document>();
  function rowOf(document: Document): Document {
    let row = rows.get(document);
    if (!row) rows.set(document, (row = hydrate ? hydrate(lean(document)) : lean(document)));
    return row;
  }

  function eventConverter(): (event: Event) => Event {
    // Hydrating a field takes its whole document, for the discriminator and for the schema's hooks.
    const seen = new Map<string, Document>();
    function differenceOf({ key, fields, cleared }: LiveEvent & { type: 'changed' }) {
      if (!hydrate) return { fields: lean(fields) };
      const document = { ...seen.get(key), ...fields };
      for (const name of cleared) delete document[name];
      seen.set(key, document);
      const row = rowOf(document);
      const valueOf = (name: string): unknown => row.get(name, null, { getters: false });
      // A field that is gone gets its default, if it has one.
      const names = [...Object.keys(fields), ...cleared.filter((name) => valueOf(name) !== undefined)];
      return {
        fields: Object.fromEntries(names.map((name) => [name, valueOf(name)])),
        cleared: cleared.filter((name) => !names.includes(name)),
      };
    }

    return (event) => {
      if (event.type === 'ready' || event.type === 'total') return event;
      const id = lean(event.id);
      if (event.type === 'changed') return { ...event, id, ...differenceOf(event) };
      if (event.type === 'removed') {
        seen.delete(event.key);
        return { ...event, id };
      }
      if (hydrate) seen.set(event.key, event.document);
      return { ...event, id, document: rowOf(event.document) };
    };
  }

  return {
    ...query,
    current: () => query.current().map(rowOf),
    results: () => mapped(query.results(), (result) => result.map(rowOf)),
    [Symbol.asyncIterator]: () => mapped(query[Symbol.asyncIterator](), eventConverter()),
  };
}

/** It is not a generator, because `return` must end a `next` that is waiting. */
function mapped<T>(source: AsyncIterator<T> & Stepped, map: (item: T) => T): AsyncIterableIterator<T> & Stepped {
  return {
    get atEndOfStep() {
      return source.atEndOfStep;
    },
    async next() {
      const result = await source.next();
      return result.done ? result : { done: false, value: map(result.value) };
    },
    return: async () => (await source.return?.()) ?? { done: true, value: undefined },
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}
