import { TailraceError } from '@tailrace/core';
import { messageOf, waitAtMost } from '@tailrace/core/internal';
import { watchdogTimeoutOf } from '@tailrace/mongodb';
import { MongoClient, type Db, type MongoClientOptions } from 'mongodb';
import { addressOf, checkDatabase, type Address } from './address.js';
import { CONNECT_MS, connectClient } from './connect-client.js';
import { forceClose } from './driver-internals/topology.js';
import { openedClientOf, registerBson } from './mongoose-connection.js';
import type { ClientLike, TailraceOptions } from './options.js';

/** How long a client may take to close. It sends commands to the server, which may be gone. */
const CLOSE_MS = 1000;
/** Starting and catching up take connections that a shared cursor does not need afterwards. */
const IDLE_MS = 10_000;

export interface Connection {
  readonly streams: Db;
  /** For the default store. It has its own client, so that no number of streams can hold up a checkpoint. */
  readonly records: Db;
  readonly close: () => Promise<void>;
}

export async function connect(options: TailraceOptions): Promise<Connection> {
  const { client, connection, url, database, store, watchdog } = options;
  if (client) return borrow(client, checkDatabase(database!));
  if (connection) {
    const borrowed = await borrow(await openedClientOf(connection), checkDatabase(database ?? connection.name));
    registerBson(connection, borrowed.streams);
    return borrowed;
  }

  const address = addressOf(url ?? process.env.MONGODB_URI, url === undefined ? 'MONGODB_URI' : 'The url', database);
  const watchdogMs = watchdogTimeoutOf(watchdog);
  const forRecords = deadlinesFor(address, watchdogMs);
  // The watchdog ends a stream's waits. A shorter timeout would cut off replies that the server rightly holds back.
  const isShort = Number(address.option('socketTimeoutMS')) < watchdogMs;
  // Each stream holds a connection, so their pool has no limit.
  const forStreams = {
    maxPoolSize: 0,
    minPoolSize: 0,
    ...(isShort && { socketTimeoutMS: 0 }),
    ...(!address.sets('maxIdleTimeMS') && { maxIdleTimeMS: IDLE_MS }),
  };
  const clients = [clientFor(address, forStreams), ...(store ? [] : [clientFor(address, forRecords)])];
  const close = async () => {
    await waitAtMost(CLOSE_MS, Promise.allSettled(clients.map((own) => own.close())));
    clients.forEach(forceClose);
  };
  const server = `MongoDB at ${address.hosts}`;
  const results = await Promise.allSettled(clients.map((own) => connectClient(own, { server })));
  const failed = results.find((result) => result.status === 'rejected');
  if (failed) {
    await close();
    throw failed.reason;
  }
  return { streams: clients[0]!.db(address.database), records: clients.at(-1)!.db(address.database), close };
}

/**
 * The timeouts of the store's client, except those that the URL sets. A handler's statement takes no deadline from its
 * session, so only these can end a transaction that waits on a silent socket, or for a connection to a frozen server.
 */
function deadlinesFor(address: Address, timeoutMs: number): MongoClientOptions {
  const deadlines = {
    socketTimeoutMS: timeoutMs,
    waitQueueTimeoutMS: timeoutMs,
    connectTimeoutMS: Math.max(timeoutMs, CONNECT_MS),
  };
  return Object.fromEntries(Object.entries(deadlines).filter(([name]) => !address.sets(name)));
}

async function borrow(client: ClientLike, database: string): Promise<Connection> {
  await connectClient(client, { server: "The client's MongoDB", timeoutMs: CONNECT_MS });
  const db = client.db(database) as Db;
  return { streams: db, records: db, close: async () => {} };
}

function clientFor(address: Address, options: MongoClientOptions): MongoClient {
  try {
    return new MongoClient(address.url, {
      ...(!address.sets('serverSelectionTimeoutMS') && { serverSelectionTimeoutMS: CONNECT_MS }),
      // Nothing else ends a handshake with a frozen server, and until then the process cannot exit.
      ...(!address.sets('connectTimeoutMS') && { connectTimeoutMS: CONNECT_MS }),
      ...(!address.sets('appName') && { appName: 'tailrace' }),
      ...options,
    });
  } catch (cause) {
    throw new TailraceError('INVALID_OPTIONS', `The driver refuses the connection string: ${messageOf(cause)}`, {
      cause,
    });
  }
}
