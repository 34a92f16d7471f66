import { startShardedCluster } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { currentPosition } from '../current-position.js';
import { COLLECTION, ORDER_BYTES, writeOrders } from '../orders.js';
import { formatCount, report, table } from '../report.js';
import { alternate, figures, measure } from '../rounds.js';
import { longBacklogOf, type Scenario } from './scenario.js';

export const shardedDrain: Scenario = async (settings) => {
  const { rounds } = settings;
  const count = longBacklogOf(settings.count);
  console.log(`Draining ${formatCount(count)} inserts of about ${ORDER_BYTES} bytes from two shards, with two routers`);
  await using cluster = await startShardedCluster({ shards: 2, routers: 2 });
  const url = cluster.url('bench');
  await shardOrders(url);
  const workload = { url, count, isSharded: true, ...(await currentPosition(url)) };
  // A router would send ordered inserts to the shards a few at a time.
  await writeOrders(url, count, { ordered: false });
  const runs = {
    'for await over watch()': () => measure({ ...workload, reader: 'watch' }),
    'Tailrace, blocking': () => measure({ ...workload, reader: 'blocking' }),
    // Its commands must all reach one router.
    "the server's limit": () => measure({ ...workload, url: urlOf(cluster.routers[0]!.port), reader: 'limit' }),
  };
  const results = await alternate(runs, rounds);
  const rates = figures(results, ({ rate }) => rate);
  const met = report(rates, '/s', { atLeast: 1.3 }, { atLeast: 2 });
  console.log("  The reader's own processor time for each change:");
  table(
    figures(results, ({ cpuMicroseconds }) => cpuMicroseconds * 1000),
    ' ns',
  );
  return met;
};

const urlOf = (port: number) => `mongodb://127.0.0.1:${port}/bench`;

/** A hashed key spreads the orders evenly, so the router has to merge the shards' streams all the way. */
async function shardOrders(url: string): Promise<void> {
  await using client = await MongoClient.connect(url);
  const { namespace } = client.db().collection(COLLECTION);
  await client.db('admin').command({ shardCollection: namespace, key: { _id: 'hashed' } });
}
