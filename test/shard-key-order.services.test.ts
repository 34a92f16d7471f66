// A document's key changes with its collection's shard key, and its changes must keep their order all the same.
import { readFileSync } from 'node:fs';
import { memoryStore } from '@tailrace/starter';
import { startShardedCluster, until } from '@tailrace/test-rig';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { PARKING } from './support/letters.ts';
import { EAGER, gate, scene } from './support/scene.ts';

let cluster;
beforeAll(async () => {
  const configArgs = ['--setParameter', 'reshardingMinimumOperationDurationMillis=0'];
  cluster = await startShardedCluster({ configArgs });
});
afterAll(() => cluster?.stop());

const stepOf = ({ document, update }) => update?.updatedFields.step ?? document?.step;

test('sharding, refining, changing and replacing a shard key keep the order of calls and of dead letters', async () => {
  const { open, orders, client } = await scene(cluster.url());
  const admin = client.db('admin');
  const { namespace } = orders;
  await orders.createIndexes([{ key: { region: 1 } }, { key: { region: 1, zone: 1 } }]);
  const tailrace = await open({ ...EAGER, store: memoryStore() });
  const [slow, calls, retried, keys] = [gate(), [], [], new Set()];
  let isMended = false;
  const side = await tailrace.subscribe({
    id: 'side by side',
    collection: 'orders',
    images: 'none',
    concurrency: 8,
    handler(change) {
      calls.push(stepOf(change));
      if (change.id === 1) keys.add(JSON.stringify(change.documentKey));
      return stepOf(change) === 1 ? slow.opened : undefined;
    },
  });
  const parking = await tailrace.subscribe({
    ...PARKING,
    images: 'none',
    handler(change) {
      if (stepOf(change) === 1 && !isMended) throw new Error('no');
      retried.push(stepOf(change));
    },
  });

  await client.withSession(async (session) => {
    const set = (region, fields) => orders.updateOne({ _id: 1, region, zone: 1 }, { $set: fields }, { session });
    await orders.insertOne({ _id: 1, region: 1, zone: 1, step: 1 }, { session });
    await admin.command({ shardCollection: namespace, key: { region: 1 } }, { session });
    await set(1, { step: 2 });
    await admin.command({ refineCollectionShardKey: namespace, key: { region: 1, zone: 1 } }, { session });
    await set(1, { step: 3 });
    await set(1, { step: 4, region: 2 });
    await set(2, { step: 5 });
    await admin.command({ reshardCollection: namespace, key: { zone: 1 }, numInitialChunks: 1 }, { session });
    await set(2, { step: 6 });
    await orders.insertOne({ _id: 2, region: 2, zone: 1, step: 'other' }, { session });
  });
  await parking.caughtUp();
  await until(() => calls.includes('other'));
  expect({ calls, retried }).toEqual({ calls: [1, 'other'], retried: ['other'] });

  slow.open();
  isMended = true;
  await parking.deadLetters.retry();
  await side.caughtUp();
  await until(() => retried.length === 7);
  expect({ calls, retried }).toEqual({ calls: [1, 'other', 2, 3, 4, 5, 6], retried: ['other', 1, 2, 3, 4, 5, 6] });
  expect(keys.size).toBe(5);
}, 180_000);

// The first release wrote the fixture. It has steps 1 and 2 of each document, under the shard key { region: 1 }. The key
// of "hashed" was too long for its text, and the collection was sharded between the steps of "both".
test('letters that were stored under a shard key hold back the later changes of their documents', async () => {
  // The fixture's letters are of the database "shop", which on this file's own cluster no other test uses.
  const { open, client } = await scene(cluster.url());
  const orders = client.db('shop').collection('orders');
  const ids = ['both', 'plain', 'hashed'];
  await orders.insertMany(ids.map((_id) => ({ _id })));
  const store = memoryStore();
  const tailrace = await open({ ...EAGER, store, database: 'shop' });
  const handled = [];
  const options = { ...PARKING, images: 'none', handler: (change) => handled.push([change.id, stepOf(change)]) };
  const first = await tailrace.subscribe(options);
  await first.caughtUp();
  await first.stop();

  const { parked, records } = JSON.parse(
    readFileSync(new URL('fixtures/sharded-letters.json', import.meta.url), 'utf8'),
  );
  for (const record of records) await store.put(record);
  const checkpoint = await store.get('subscriptions/shop/job/checkpoint/0');
  const value = JSON.stringify({ ...JSON.parse(checkpoint.value), parked });
  await store.put({ ...checkpoint, value }, checkpoint.revision);
  // The fixture's versions are of another server's clock, and versions are not compared across a reset.
  await tailrace.admin('job').reset({ to: 'now' });

  const subscription = await tailrace.subscribe(options);
  const { deadLetters } = subscription;
  await orders.updateMany({}, { $set: { step: 3 } });
  await orders.insertOne({ _id: 'other', step: 1 });
  await subscription.caughtUp();
  expect(handled).toEqual([['other', 1]]);
  expect((await deadLetters.list()).filter(({ behind }) => !behind)).toHaveLength(3);

  await deadLetters.retry();
  await until(() => handled.length === 10);
  for (const id of ids) expect(handled.filter(([each]) => each === id)).toEqual([1, 2, 3].map((step) => [id, step]));
});
