import { createTailrace } from '@tailrace/starter';
import { MongoClient } from 'mongodb';
import type { Course } from './contenders.js';
import { COLLECTION } from './orders.js';

/** The present, as the driver and as Tailrace name it. */
export async function now(url: string): Promise<Pick<Course, 'start' | 'time'>> {
  await using client = await MongoClient.connect(url);
  await client.db().createCollection(COLLECTION);
  const { t, i } = (await client.db().command({ hello: 1 })).operationTime;
  await using tailrace = await createTailrace({ url, logger: false, autoStart: false });
  const marker = await tailrace.subscribe({ id: 'start', collection: COLLECTION, durable: false, handler() {} });
  return { start: marker.status().partitions[0]!.position, time: { t, i } };
}
