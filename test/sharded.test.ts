import { memoryStore } from '@tailrace/starter';
import { startShardedCluster } from '@tailrace/test-rig';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { collect, range, scene } from './support/scene.ts';

let cluster;
beforeAll(async () => {
  cluster = await startShardedCluster({ routers: 2, members: 2 });
});
afterAll(() => cluster?.stop());

/** Orders with a region below zero live on one shard, and the rest on the other. */
async function sharded() {
  const at = await scene(cluster.url());
  const admin = at.client.db('admin');
  const { namespace } = at.orders;
  await admin.command({ shardCollection: namespace, key: { region: 1 } });
  await admin.command({ split: namespace, middle: { region: 0 } });
  for (const [region, to] of [
    [-1, 'shard0'],
    [1, 'shard1'],
  ]) {
    await admin.command({ moveChunk: namespace, find: { region }, to });
  }
  // Writes to different shards have an order only within one session.
  const insert = (ids) =>
    at.client.withSession(async (session) => {
      for (const _id of ids) await at.orders.insertOne({ _id, region: _id % 2 ? 1 : -1 }, { session });
    });
  return { ...at, insert };
}

test('changes of two shards come in order from now, and a restart repeats none', async () => {
  const { open, insert, noticesOf, orders } = await sharded();
  await insert([100, 101]);
  const tailrace = await open();
  const filter = { where: { $expr: { $ne: ['$gone', true] } } };
  const first = await collect(tailrace, { filter });
  await insert(range(20));
  await first.subscription.caughtUp();
  expect(first.ids()).toEqual(range(20));
  expect(first.changes[0].documentKey).toEqual({ region: -1, _id: 0 });
  await first.subscription.stop();

  await insert(range(5, 20));
  await orders.updateOne({ _id: 0, region: -1 }, { $set: { gone: true } });
  const second = await collect(tailrace, { filter });
  await second.subscription.caughtUp();
  expect(second.ids().filter((id) => id !== 0)).toEqual(range(5, 20));
  expect(second.changes.filter(({ id }) => id === 0)).toMatchObject([{ type: 'leave' }]);
  expect(noticesOf('reopening')).toEqual([]);
});

test('the drop of a sharded collection applies once', async () => {
  const { open, insert, orders, noticesOf } = await sharded();
  const tailrace = await open({ store: memoryStore() });
  const one = await collect(tailrace, { onDrop: 'skip' });
  const many = await collect(tailrace, { id: 'many', collection: /^ord/, onDrop: 'skip' });
  await insert([0, 1]);
  await orders.drop();
  await insert([2]);
  expect([await one.upTo(2), await many.upTo(2)]).toEqual([range(3), range(3)]);
  expect(noticesOf('gap').map(({ id }) => id)).toEqual(expect.arrayContaining(['job', 'many']));
  expect(noticesOf('gap')).toHaveLength(2);
});

test.for(['primary', 'secondaries'])(
  'a scan stopped at any row misses no equal id on another shard (%s)',
  async (readFrom) => {
    const { open, orders } = await sharded();
    const documents = [1, 2, 'a', 'b'].flatMap((_id) => [-1, 1].map((region) => ({ region, _id })));
    await orders.insertMany(documents.map((document) => ({ ...document, kept: true })));
    const tailrace = await open();
    const options = {
      start: 'snapshot',
      snapshot: { pageSize: 3, readFrom },
      filter: { project: { kept: 1, _id: 0 } },
    };
    const all = await collect(tailrace, options);
    await all.subscription.caughtUp();
    const keysOf = (changes) => new Set(changes.map(({ documentKey }) => JSON.stringify(documentKey)));
    expect(keysOf(all.changes)).toEqual(new Set(documents.map((key) => JSON.stringify(key))));
    expect(all.changes.map(({ document }) => document)).toEqual(documents.map(() => ({ kept: true })));

    await Promise.all(
      all.changes.map(async ({ position }, index) => {
        const rest = await collect(tailrace, { ...options, id: `from ${index}`, start: position, durable: false });
        await rest.subscription.caughtUp();
        expect(keysOf([...all.changes.slice(0, index + 1), ...rest.changes]).size).toBe(documents.length);
      }),
    );
  },
);
