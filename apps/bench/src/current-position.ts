import { createTailrace } from '@tailrace/starter';
import { MongoClient } from 'mongodb';
import type { Workload } from './readers/reader.js';
import { COLLECTION } from './orders.js';

/** The current position, both as the driver's resume token and as Tailrace's position. */
export async function currentPosition(url: string): Promise<Pick<Workload, 'start' | 'token'>> {
  await using client = await MongoClient.connect(url);
  const orders = await client
    .db()
    .createCollection(COLLECTION)
    .catch(() => client.db().collection(COLLECTION));
  // Write elsewhere first, because a token with the time of a write to the orders would deliver that write again.
  await client.db().collection('marks').insertOne({});
  await using stream = orders.watch([], { maxAwaitTimeMS: 1 });
  await stream.tryNext();
  await using tailrace = await createTailrace({ url, logger: false, autoStart: false });
  const marker = await tailrace.subscribe({ id: 'start', collection: COLLECTION, durable: false, handler() {} });
  return { start: marker.status().partitions[0]!.position, token: stream.resumeToken as Workload['token'] };
}
