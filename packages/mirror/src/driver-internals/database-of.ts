// A user may give just a `Collection` as the target, and the mirror also needs its `Db`. The public `collection.db`
// exists only from driver 6.20. Before that, the only way is the internal field `collection.client`.

import type { Collection, Db, MongoClient } from 'mongodb';

export function databaseOf(collection: Collection): Db {
  return collection.db ?? (collection as { client?: MongoClient }).client?.db(collection.dbName);
}
