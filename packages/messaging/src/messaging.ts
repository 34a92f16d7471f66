import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { Observation, requireCapability, SourceDatabase, TailraceError, type Notice } from '@tailrace/core';
import { AbortScope, checkKeys, onAbort } from '@tailrace/core/internal';
import { bsonOf } from '@tailrace/mongodb';
import type { ClientSession, Db } from 'mongodb';
import type { AnyTopics, Bus, TopicMap } from './bus.js';
import { checkDuration, checkName, LONGEST_RETENTION_MS } from './check.js';
import type { Dependencies } from './dependencies.js';
import { reserveId } from './listen/reserve-id.js';
import { inboxPrefixOf } from './listen/subscription-ids.js';
import { openBus } from './open-bus.js';
import type { Host, MessagingOptions } from './options.js';
import { collectionsOf } from './storage/collections.js';
import { Database } from './storage/database.js';
import { ServerClock } from './storage/server-clock.js';

/** What the default store gives a transactional handler. */
interface MongoTransaction {
  readonly session: ClientSession;
  readonly db: Db;
}

/**
 * Opens a bus on Tailrace's own database, and creates its collection if that is missing. `T` maps the topics to their types.
 * If you name it, and a store other than MongoDB's has transactional listeners, name `Tx` too.
 */
export function messaging<T extends TopicMap<T> = AnyTopics, Tx = MongoTransaction>(
  tailrace: Host<Tx>,
  options?: MessagingOptions,
): Promise<Bus<T, Tx>>;
export function messaging<T extends TopicMap<T>>(tailrace: Host, options?: MessagingOptions): Promise<Bus<T>>;
export async function messaging(host: Host, options: MessagingOptions = {}): Promise<Bus> {
  if (typeof host?.subscribe !== 'function' || typeof host.capability !== 'function') {
    throw new TailraceError(
      'INVALID_OPTIONS',
      'messaging() takes what createTailrace() resolves with, or a blockingModel. If you have passed a promise, await it.',
    );
  }
  checkKeys('messaging', options, ['name', 'collection', 'retention', 'heartbeat']);
  const instance = randomBytes(12).toString('hex');
  const { name = `${hostname()}-${process.pid}-${instance.slice(0, 6)}`, retention, heartbeat = '3s' } = options;
  checkName('name', name);
  const collections = collectionsOf(options.collection);
  const retentionMs =
    retention === undefined ? undefined : checkDuration('retention', retention, 1000, LONGEST_RETENTION_MS);
  const heartbeatMs = checkDuration('heartbeat', heartbeat, 10);
  const db = requireCapability(host, SourceDatabase, 'messaging()').db as Db;
  const observation = requireCapability(host, Observation, 'messaging()');

  const inbox = reserveId(observation, inboxPrefixOf(collections.messages));
  const report = (notice: Notice) => observation.publish?.(notice);
  const lifetime = new AbortScope(observation.lifetime);
  onAbort(lifetime.signal, inbox.release);
  const database = new Database(db, lifetime.signal, (notice) => report({ ...notice, id: inbox.id }));
  const clock = new ServerClock();
  const dependencies: Dependencies = {
    host: host as Dependencies['host'],
    observation,
    name,
    instance,
    database,
    collections,
    bson: bsonOf(db),
    clock,
    report,
  };
  try {
    return await openBus(dependencies, { inboxId: inbox.id, retentionMs, heartbeatMs, lifetime });
  } catch (error) {
    lifetime.abort();
    throw error;
  }
}
