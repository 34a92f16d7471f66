import { createTailrace, memoryStore } from '@tailrace/starter';
import { startShardedCluster, until } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { expect, test } from 'vitest';
import { collect } from './support/scene.ts';

test('a cursor on a node that has stopped replicating is replaced, though the topology does not tell', async () => {
  await using cluster = await startShardedCluster({ shards: 1, members: 3 });
  const url = cluster.url('stranded');
  await using client = new MongoClient(url, { writeConcern: { w: 'majority' } });
  const orders = await client.db().createCollection('orders');
  const reasons = [];
  const onNotice = ({ type, error }) => type === 'reopening' && reasons.push(error?.message);
  const watchdog = { timeout: 1000 };
  await using tailrace = await createTailrace({ url, store: memoryStore(), logger: false, onNotice, watchdog });
  const { upTo } = await collect(tailrace);
  await orders.insertOne({ _id: 0 }, { writeConcern: { w: 3 } });
  await upTo(0);

  // This leaves the router's cursor on a member that has stepped down and replicates no more. Tailrace sees only the
  // router, which gets half a minute to move the cursor itself.
  const direct = (host) => new MongoClient(`mongodb://${host}/?directConnection=true`);
  await using member = direct(`127.0.0.1:${cluster.nodes[0].port}`);
  await using primary = direct((await member.db().command({ hello: 1 })).primary);
  await primary.db('admin').command({ configureFailPoint: 'stopReplProducer', mode: 'alwaysOn' });
  await primary.db('admin').command({ replSetStepDown: 600 });
  await orders.insertOne({ _id: 1 });

  await until(() => reasons.some((reason) => /stands still/.test(reason)), { timeout: 90_000, message: () => reasons });
  expect(await upTo(1)).toEqual([0, 1]);
}, 180_000);
