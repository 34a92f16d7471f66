// MongoDB 8.0 refuses a stream from before a shard's removal, and 7.0 opens it without that shard's changes.
import { memoryStore } from '@tailrace/starter';
import { startShardedCluster, until } from '@tailrace/test-rig';
import { expect, onTestFinished, test } from 'vitest';
import { coded, collect, EAGER, scene } from './support/scene.ts';

test("a removed shard's changes are lost history for those who had not read them, and only for those", async () => {
  const cluster = await startShardedCluster();
  onTestFinished(() => cluster.stop());
  const { open, client, db, orders, fatal, noticesOf } = await scene(cluster.url());
  const admin = client.db('admin');
  const { namespace } = orders;
  const moveTo = (to) => admin.command({ moveChunk: namespace, find: { region: 1 }, to, _waitForDelete: true });
  const { primary } = await client.db('config').collection('databases').findOne({ _id: db.databaseName });
  const leaving = primary === 'shard0' ? 'shard1' : 'shard0';
  await client.db('tailrace_rig').dropDatabase();
  await admin.command({ shardCollection: namespace, key: { region: 1 } });
  await admin.command({ split: namespace, middle: { region: 0 } });
  await moveTo(leaving);

  const tailrace = await open({ store: memoryStore(), ...EAGER });
  const insert = (_id) => orders.insertOne({ _id, region: 1 });
  const running = await collect(tailrace, { id: 'running' });
  const stopped = await Promise.all(['fail', 'skip', 'snapshot'].map((id) => collect(tailrace, { id })));
  await insert(0);
  await db.collection('other').insertOne({});
  for (const { subscription } of stopped) await subscription.caughtUp().then(() => subscription.stop());

  await insert(1);
  await admin.command({ removeShard: leaving });
  await moveTo(primary);
  await until(async () => (await admin.command({ removeShard: leaving })).state === 'completed', { timeout: 60_000 });
  await insert(2);
  await running.upTo(2);
  await cluster.nodes[Number(leaving.at(-1))].kill();
  await insert(3);
  expect(await running.upTo(3)).toEqual([0, 1, 2, 3]);
  expect(noticesOf('reopening')).not.toEqual([]);

  const lost = coded('HISTORY_LOST', new RegExp(`${leaving}.* removed`));
  await expect(collect(tailrace, { id: 'fail' })).rejects.toMatchObject(lost);
  const [first, , third] = running.changes;
  await expect(collect(tailrace, { id: 'change', start: first.position })).rejects.toMatchObject(lost);
  const elsewhere = await open({ database: `${db.databaseName}_home`, store: memoryStore() });
  const start = { _data: first.version };
  for (const database of [db.databaseName, [db.databaseName, 'other'], new RegExp(`^${db.databaseName}`)]) {
    await expect(collect(elsewhere, { database, start })).rejects.toMatchObject(lost);
  }
  expect(await (await collect(tailrace, { id: 'past', start: third.position })).upTo(3)).toEqual([3]);

  const rebuilt = await collect(tailrace, { id: 'snapshot', onHistoryLost: 'snapshot' });
  expect(await rebuilt.upTo(3)).toEqual([0, 1, 2, 3]);
  const gaps = [];
  const skipping = await collect(tailrace, { id: 'skip', onHistoryLost: 'skip', onGap: (gap) => void gaps.push(gap) });
  await insert(4);
  expect(await skipping.upTo(4)).toEqual([4]);
  expect(gaps).toMatchObject([{ reason: 'history-lost' }]);
  expect(fatal).toEqual([]);
}, 180_000);
