// Finds a model's collection from a host's side.

import { Observation, SourceDatabase, TailraceError, type Capable } from '@tailrace/core';
import { closedError, untilOpen, waitAtMost } from '@tailrace/core/internal';
import { bsonOf, type BsonClasses } from '@tailrace/mongodb';
import type { mongo } from 'mongoose';
import { bsonOfModel, type AnyModel } from '../model.js';
import { checkSameDeployment } from './deployment.js';

/** As long as `createTailrace` waits for a connection. */
const OPEN_MS = 5000;
/** `init` also builds indexes, which can take hours. The collection is there long before. */
const INIT_MS = 5000;

export interface Location {
  /** The options that name the collection. `database` is left out if it is the host's own. */
  readonly names: { readonly database?: string; readonly collection: string };
  /** Mongoose's BSON library, if the host's values may be of another. */
  readonly bson: BsonClasses | undefined;
}

/** For each host's database, the models that are known to reach it, with the client that they did it by. */
const checked = new WeakMap<mongo.Db, WeakMap<AnyModel, unknown>>();

export function checkHost(host: unknown, call: 'subscribe' | 'liveQuery'): void {
  if ([call, 'capability'].every((name) => typeof Reflect.get(Object(host), name) === 'function')) return;
  throw new TailraceError('INVALID_OPTIONS', `${call}() takes what createTailrace() resolves to, and then options.`);
}

export async function locate(model: AnyModel, host: Capable): Promise<Location> {
  const { collectionName: collection } = model.collection;
  const bson = bsonOfModel(model);
  const db = host.capability(SourceDatabase)?.db as mongo.Db | undefined;
  // A feed in memory has no server, so the model needs no connection.
  if (!db) return { names: { collection }, bson };

  const connection = model.db;
  const models = checked.get(db) ?? new WeakMap();
  checked.set(db, models);
  if (!models.has(model) || models.get(model) !== connection.getClient()) {
    await check(model, db, host.capability(Observation)?.lifetime);
    models.set(model, connection.getClient());
  }
  return {
    names: { ...(connection.name !== db.databaseName && { database: connection.name }), collection },
    bson: bsonOf(db).ObjectId === bson.ObjectId ? undefined : bson,
  };
}

async function check(model: AnyModel, db: mongo.Db, lifetime: AbortSignal | undefined): Promise<void> {
  const connection = model.db;
  try {
    // A connection that has been open stays usable through an election, although Mongoose calls it disconnected.
    if (!connection.db) await untilOpen(connection, { timeoutMs: OPEN_MS, signal: lifetime });
    // Mongoose makes the collection in the background, with the collation and the images that the schema asks for.
    await waitAtMost(INIT_MS, model.init());
    if (connection.getClient() !== db.client) await checkSameDeployment(model, db.client, lifetime);
  } catch (error) {
    throw lifetime?.aborted ? closedError() : error;
  }
}
