import type { Document } from '@tailrace/core';
import type { Collection, Db, MongoClient } from 'mongodb';

/** What a stream is opened on: one collection, one database, or, with neither, the whole deployment. */
export interface Target {
  readonly database: string | undefined;
  readonly collection: string | undefined;
}

/** The database that takes the target's `aggregate`, `getMore` and `killCursors`. It has the options of `db`. */
export function databaseOf(db: Db, { database = 'admin' }: Pick<Target, 'database'>): Db {
  return database === db.databaseName ? db : db.client.db(database, { ...db.options, timeoutMS: db.timeoutMS });
}

/** The driver's object that has the target's `aggregate`. */
export function aggregatorOf(db: Db, target: Target): Db | Collection {
  const database = databaseOf(db, target);
  return target.collection === undefined ? database : database.collection(target.collection);
}

/** The driver's object that has the target's `watch`. */
export function watcherOf(db: Db, target: Target): MongoClient | Db | Collection {
  return target.database === undefined ? db.client : aggregatorOf(db, target);
}

/** The `$changeStream` stage for the target, with further options. */
export function changeStreamStage({ database }: Target, options: Document): Document {
  return { $changeStream: { ...(database === undefined && { allChangesForCluster: true }), ...options } };
}
