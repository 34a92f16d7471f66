// What is written while a fetch is on its way. The test holds the server's answer back, so the order is certain.
import { Head, Queries } from '@tailrace/core';
import { Memory } from '@tailrace/core/internal';
import { liveQueries } from '@tailrace/live-query';
import { mongoFeed } from '@tailrace/mongodb';
import { until } from '@tailrace/test-rig';
import { expect, onTestFinished, test } from 'vitest';
import { coded, gate, scene } from './support/scene.ts';

async function setUp(documents, options) {
  const { db, orders } = await scene();
  await orders.insertMany(documents);
  const feed = mongoFeed(db, options);
  const source = feed.capability(Queries);
  let hold;
  async function find(request, query) {
    const found = await source.find(request, query);
    const held = hold;
    hold = undefined;
    await held?.();
    return found;
  }
  const capability = (key) => (key === Queries ? { ...source, find } : feed.capability(key));
  const model = liveQueries({ ...feed, capability });
  onTestFinished(() => model.close());
  const live = (options) => model.liveQuery({ collection: 'orders', ...options });
  const witness = await live({ where: { _id: 'marker' } });

  /** Opens a query whose first answer was read before `write`, and comes after the stream has passed it on. */
  async function openDuring(options, write, beforeAnswer) {
    const [answered, passedOn] = [gate(), gate()];
    hold = () => (answered.open(), passedOn.opened);
    const opening = live(options);
    await answered.opened;
    await write();
    await orders.insertOne({ _id: 'marker' });
    await until(() => witness.current().length === 1);
    beforeAnswer?.();
    passedOn.open();
    return opening;
  }
  return { orders, openDuring, budget: feed.capability(Memory) };
}

test('writes that come before the answer are in the first result', async () => {
  const { orders, openDuring } = await setUp([1, 2, 3].map((_id) => ({ _id, n: 0 })));
  const query = await openDuring({ where: { n: { $lt: 9 } } }, async () => {
    await orders.deleteOne({ _id: 1 });
    await orders.updateOne({ _id: 2 }, { $set: { n: 1 } });
    await orders.updateOne({ _id: 3 }, { $set: { n: 9 } });
    await orders.insertOne({ _id: 4, n: 0 });
  });
  expect(query.current()).toEqual([
    { _id: 2, n: 1 },
    { _id: 4, n: 0 },
  ]);
});

test('a result that passes maxRows during its first fetch is refused as too large', async () => {
  const { orders, openDuring } = await setUp([{ _id: 1, n: 0 }]);
  const opening = openDuring({ where: { n: 0 }, maxRows: 1 }, () => orders.insertOne({ _id: 2, n: 0 }));
  await expect(opening).rejects.toMatchObject(coded('RESULT_TOO_LARGE'));
});

test("a fetch is answered when the stream's position is ahead of the server's clock, and claims no later write", async () => {
  const { db, insert } = await scene();
  await insert(1);
  const feed = mongoFeed(db);
  const request = { collection: 'orders', signal: new AbortController().signal, notify() {} };
  const head = await feed.capability(Head).read({ ...request, source: { collection: 'orders' } });
  const future = '82F000000000000001FF';
  const after = head.slice(0, -future.length) + future;
  const found = await feed.capability(Queries).find(request, { where: {}, sort: [['_id', 1]], limit: 9, after });
  expect(found.documents).toEqual([{ _id: 1 }]);
  expect(found.version < future).toBe(true);
});

test('more writes during a fetch than its share of the memory holds are fetched instead', async () => {
  const { orders, openDuring, budget } = await setUp([{ _id: 0 }], { memory: '1MB' });
  const text = 'x'.repeat(50_000);
  let held;
  const query = await openDuring(
    { where: { text: { $exists: true } } },
    () => orders.insertMany(Array.from({ length: 20 }, () => ({ text }))),
    () => (held = budget.used),
  );
  expect(held).toBeGreaterThan(3 * text.length);
  expect(held).toBeLessThan(10 * text.length);
  await until(() => query.current().length === 20 && budget.used === 0);
});
