// Turns a stored backfill into the collections that it reads, and into the queries for each of them.

import { isRegExp } from 'node:util/types';
import type { Backfill, Document, FeedSource } from '@tailrace/core';
import type { Bson } from '../bson/library.js';
import type { Namespace } from '../server/catalog.js';
import { selectionOf } from '../server/selection.js';

const ANY = /^/;

/** What a backfill asks of one collection, beside the subscription's own filter. */
export interface Narrowing {
  readonly where: readonly Document[];
  readonly ids: readonly unknown[] | undefined;
}

/** The driver sends a query in this very form, so the decoded query means the same to the server. */
export function encodeQuery(query: Document, bson: Bson): string {
  return Buffer.from(bson.serialize(query)).toString('base64');
}

function decodeQuery(text: string, bson: Bson): Document {
  return bson.deserialize(Buffer.from(text, 'base64'), { promoteValues: false, bsonRegExp: true });
}

/** Returns a function that gives `undefined` for a collection of the subscription that the backfill leaves out. */
export function narrowingOf(
  { only, except }: Pick<Backfill, 'only' | 'except'>,
  home: string,
  bson: Bson,
): (collection: Namespace) => Narrowing | undefined {
  const wanted = selectionOf({ database: only.database ?? ANY, collection: only.collection ?? ANY }, home);
  const where = only.where === undefined ? [] : [decodeQuery(only.where, bson)];
  const ids = only.ids === undefined ? undefined : (decodeQuery(only.ids, bson).ids as unknown[]);
  const covered = except && selectionOf(except, home);
  const coveredBy = except?.where.map((each) => decodeQuery(each, bson)) ?? [];
  return ({ database, name }) => {
    if (!wanted.has(database, name)) return undefined;
    if (!covered?.has(database, name)) return { where, ids };
    return coveredBy.length === 0 ? undefined : { where: [...where, { $nor: [{ $and: coveredBy }] }], ids };
  };
}

/** The source to list the collections of. One tenant's backfill must not list the databases of all the others. */
export function sourceToList(source: FeedSource, { database }: Backfill['only'], home: string): FeedSource {
  if (database === undefined || isRegExp(database)) return source;
  const selection = selectionOf(source, home);
  const databases = [database].flat().filter((name) => selection.has(name));
  return databases.length > 0 ? { ...source, database: databases } : source;
}
