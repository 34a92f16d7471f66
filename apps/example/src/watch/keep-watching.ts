import { onAbort, redact, sleep } from '@tailrace/core/internal';
import { createTailrace } from '@tailrace/starter';
import type { Db } from 'mongodb';
import type { ConsumerSettings } from '../consumer-process.js';
import type { Shop } from '../shop.js';
import { startFleet } from './fleet.js';
import { routesOf } from './routes.js';
import { listen } from './server.js';

interface WatchOptions {
  readonly db: Db;
  readonly consumer: ConsumerSettings;
  readonly shop: Shop;
  readonly interrupted: AbortSignal;
}

const WRITE_EVERY_MS = 500;
/** Only this many of the latest orders are changed, so that the changes are visible on the page. */
const NEWEST = 8;

/** Keeps orders flowing to several consumers and serves the page, until interrupted. */
export async function keepWatching({ db, consumer, shop, interrupted }: WatchOptions): Promise<void> {
  await using tailrace = await createTailrace({ url: consumer.url, logger: false });
  const stopping = new AbortController();
  onAbort(interrupted, () => stopping.abort());
  const fleet = startFleet(db, consumer, stopping.signal);

  async function serve(): Promise<void> {
    await using server = await listen(routesOf({ tailrace, shop, fleet }));
    console.log(directions(server.url, consumer.url));
    while (!stopping.signal.aborted) {
      await shop.write(1, NEWEST);
      await sleep(WRITE_EVERY_MS, stopping.signal);
    }
  }

  const tasks = [serve(), ...fleet.running];
  try {
    await Promise.all(tasks);
  } finally {
    // Nothing may still be writing when the database is dropped.
    stopping.abort();
    await Promise.allSettled(tasks);
  }
}

function directions(page: string, url: string): string {
  const shown = redact(url);
  return [
    `\nOrders keep flowing at ${shown}`,
    'Watch them, and kill their consumers, in a browser:\n',
    `  ${page}\n`,
    `Or follow them from another terminal${shown === url ? '' : ', with your password in place of ***'}:\n`,
    `  node apps/cli/bin/tailrace.js tail orders --url '${shown.replaceAll("'", '%27')}'\n`,
    'Press Ctrl-C to stop and clean up.',
  ].join('\n');
}
