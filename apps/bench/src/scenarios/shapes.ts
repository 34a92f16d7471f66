import { startReplicaSet } from '@tailrace/test-rig';
import { BSON, MongoClient } from 'mongodb';
import type { Workload } from '../readers/reader.js';
import { currentPosition } from '../current-position.js';
import { COLLECTION, order, writeOrders } from '../orders.js';
import { report, formatCount } from '../report.js';
import { alternate, rateOf } from '../rounds.js';
import { longBacklogOf, type Scenario } from './scenario.js';

const LINES_IN_20_KB = 370;

export const shapes: Scenario = async ({ count, rounds }) => {
  await using server = await startReplicaSet();
  const [large, lookups, updates] = [Math.ceil(count / 20), longBacklogOf(count), Math.ceil(count / 4)];
  const bytes = formatCount(BSON.calculateObjectSize(order(1000, LINES_IN_20_KB)));
  const workloads: [title: string, prepare: () => Promise<Workload>, goals?: [target: number, aim: number]][] = [
    [`${formatCount(large)} inserts of about ${bytes} bytes`, () => largeInserts(server.url('large'), large)],
    [
      `${formatCount(lookups)} updates, with a lookup`,
      () => oneUpdateEach(server.url('latest'), lookups, 'latest'),
      [2.3, 2.8],
    ],
    [
      `${formatCount(updates)} updates, with pre- and post-images`,
      () => oneUpdateEach(server.url('exact'), updates, 'exact'),
    ],
  ];
  let met = true;
  for (const [title, prepare, [target, aim] = [1, 1.5]] of workloads) {
    console.log(`Draining ${title}`);
    const workload = await prepare();
    const runs = {
      'for await over watch()': rateOf({ ...workload, reader: 'watch' }),
      'Tailrace, blocking': rateOf({ ...workload, reader: 'blocking' }),
      "the server's limit": rateOf({ ...workload, reader: 'limit' }),
    };
    met = report(await alternate(runs, rounds), '/s', { atLeast: target }, { atLeast: aim }) && met;
  }
  return met;
};

async function largeInserts(url: string, count: number): Promise<Workload> {
  const workload = { url, count, ...(await currentPosition(url)) };
  await writeOrders(url, count, { lines: LINES_IN_20_KB });
  return workload;
}

async function oneUpdateEach(url: string, count: number, images: 'latest' | 'exact'): Promise<Workload> {
  await using client = await MongoClient.connect(url);
  const orders = await client
    .db()
    .createCollection(COLLECTION, { changeStreamPreAndPostImages: { enabled: images === 'exact' } });
  await writeOrders(url, count);
  const workload = { url, count, images, ...(await currentPosition(url)) };
  await orders.updateMany({}, { $set: { status: 'paid' } }, { hint: { _id: 1 } });
  return workload;
}
