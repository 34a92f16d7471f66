import { startReplicaSet } from '@tailrace/test-rig';
import { BSON, MongoClient } from 'mongodb';
import type { Course } from '../contenders/course.js';
import { now } from '../now.js';
import { COLLECTION, order, writeOrders } from '../orders.js';
import { report, whole } from '../report.js';
import { alternate, rateOf } from '../rounds.js';
import type { Scenario } from './scenario.js';

const LINES_IN_20_KB = 370;

export const shapes: Scenario = async ({ count, rounds }) => {
  await using server = await startReplicaSet();
  const [large, updates] = [Math.ceil(count / 20), Math.ceil(count / 4)];
  const bytes = whole(BSON.calculateObjectSize(order(1000, LINES_IN_20_KB)));
  const courses: [title: string, prepare: () => Promise<Course>][] = [
    [`${whole(large)} inserts of about ${bytes} bytes`, () => largeInserts(server.url('large'), large)],
    [`${whole(updates)} updates, with a lookup`, () => oneUpdateEach(server.url('latest'), updates, 'latest')],
    [
      `${whole(updates)} updates, with pre- and post-images`,
      () => oneUpdateEach(server.url('exact'), updates, 'exact'),
    ],
  ];
  let met = true;
  for (const [title, prepare] of courses) {
    console.log(`Draining ${title}`);
    const course = await prepare();
    const runs = {
      'for await over watch()': rateOf({ ...course, contender: 'watch' }),
      'Tailrace, blocking': rateOf({ ...course, contender: 'blocking' }),
      "the server's limit": rateOf({ ...course, contender: 'limit' }),
    };
    met = report(await alternate(runs, rounds), '/s', { atLeast: 1 }, { atLeast: 1.5 }) && met;
  }
  return met;
};

async function largeInserts(url: string, count: number): Promise<Course> {
  const course = { url, count, ...(await now(url)) };
  await writeOrders(url, count, { lines: LINES_IN_20_KB });
  return course;
}

async function oneUpdateEach(url: string, count: number, images: 'latest' | 'exact'): Promise<Course> {
  await using client = await MongoClient.connect(url);
  const orders = await client
    .db()
    .createCollection(COLLECTION, { changeStreamPreAndPostImages: { enabled: images === 'exact' } });
  await writeOrders(url, count);
  const course = { url, count, images, ...(await now(url)) };
  await orders.updateMany({}, { $set: { status: 'paid' } }, { hint: { _id: 1 } });
  return course;
}
