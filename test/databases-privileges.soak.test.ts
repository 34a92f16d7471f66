import { startReplicaSet, until } from '@tailrace/test-rig';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { range } from './support/scene.ts';
import { limitedScene } from './support/tenants.ts';

let server;
beforeAll(async () => {
  server = await startReplicaSet({ auth: true });
});
afterAll(() => server?.stop());

test('one silent cursor among those by database is noticed, and no change is lost or out of order', async () => {
  const { openLimited, follow, write, database, client, noticesOf } = await limitedScene(server);
  const seen = await follow(await openLimited({ watchdog: { timeout: '1s' } }), { database });
  await seen.subscription.caughtUp();
  const block = { failCommands: ['getMore'], blockConnection: true, blockTimeMS: 8000 };
  await client.db('admin').command({ configureFailPoint: 'failCommand', mode: { times: 1 }, data: block });
  await write('a0');
  await until(() => noticesOf('reopening').length > 0, { timeout: 7000 });
  expect(noticesOf('reopening')[0].error.message).toMatch(/has not answered/);
  await write('b1', 'c1', 'a1');
  expect(await seen.upTo('a1')).toEqual(['a0', 'b1', 'c1', 'a1']);
});

test('cursors by database carry a backlog and a change over 16 MB', async () => {
  const { openLimited, follow, write, database, dbOf } = await limitedScene(server);
  const large = await dbOf('a').createCollection('orders', { changeStreamPreAndPostImages: { enabled: true } });
  const seen = await follow(await openLimited(), { database, images: 'exact' });
  await seen.subscription.pause();
  const insertMany = (tenant) =>
    dbOf(tenant)
      .collection('orders')
      .insertMany(range(3000).map((_id) => ({ _id })));
  await Promise.all(['b', 'c'].map(insertMany));
  await large.insertOne({ _id: 1, text: 'x'.repeat(9_000_000) });
  await write('b3000');
  await large.replaceOne({ _id: 1 }, { text: 'y'.repeat(9_000_000) });
  await write('c3000');
  await seen.subscription.resume();

  expect((await seen.upTo('c3000')).slice(6000)).toEqual(['a1', 'b3000', 'a1', 'c3000']);
  const versions = seen.changes.map(({ version }) => String(version));
  expect(versions).toEqual([...new Set(versions)].sort());
  expect(seen.changes.at(-2)).toMatchObject({ before: { _id: 1 }, document: { _id: 1 } });
});
