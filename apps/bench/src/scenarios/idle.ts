import { setTimeout as sleep } from 'node:timers/promises';
import { createTailrace, memoryStore } from '@tailrace/starter';
import { startReplicaSet, startShardedCluster, until } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { COLLECTION, writeOrders } from '../orders.js';
import type { Scenario } from './scenario.js';

const MINUTES = 10;

export const idle: Scenario = async () => {
  console.log(`Reopenings in ${MINUTES} idle minutes, at the default settings`);
  await using set = await startReplicaSet({ members: 3, quickElections: false });
  await using cluster = await startShardedCluster({ routers: 2, frequentNoops: false });
  const counts = await Promise.all([set, cluster].map((deployment) => countReopenings(deployment.url('idle'))));
  for (const [index, name] of ['replica set', 'sharded cluster'].entries()) {
    const verdict = `the target of none is ${counts[index] === 0 ? 'met' : 'MISSED'}`;
    console.log(`  ${name.padEnd(24)} ${String(counts[index]).padStart(8)}  (${verdict})`);
  }
  return counts.every((count) => count === 0);
};

/** The store is in memory, since its heartbeats would keep the servers from being idle. */
async function countReopenings(url: string): Promise<number> {
  await using client = await MongoClient.connect(url);
  await client.db().createCollection(COLLECTION);
  let reopenings = 0;
  let handled = false;
  await using tailrace = await createTailrace({
    url,
    store: memoryStore(),
    logger: false,
    onNotice: ({ type }) => type === 'reopening' && reopenings++,
  });
  await tailrace.subscribe({ id: 'idle', collection: COLLECTION, handler: () => void (handled = true) });
  await sleep(MINUTES * 60_000);
  await writeOrders(url, 1);
  await until(() => handled, { timeout: 60_000, message: 'a change after the idle time' });
  return reopenings;
}
