import type { ScanRequest, Snapshots } from '@tailrace/core';
import type { Db } from 'mongodb';
import { checkIdsArePlain, decrypts } from '../server/encryption.js';
import { readWithRetry } from '../server/retry.js';
import { databaseOf } from '../server/target.js';
import type { Watchdog } from '../watchdog/watchdog.js';
import { parseState } from './scan-state.js';
import { Scan, type ScanOptions } from './scan.js';

type Items = ReturnType<Snapshots['scan']>;

/** Runs a scan. With a client that decrypts, it refuses a collection whose ids are encrypted. */
export function scanItems(db: Db, watchdog: Watchdog, options: ScanOptions, scan: ScanRequest): Items {
  return decrypts(db) ? scanPlainIds(db, watchdog, options, scan) : new Scan(db, watchdog, options, scan).items();
}

/** Checks that a collection's ids are not encrypted before it yields a position that holds one. */
async function* scanPlainIds(db: Db, watchdog: Watchdog, options: ScanOptions, scan: ScanRequest): Items {
  let latest = scan.state;
  let checked: string | undefined;
  const positionOf = (state: string) => scan.positionOf((latest = state));
  for await (const item of new Scan(db, watchdog, options, { ...scan, positionOf }).items()) {
    const { database = db.databaseName, collection } = parseState(latest);
    const check = (signal: AbortSignal) => checkIdsArePlain(databaseOf(db, { database }), collection, signal);
    const namespace = `${database}.${collection}`;
    if (namespace !== checked && collection !== '') await readWithRetry(watchdog, options.context, check);
    checked = namespace;
    yield item;
  }
}
