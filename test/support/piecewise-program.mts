// Compiled and run in a project that has only these packages.

import { blockingModel } from '@tailrace/blocking';
import type { CheckpointStore, StoreRecord } from '@tailrace/core';
import { durable } from '@tailrace/durable';
import { mongoFeed } from '@tailrace/mongodb';
import { MongoClient } from 'mongodb';

const records = new Map<string, StoreRecord>();
const store: CheckpointStore = {
  get: async (key) => records.get(key),
  put: async (record, expected) => records.get(record.key)?.revision === expected && !!records.set(record.key, record),
  delete: async (key, expected) => records.get(key)?.revision === expected && records.delete(key),
  async *list(prefix) {
    yield* [...records.values()].filter(({ key }) => key.startsWith(prefix));
  },
};

const client = new MongoClient(process.argv[2]!);
const model = blockingModel(durable(mongoFeed(client.db()), { store }));
const subscribe = () =>
  model.subscribe<{ total: number }>({
    id: 'large-orders',
    collection: 'orders',
    filter: { where: { total: { $gte: 10 } } },
    handler: (change) => console.log(change.type, change.document?.total),
  });

await (await subscribe()).stop();
await client
  .db()
  .collection('orders')
  .insertMany([{ total: 5 }, { total: 12 }]);
await (await subscribe()).caughtUp();
await model.close();
await client.close();
