import { setTimeout as sleep } from 'node:timers/promises';
import { createTailrace } from '@tailrace/starter';
import { startReplicaSet, uniqueName } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { COLLECTION } from '../orders.js';
import { median, report } from '../report.js';
import { alternate } from '../rounds.js';
import type { Scenario } from './scenario.js';

const WRITES = 300;
const PAUSE_MS = 5;
const MOST_ROUNDS = 5;

export const liveQueries: Scenario = async ({ rounds }) => {
  console.log('From a write to its event, with different live queries on one server cursor');
  await using server = await startReplicaSet();
  const delayWith = (queries: number) => () => medianDelay(server.url(uniqueName('bench')), queries);
  const runs = { 'one query': delayWith(1), '1,000 queries': delayWith(1000) };
  return report(await alternate(runs, Math.min(rounds, MOST_ROUNDS)), ' µs', { atMost: 2 });
};

async function medianDelay(url: string, queries: number): Promise<number> {
  await using client = await MongoClient.connect(url);
  const orders = await client.db().createCollection(COLLECTION);
  await orders.createIndex({ customer: 1 });
  await using tailrace = await createTailrace({ url, logger: false });
  let arrived = () => {};
  for (let customer = 0; customer < queries; customer++) {
    const query = await tailrace.liveQuery({ collection: COLLECTION, where: { customer }, sort: { n: -1 }, limit: 10 });
    void (async () => {
      for await (const event of query) if (event.type === 'added') arrived();
    })();
  }

  const delays = [];
  for (let n = 0; n < WRITES; n++) {
    await sleep(PAUSE_MS);
    const began = performance.now();
    const event = new Promise<number>((resolve) => (arrived = () => resolve(performance.now())));
    await orders.insertOne({ customer: (n * 7) % queries, n });
    delays.push(((await event) - began) * 1000);
  }

  const { open } = (await client.db('admin').command({ serverStatus: 1 })).metrics.cursor;
  if (open.total !== 1) throw new Error(`${queries} queries have ${open.total} cursors`);
  return median(delays);
}
