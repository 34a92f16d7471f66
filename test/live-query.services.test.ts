import { startShardedCluster } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { checkPages, KINDS } from './suites/live-pages.ts';
import { replay } from './support/live.ts';
import { range, scene } from './support/scene.ts';

const SOON = { timeout: 20_000 };

let cluster, client;
beforeAll(async () => {
  cluster = await startShardedCluster({ shards: 2 });
  client = await MongoClient.connect(cluster.url('shop'));
});
afterAll(async () => {
  await client?.close();
  await cluster?.stop();
});

async function createSharded(name, key, images) {
  const collection = await client.db().createCollection(name, { changeStreamPreAndPostImages: { enabled: images } });
  await client.db('admin').command({ shardCollection: collection.namespace, key });
  return collection;
}

const open = async () => (await scene()).open({ url: cluster.url('shop') });

test.for([false, true])('a document that moves to another shard stays in the result (images: %s)', async (images) => {
  const orders = await createSharded(`orders-${images}`, { region: 'hashed' }, images);
  await orders.insertOne({ _id: 0, region: 0 });
  const [tailrace, collection] = [await open(), orders.collectionName];
  const page = replay(await tailrace.liveQuery({ collection }));
  const paged = await tailrace.liveQuery({ collection, where: { region: { $gt: 5 } }, skip: 1, total: true });
  for (const region of range(6)) await orders.updateOne({ _id: 0, region }, { $set: { region: region + 1 } });
  await orders.insertOne({ _id: 1, region: 9 });
  await page.upTo('added 1');
  await expect.poll(page.documents, SOON).toEqual([
    { _id: 0, region: 6 },
    { _id: 1, region: 9 },
  ]);
  await expect.poll(() => [paged.current(), paged.total()], SOON).toEqual([[{ _id: 1, region: 9 }], 2]);
});

test.for([false, true])(
  'pages and totals equal find across shards (images: %s)',
  { timeout: 180_000 },
  async (images) => {
    const tailrace = await open();
    for (const [at, kind] of Object.keys(KINDS).entries()) {
      const create = (name) => createSharded(`${name}-${at}-${images}`, { _id: 'hashed' }, images);
      expect(await checkPages({ tailrace, client, create, kind, numRuns: 1 })).toBeGreaterThan(10);
    }
  },
);

test('without images, a write for one page leaves the others alone, also in a transaction on one shard', async () => {
  const orders = await createSharded('customers', { region: 'hashed' }, false);
  await orders.insertMany(range(40).map((_id) => ({ _id, region: _id, customer: _id % 10, n: 0 })));
  const monitored = await MongoClient.connect(cluster.url('shop'), { monitorCommands: true });
  onTestFinished(() => monitored.close());
  const tailrace = await (await scene()).open({ client: monitored, database: 'shop' });
  const spec = (customer) => ({ collection: 'customers', where: { customer }, sort: { n: 1 }, limit: 1, total: true });
  const pages = await Promise.all(range(10).map((customer) => tailrace.liveQuery(spec(customer))));
  const fetched = new Set();
  monitored.on('commandStarted', ({ command }) => command.find === 'customers' && fetched.add(command.filter.customer));

  const move = (session) => orders.updateOne({ _id: 10, region: 10 }, { $set: { customer: 1 } }, { session });
  await client.withSession((session) => session.withTransaction(move));
  await orders.bulkWrite([
    { updateOne: { filter: { _id: 20, region: 20 }, update: { $set: { n: 1 } } } },
    { deleteOne: { filter: { _id: 20, region: 20 } } },
  ]);
  await orders.insertOne({ _id: 40, region: 40, customer: 2, n: 0 });
  await expect.poll(() => pages.map((page) => page.total()), SOON).toEqual([2, 5, 5, 4, 4, 4, 4, 4, 4, 4]);
  expect([...fetched].filter((customer) => customer > 1)).toEqual([]);
});
