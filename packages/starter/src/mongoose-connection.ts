import type { ConnectionLike, TailraceError } from '@tailrace/core';
import { untilOpen } from '@tailrace/core/internal';
import type { MongoClient } from 'mongodb';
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
