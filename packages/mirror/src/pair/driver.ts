import { defineCapability, type Codec } from '@tailrace/core';
import type { BSON, Collection, Db, MongoClient } from 'mongodb';

/** Makes the values that one copy of the driver accepts. The two sides need not share a copy. */
export interface Driver {
  readonly codec: Codec;
  readonly deserialize: typeof BSON.deserialize;
}

/** Offered by `mongoFeed`. */
export const Drivers = defineCapability<(db: Db) => Driver>(
  'tailrace.mongodb.drivers',
  'Build the model on mongoFeed() from @tailrace/mongodb.',
);

/** `collection.db` came with the driver's 6.20. */
export function databaseOf(collection: Collection): Db {
  return collection.db ?? (collection as { client?: MongoClient }).client?.db(collection.dbName);
}
