// Finds the databases and collections that stored subscriptions watch.

import type { BackfillOptions, FeedSource } from '@tailrace/core';
import { INTERNAL_DATABASES, mapInBatches } from '@tailrace/core/internal';
import type { Collection, Db } from 'mongodb';

export function selects(names: FeedSource['collection'], name: string): boolean {
  // With the flag "g", `test` would depend on the call before it.
  return names instanceof RegExp ? name.search(names) >= 0 : [names].flat().includes(name);
}

/** The databases that the sources watch, besides the URL's. */
export async function otherDatabasesOf(db: Db, sources: readonly FeedSource[]): Promise<string[]> {
  const selected = sources.flatMap(({ database }) => database ?? []);
  const patterns = selected.filter((each) => each instanceof RegExp);
  const listed = patterns.length > 0 ? (await db.admin().listDatabases({ nameOnly: true })).databases : [];
  const matched = listed.map(({ name }) => name).filter((name) => patterns.some((pattern) => selects(pattern, name)));
  const names = new Set([...selected.filter((each) => typeof each === 'string'), ...matched]);
  return [...names].filter((name) => name !== db.databaseName && !INTERNAL_DATABASES.includes(name));
}

/** The existing collections of the source that a backfill with these options reads. */
export async function collectionsOf(db: Db, source: FeedSource, only: BackfillOptions): Promise<Collection[]> {
  const home = db.databaseName;
  const databases = [home, ...(await otherDatabasesOf(db, [source]))].filter(
    (name) => selects(source.database ?? home, name) && selects(only.database ?? name, name),
  );
  const isRead = (name: string) =>
    !name.startsWith('system.') && selects(source.collection, name) && selects(only.collection ?? name, name);
  const found = await mapInBatches(databases, async (database) => {
    const each = db.client.db(database, { readPreference: 'primary' });
    const listed = each.listCollections({ type: 'collection' }, { nameOnly: true, authorizedCollections: true });
    return (await listed.toArray()).filter(({ name }) => isRead(name)).map(({ name }) => each.collection(name));
  });
  return found.flat();
}
