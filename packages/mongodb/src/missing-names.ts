// Warns of names that select nothing. A subscription waits for a collection or a database that does not exist yet, so
// a typing mistake would otherwise go unnoticed.

import type { Context, FeedSource } from '@tailrace/core';
import { mapInBatches, nearNames } from '@tailrace/core/internal';
import { FEW_DATABASES, readCatalog, readDatabaseNames, readDatabases, readSelected } from './server/catalog.js';
import { missingOf, type SourceInfo } from './server/source-info.js';
import { databaseOf } from './server/target.js';

export async function warnOfMissing(info: SourceInfo, source: FeedSource, context: Context): Promise<void> {
  const { db, selection, collections } = info;
  const { signal, notify } = context;
  if (!selection.databases) return collections.length > 0 ? undefined : warnOfPattern(info, source, context);

  const missing = missingOf(info);
  const incomplete = new Set(missing.map(({ database }) => database));
  const found = new Set(collections.map(({ database }) => database));
  const lacking = selection.databases.filter((database) => incomplete.has(database) || !found.has(database));
  let databaseNames: Promise<string[]> | undefined;
  await mapInBatches(lacking, async (database) => {
    const names = (await readCatalog(databaseOf(db, { database }), undefined, signal)).map(({ name }) => name);
    const isHome = database === db.databaseName;
    const others = !isHome && names.length === 0 && (await (databaseNames ??= readDatabaseNames(db, signal)));
    if (others && !others.includes(database)) {
      return notify({ type: 'database-missing', database, nearNames: nearNames(database, others) });
    }
    const notice = { type: 'collection-missing', ...(!isHome && { database }) } as const;
    if (!selection.names) return notify({ ...notice, collection: String(source.collection), nearNames: [] });
    for (const { name } of missing.filter((each) => each.database === database)) {
      notify({ ...notice, collection: name, nearNames: nearNames(name, names) });
    }
  });
}

/** For a pattern of databases. It stops at the first databases that have a selected collection. */
async function warnOfPattern({ db, selection }: SourceInfo, source: FeedSource, { signal, notify }: Context) {
  const databases = await readDatabases(db, selection, signal);
  const [first] = databases;
  if (first === undefined)
    return notify({ type: 'database-missing', database: String(source.database), nearNames: [] });
  for (let at = 0; at < databases.length; at += FEW_DATABASES) {
    if ((await readSelected(db, selection, databases.slice(at, at + FEW_DATABASES), signal)).length > 0) return;
  }
  const names = (await readCatalog(databaseOf(db, { database: first }), undefined, signal)).map(({ name }) => name);
  for (const collection of selection.names ?? [String(source.collection)]) {
    const near = selection.names ? nearNames(collection, names) : [];
    notify({ type: 'collection-missing', database: String(source.database), collection, nearNames: near });
  }
}
