import type { Db } from 'mongodb';
import { compare, type Mismatch } from './compare.js';
import { startConsumer } from './consumer-process.js';
import type { Order, Summary } from './order.js';
import type { ScratchDatabase } from './scratch-database.js';
import { openShop, type WriteCounts } from './shop.js';
import { keepWatching } from './watch/keep-watching.js';

const WRITES = 300;
const WATCH_PARTITIONS = 6;
const MISMATCHES_SHOWN = 10;

/**
 * Resolves to whether the consumer's result was right. With `watch`, the example then keeps running until it is
 * interrupted.
 */
export async function demonstrate(
  { db, url }: ScratchDatabase,
  { watch, interrupted }: { watch: boolean; interrupted: AbortSignal },
): Promise<boolean> {
  const shop = openShop(await db.createCollection<Order>('orders'), interrupted);
  const consumer = { url, partitions: watch ? WATCH_PARTITIONS : 1 };

  console.log(`1. Wrote ${inWords(await shop.write(WRITES))}, with nothing watching.`);

  await using first = await startConsumer(consumer, interrupted);
  const summarized = await db.collection('summaries').countDocuments();
  console.log(`2. Started a consumer (pid ${first.pid}). It summarized ${summarized} orders from a snapshot.`);

  console.log(`3. Wrote ${inWords(await shop.write(WRITES))}.`);
  first.kill('SIGKILL');
  await first.exited;
  console.log('4. Killed the consumer with SIGKILL.');

  const unseen = await shop.write(WRITES);
  const behind = await check(db);
  console.log(`5. Wrote ${inWords(unseen)} while it was dead. ${behind.mismatches.length} summaries are now wrong.`);

  await using second = await startConsumer(consumer, interrupted);
  console.log(`6. Restarted it (pid ${second.pid}), and it caught up from its stored position.`);

  const { orderCount, mismatches } = await check(db);
  if (mismatches.length > 0) {
    console.log(`\nMISMATCH: the summaries are wrong for ${mismatches.length} of the orders.`);
    for (const { id, problem } of mismatches.slice(0, MISMATCHES_SHOWN)) console.log(`  Order ${id} ${problem}.`);
    return false;
  }
  console.log(`\nOK: all ${orderCount} orders match their summaries. No change was missed.`);
  if (!watch) return true;

  second.kill('SIGTERM');
  await second.exited;
  await keepWatching({ db, consumer, shop, interrupted });
  return true;
}

async function check(db: Db): Promise<{ orderCount: number; mismatches: Mismatch[] }> {
  const orders = await db.collection<Order>('orders').find().toArray();
  const summaries = await db.collection<Summary>('summaries').find().toArray();
  return { orderCount: orders.length, mismatches: compare(orders, summaries) };
}

function inWords({ inserts, updates, deletes }: WriteCounts): string {
  return `${inserts} inserts, ${updates} updates and ${deletes} deletes`;
}
