import { startShardedCluster } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { expect, onTestFinished, test } from 'vitest';
import { replay } from './support/live.ts';
import { range, scene } from './support/scene.ts';

test('on a sharded cluster, a document that moves to another shard stays in the result', async () => {
  const cluster = await startShardedCluster({ shards: 2 });
  onTestFinished(() => cluster.stop());
  const client = await MongoClient.connect(cluster.url('shop'));
  onTestFinished(() => client.close());
  const [admin, orders] = [client.db('admin'), client.db().collection('orders')];
  await admin.command({ shardCollection: 'shop.orders', key: { region: 'hashed' } });
  await orders.insertOne({ _id: 0, region: 0 });
  const tailrace = await (await scene()).open({ url: cluster.url('shop') });
  const page = replay(await tailrace.liveQuery({ collection: 'orders' }));
  for (const region of range(6)) await orders.updateOne({ _id: 0, region }, { $set: { region: region + 1 } });
  await orders.insertOne({ _id: 1, region: 0 });
  await page.upTo('added 1');
  await expect.poll(page.documents, { timeout: 20_000 }).toEqual([
    { _id: 0, region: 6 },
    { _id: 1, region: 0 },
  ]);
  await tailrace.close();
});
