import { startShardedCluster } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { insertOdd } from './support/odd-documents.ts';
import { coded, range, twins } from './support/twins.ts';

describe('with a sharded cluster', () => {
  let cluster;
  beforeAll(async () => void (cluster = await startShardedCluster({ routers: 2 })));
  afterAll(() => cluster.stop());

  const routerUrl = (index) => `mongodb://127.0.0.1:${cluster.routers[index].port}/`;

  test('the source is known through another router, and a document that moves between shards is kept', async () => {
    const { client, db, orders, start, mirrored, unlike } = await twins(routerUrl(0));
    const admin = client.db('admin');
    const { namespace } = orders;
    await admin.command({ shardCollection: namespace, key: { region: 1 } });
    await admin.command({ split: namespace, middle: { region: 5 } });
    await admin.command({ moveChunk: namespace, find: { region: 0 }, to: 'shard0' });
    await admin.command({ moveChunk: namespace, find: { region: 9 }, to: 'shard1' });
    await using other = new MongoClient(routerUrl(1));
    await expect(start({ to: other.db(db.databaseName) })).rejects.toMatchObject(coded('INVALID_OPTIONS', /itself/));

    await orders.insertMany(range(10).map((_id) => ({ _id, region: _id })));
    const handle = await mirrored();
    for (const _id of range(8)) await orders.updateOne({ _id, region: _id }, { $set: { region: 9 - _id } });
    // The delete is its shard's second write in this transaction, and so sorts after the other shard's insert.
    await client.withSession((session) =>
      session.withTransaction(async () => {
        await orders.updateOne({ _id: 9, region: 9 }, { $set: { n: 1 } }, { session });
        await orders.updateOne({ _id: 8, region: 8 }, { $set: { region: 0 } }, { session });
      }),
    );
    await orders.deleteOne({ _id: 9 });
    await handle.caughtUp();
    expect(await unlike()).toEqual([]);
  });

  test('odd documents are copied through a router', async () => {
    const { db, orders, mirrored, unlike } = await twins();
    await using client = new MongoClient(routerUrl(0));
    await insertOdd(orders);
    await mirrored({ to: client.db(db.databaseName), retry: { attempts: 1 } });
    expect(await unlike(client.db(db.databaseName).collection('orders'))).toEqual([]);
  });
});
