import { setTimeout as sleep } from 'node:timers/promises';
import { mongoStore } from '@tailrace/starter';
import { startReplicaSet, until } from '@tailrace/test-rig';
import { expect, onTestFinished, test } from 'vitest';
import { collect, range, scene } from './support/scene.ts';
import { slowStore } from './support/slow-store.ts';

test('500 subscriptions at once on a slow store are only slowed down', { timeout: 240_000 }, async () => {
  // Every write would wake 500 cursors, so the other tests' server is spared.
  const server = await startReplicaSet();
  onTestFinished(() => server.stop());
  const { open, db, noticesOf, fatal, cursors } = await scene(server.url());
  const { store, load } = slowStore(() => sleep(5));
  const tailrace = await open({ store });
  const all = await Promise.all(range(500).map((id) => collect(tailrace, { id: String(id) })));
  await db.collection('orders').insertOne({ _id: 1 });
  await until(() => all.every(({ ids }) => ids().length > 0), { timeout: 180_000 });
  expect([noticesOf('lease-lapsed'), noticesOf('expelled'), fatal]).toEqual([[], [], []]);
  expect(noticesOf('store-waiting').length).toBeGreaterThan(0);
  await tailrace.close();
  expect(load.mostWaiting).toBeLessThanOrEqual(24);
  await until(async () => (await cursors()).length === 0, { message: 'the cursors to go' });
});

test(
  '10,000 dead letters are not read to list the ids, and are forgotten however long that takes',
  { timeout: 180_000 },
  async () => {
    const { open, db, records } = await scene();
    const inner = mongoStore(db);
    let valuesRead = 0;
    let slowUntil = 0;
    const store = {
      ...inner,
      get: (key) => (valuesRead++, inner.get(key)),
      async *list(prefix) {
        for await (const record of inner.list(prefix)) yield (valuesRead++, record);
      },
      async delete(key, expected) {
        if (performance.now() < slowUntil) await sleep(1000);
        return inner.delete(key, expected);
      },
    };
    const tailrace = await open({ store });
    await (await collect(tailrace)).subscription.stop();
    const prefix = `subscriptions/${db.databaseName}/job/dead/letter/`;
    await records.insertMany(range(10_000).map((id) => ({ _id: prefix + id, revision: 'r', value: '{"format":1}' })));

    valuesRead = 0;
    // The root, and one record that shows that this wrapper keeps the keys.
    expect([await tailrace.storedIds(), valuesRead]).toEqual([['job'], 2]);
    // Longer than the deadline of an operation that has no answer.
    slowUntil = performance.now() + 21_000;
    await tailrace.admin('job').forget();
    expect([await records.countDocuments(), await tailrace.storedIds()]).toEqual([1, []]);
    expect(valuesRead).toBeLessThan(100);
  },
);
