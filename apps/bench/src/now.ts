import { createTailrace } from '@tailrace/starter';
import { MongoClient } from 'mongodb';
import type { Course } from './contenders/course.js';
import { COLLECTION } from './orders.js';

/** The present, as the driver and as Tailrace name it. */
export async function now(url: string): Promise<Pick<Course, 'start' | 'token'>> {
  await using client = await MongoClient.connect(url);
  const orders = await client
    .db()
    .createCollection(COLLECTION)
    .catch(() => client.db().collection(COLLECTION));
  // A token at the time of a write to the orders would bring that write again.
  await client.db().collection('marks').insertOne({});
  await using stream = orders.watch([], { maxAwaitTimeMS: 1 });
  await stream.tryNext();
  await using tailrace = await createTailrace({ url, logger: false, autoStart: false });
  const marker = await tailrace.subscribe({ id: 'start', collection: COLLECTION, durable: false, handler() {} });
  return { start: marker.status().partitions[0]!.position, token: stream.resumeToken as Course['token'] };
}
