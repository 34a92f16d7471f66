import { createTailrace } from '@tailrace/starter';
import { startReplicaSet } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import type { Course } from '../contenders.js';
import { COLLECTION, ORDER_BYTES, writeOrders } from '../orders.js';
import { report, whole } from '../report.js';
import { alternate, rateOf } from '../rounds.js';
import type { Scenario } from './scenario.js';

export const drain: Scenario = async ({ count, rounds }) => {
  console.log(`Draining ${whole(count)} inserts of about ${ORDER_BYTES} bytes`);
  await using server = await startReplicaSet();
  const url = server.url('bench');
  const course = { url, count, ...(await now(url)) };
  await writeOrders(url, count);
  const runs = {
    'for await over watch()': rateOf({ ...course, contender: 'watch' }),
    'Tailrace, blocking': rateOf({ ...course, contender: 'blocking' }),
    'Tailrace, reactive': rateOf({ ...course, contender: 'reactive' }),
  };
  return report(await alternate(runs, rounds), '/s', { atLeast: 1.3 });
};

/** The present, as the driver and as Tailrace name it. */
async function now(url: string): Promise<Pick<Course, 'start' | 'time'>> {
  await using client = await MongoClient.connect(url);
  await client.db().createCollection(COLLECTION);
  const { t, i } = (await client.db().command({ hello: 1 })).operationTime;
  await using tailrace = await createTailrace({ url, logger: false, autoStart: false });
  const marker = await tailrace.subscribe({ id: 'start', collection: COLLECTION, durable: false, handler() {} });
  return { start: marker.status().partitions[0]!.position, time: { t, i } };
}
