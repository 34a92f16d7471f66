import { memoryStore } from '@tailrace/starter';
import { startShardedCluster } from '@tailrace/test-rig';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { range } from './support/scene.ts';
import { tenantScene } from './support/tenants.ts';

let cluster;
beforeAll(async () => {
  cluster = await startShardedCluster();
});
afterAll(() => cluster?.stop());

/** The tenants "a" and "b" have a shard each, and the orders of "c" lie on both. */
async function sharded() {
  const at = await tenantScene(cluster.url());
  const admin = at.client.db('admin');
  await admin.command({ enableSharding: at.nameOf('a'), primaryShard: 'shard0' });
  await admin.command({ enableSharding: at.nameOf('b'), primaryShard: 'shard1' });
  await admin.command({ shardCollection: `${at.nameOf('c')}.orders`, key: { _id: 'hashed' } });
  return at;
}

test('on a sharded cluster, a pattern has snapshots, partitions, new tenants and drops', async () => {
  const { open, follow, write, dbOf, pattern, fatal } = await sharded();
  const rows = ['a', 'b', 'c'].flatMap((tenant) => range(4).map((id) => tenant + id));
  await write(...rows);
  const options = { database: pattern, start: 'snapshot', partitions: 2, onDrop: 'skip' };
  const seen = await follow(await open({ store: memoryStore() }), options);
  await seen.subscription.caughtUp();
  expect(seen.log.splice(0).map(String).sort()).toEqual(rows);

  await write('d1');
  await dbOf('c')
    .collection('orders')
    .updateOne({ _id: 1 }, { $set: { n: 1 } });
  await seen.upTo('c1');
  expect(seen.changes.at(-1).document).toEqual({ _id: 1, n: 1 });
  for (const tenant of ['b', 'c']) await dbOf(tenant).dropDatabase();
  await write('b9');
  await seen.subscription.caughtUp();
  expect(new Set(seen.log)).toEqual(new Set(['d1', 'c1', 'b dropped orders', 'c dropped orders', 'b9']));
  expect(fatal).toEqual([]);
});

test('on a sharded cluster, cursors by database give the changes in order, through a drop', async () => {
  const { open, follow, write, nameOf, dbOf, client, url, pattern } = await sharded();
  await write('a0', 'b0');
  // The rig's clusters have no users, so the router is told to refuse a stream on the deployment.
  const appName = nameOf('limited');
  const refusal = { failCommands: ['aggregate'], namespace: 'admin.$cmd.aggregate', errorCode: 13, appName };
  await client.db('admin').command({ configureFailPoint: 'failCommand', mode: 'alwaysOn', data: refusal });
  const tailrace = await open({
    url: `${url}${url.includes('?') ? '&' : '?'}appName=${appName}`,
    store: memoryStore(),
  });
  await expect(follow(tailrace, { database: pattern })).rejects.toMatchObject({ code: 'UNAUTHORIZED' });

  const seen = await follow(tailrace, { database: ['a', 'b', 'c'].map(nameOf), onDrop: 'skip' });
  const orders = range(6, 1).flatMap((id) => ['a', 'b', 'c'].map((tenant) => tenant + id));
  await write(...orders);
  expect(await seen.upTo('c6')).toEqual(orders);
  await dbOf('b').dropDatabase();
  await write('a7', 'b7');
  await seen.subscription.caughtUp();
  expect([...new Set(seen.log.slice(orders.length))]).toEqual(['b dropped orders', 'a7', 'b7']);
});
