import { startShardedCluster } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { expect, test } from 'vitest';

test('a sharded cluster has the shards and routers asked for', async () => {
  await using cluster = await startShardedCluster({ routers: 2 });
  await using client = new MongoClient(cluster.url());
  const { shards } = await client.db('admin').command({ listShards: 1 });
  expect(shards).toMatchObject([{ _id: 'shard0' }, { _id: 'shard1' }]);
  expect(cluster.routers).toHaveLength(2);
  expect(cluster.nodes).toHaveLength(3);
}, 120_000);
