import {
  capabilities,
  Codec,
  Head,
  History,
  offer,
  Partitioner,
  Positions,
  Queries,
  QuietPositions,
  Reachability,
  Snapshots,
  SourceDatabase,
  TailraceError,
} from '@tailrace/core';
import type { Feed, FeedRequest, ScanRequest } from '@tailrace/core';
import { AbortScope, checkKeys, markTokenFailures, settled } from '@tailrace/core/internal';
import { checkFilter } from '@tailrace/filter';
import type { Db } from 'mongodb';
import { driverOf, Drivers } from './drivers.js';
import { readHead } from './head.js';
import { keyOfToken } from './position/token.js';
import { partitionerOf } from './partitioner.js';
import { historyOf } from './history.js';
import { comparePositions, dateOf, hasReached, keyOf } from './position/position.js';
import { prepare } from './prepare.js';
import { queriesOn } from './queries.js';
import { beginScan, Scan } from './scan/scan.js';
import { parseState } from './scan/scan-state.js';
import { checkSocketTimeout, withoutTimeout } from './server/client-timeouts.js';
import { checkEncryption, checkIdsArePlain, decrypts, withoutPlaintext } from './server/encryption.js';
import { fatalError } from './server/failure.js';
import { patiently, unlessNeverReady } from './server/patiently.js';
import { reserveConnection } from './server/pool-guard.js';
import { guardAgainstRawErrors } from './server/raw-errors.js';
import { QUIET_REPLY_MS } from './stream/cursor.js';
import { Reader } from './stream/reader.js';
import { Watchdog, watchdogTimeoutOf, type WatchdogOptions } from './watchdog/watchdog.js';

/** A server that has not confirmed a close by then is gone, and its cursor with it. */
const CLOSE_MS = 1000;

/** The driver's `Db`, by its shape, so that one from another copy of the driver fits. */
export interface DbLike {
  readonly databaseName: string;
  watch(...args: never[]): unknown;
  collection(...args: never[]): unknown;
}

export interface MongoFeedOptions {
  readonly watchdog?: WatchdogOptions | undefined;
}

/** The changes of one database. The client stays the caller's: it is never closed here. */
export function mongoFeed(database: DbLike, options: MongoFeedOptions = {}): Feed {
  const given = database as Db;
  if (typeof given?.databaseName !== 'string' || typeof given.client?.startSession !== 'function') {
    throw new TailraceError('INVALID_OPTIONS', "mongoFeed() takes a database, such as client.db('shop').");
  }

  checkKeys('mongoFeed', options, ['watchdog']);
  const db = withoutTimeout(given);
  const watchdog = new Watchdog(db, watchdogTimeoutOf(options.watchdog));
  guardAgainstRawErrors(db.client);
  markTokenFailures(db.client);
  let hasWarned = false;

  async function ask<T>(request: FeedRequest, read: (db: Db, request: FeedRequest) => Promise<T>): Promise<T> {
    try {
      return await patiently(watchdog, request, (signal) => read(db, { ...request, signal }));
    } catch (error) {
      request.signal.throwIfAborted();
      throw fatalError(error, db.databaseName, request);
    }
  }

  /** Checks each collection's ids before it gives out the first position that holds one. */
  async function* scanPlainIds(request: FeedRequest, scan: ScanRequest): ReturnType<Snapshots['scan']> {
    let latest = scan.state;
    let checked: string | undefined;
    const positionOf = (state: string) => scan.positionOf((latest = state));
    for await (const item of new Scan(db, watchdog, request, { ...scan, positionOf }).items()) {
      const { collection } = parseState(latest);
      if (collection !== checked && collection !== '')
        await patiently(watchdog, request, (signal) => checkIdsArePlain(db, collection, signal));
      checked = collection;
      yield item;
    }
  }

  const snapshots: Snapshots = {
    begin: (request) => ask(request, beginScan),
    checkState: (state) => void parseState(state),
    async *scan(request, scan) {
      try {
        yield* decrypts(db) ? scanPlainIds(request, scan) : new Scan(db, watchdog, request, scan).items();
      } catch (error) {
        if (!request.signal.aborted) throw fatalError(error, db.databaseName, request);
      }
    },
  };

  const capability = capabilities([
    offer(Positions, { scope: db.databaseName, compare: comparePositions, timeOf: dateOf }),
    offer(Head, { read: (request) => ask(request, readHead), reached: hasReached }),
    offer(QuietPositions, { intervalMs: QUIET_REPLY_MS }),
    offer(Codec, withoutPlaintext(db, driverOf(db).codec)),
    offer(Drivers, driverOf),
    offer(Partitioner, partitionerOf(db, watchdog)),
    offer(Snapshots, snapshots),
    offer(History, historyOf(db)),
    offer(Queries, queriesOn(db, watchdog)),
    offer(Reachability, { ping: (signal) => watchdog.ping(signal).then(() => {}) }),
    offer(SourceDatabase, { db: given }),
  ]);

  return {
    capability,

    async prepare(request) {
      checkFilter(request.filter, request.images);
      if ([request.start, request.onHistoryLost, request.onDrop].includes('snapshot')) {
        const message =
          "'snapshot' needs a layer that this feed lacks. Wrap the source in catchUp() from @tailrace/catch-up.";
        throw new TailraceError('MISSING_CAPABILITY', message);
      }
      if (typeof request.start === 'string' && request.start !== 'now' && !keyOfToken(request.start))
        keyOf(request.start);
      checkEncryption(db, request);
      const message = checkSocketTimeout(db, watchdog.timeoutMs);
      if (message && !hasWarned) request.notify({ type: 'setup-warning', message });
      hasWarned = true;
      // Any process may come to own every partition.
      const { count } = request.partition;
      for (let index = 0; index < count; index++) reserveConnection(db, { ...request, partition: { index, count } });
      return { ...(await ask(request, unlessNeverReady(prepare))), signal: request.signal };
    },

    async run(request, consume) {
      const { start, partition, fence, draining, signal } = request;
      if (typeof start !== 'string' || start === 'now') {
        throw new TailraceError('INVALID_OPTIONS', 'run() takes the request that prepare() returned.');
      }
      const reading = new AbortScope(draining, signal);
      const own = { ...request, signal: reading.signal };
      const reader = new Reader(db, watchdog, own, start);
      try {
        reserveConnection(db, own);
        await consume({ capability, partition, fence, start, draining, signal, items: reader.items(), ack() {} });
      } finally {
        reading.abort();
        using patience = new AbortScope().abortAfter(CLOSE_MS);
        await settled(reader.closed(), patience.signal);
      }
    },
  };
}
