import type { ConnectionLike, TailraceError } from '@tailrace/core';
import { untilOpen } from '@tailrace/core/internal';
import { bsonOf, type Bson } from '@tailrace/mongodb';
import type { Db, MongoClient } from 'mongodb';
import { CONNECT_MS } from './connect-client.js';
import { connectError } from './connect-failure.js';
import { currentTopologyOf } from './driver-internals/topology.js';
import type { ClientLike } from './options.js';

/** Waits until Mongoose has opened the connection, and gives its client. */
export async function openedClientOf(connection: ConnectionLike): Promise<ClientLike> {
  function toError(error: unknown): TailraceError {
    // There is no client if the driver has refused the connection string.
    const client = (connection.getClient() ?? {}) as Partial<MongoClient>;
    const failure = { error, topology: currentTopologyOf(client), options: client.options ?? {} };
    return connectError("Mongoose's MongoDB", failure);
  }

  await untilOpen(connection, { timeoutMs: CONNECT_MS, toError });
  return connection.getClient() as ClientLike;
}

/** In a bundle, only the connection can lead to the BSON library of its driver. Mongoose has that as `mongo.BSON`. */
export function registerBson(connection: ConnectionLike, db: Db): void {
  bsonOf(db, (connection as { base?: { mongo?: { BSON?: Bson } } }).base?.mongo?.BSON);
}
