import { Cursors } from '@tailrace/core';
import { memoryStore } from '@tailrace/starter';
import { startReplicaSet, uniqueName, until } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { coded, range } from './support/scene.ts';
import { limitedScene, tenantScene } from './support/tenants.ts';

let server;
beforeAll(async () => {
  server = await startReplicaSet({ auth: true });
});
afterAll(() => server?.stop());

test('a list gets a cursor for each database, and the changes that one cursor gives, in the same order', async () => {
  const { open, openLimited, follow, write, database, dbOf, client, targets, fatal } = await limitedScene(server);
  await write('a0', 'b0');
  const tailrace = await openLimited();
  const merged = await follow(tailrace, { database, start: 'snapshot' });
  const single = await follow(await open({ store: memoryStore() }), { database, start: 'snapshot' });
  await Promise.all([merged, single].map(({ subscription }) => subscription.caughtUp()));
  expect(await targets()).toEqual(database);

  const tenants = ['a', 'b', 'c'];
  await Promise.all(tenants.map((tenant) => write(...range(20, 1).map((id) => tenant + id))));
  await client.withSession((session) =>
    session.withTransaction(async () => {
      for (const _id of [21, 22]) {
        for (const tenant of tenants) await dbOf(tenant).collection('orders').insertOne({ _id }, { session });
      }
    }),
  );
  await merged.subscription.caughtUp();
  expect(merged.log).toEqual(await single.upTo('c22'));
  expect(merged.log).toHaveLength(68);

  const start = merged.changes.at(-4).position;
  const resumed = await follow(tailrace, { id: 'resumed', database, start });
  expect(await resumed.upTo('c22')).toEqual(['a22', 'b22', 'c22']);
  await tailrace.close();
  await until(async () => (await targets()).length === 0);
  expect(fatal).toEqual([]);
});

test.for([['orders'], [['orders', 'carts']]])(
  "dropping one database of %j ends neither the others' cursors nor its own changes",
  async ([collection]) => {
    const { openLimited, follow, write, database, dbOf, noticesOf } = await limitedScene(server);
    await write('a0', 'b0');
    const seen = await follow(await openLimited(), { database, collection, onDrop: 'skip' });
    await write('b1');
    await dbOf('a').dropDatabase();
    await write('b2', 'a1', 'c1');
    expect(await seen.upTo('c1')).toEqual(['b1', 'a dropped orders', 'b2', 'a1', 'c1']);
    expect([noticesOf('opened').length, noticesOf('reopening')]).toEqual([1, []]);
  },
);

test('a pattern is refused with the privilege and the role that it needs, and works with that privilege', async () => {
  const { openLimited, follow, write, pattern, client, db, user } = await limitedScene(server);
  const tailrace = await openLimited();
  const refusal = coded('UNAUTHORIZED', /changeStream and find on every database.*readAnyDatabase.*A list .* works/);
  await expect(follow(tailrace, { database: pattern })).rejects.toMatchObject(refusal);
  const privileges = [{ resource: { db: '', collection: '' }, actions: ['changeStream', 'find'] }];
  await client.db('admin').command({ createRole: user, privileges, roles: [] });
  await db.command({ grantRolesToUser: user, roles: [{ role: user, db: 'admin' }] });
  await write('d1');
  const seen = await follow(tailrace, { database: pattern, start: 'snapshot' });
  await seen.upTo('d1');
  await write('e1');
  await seen.upTo('e1');
  expect(seen.changes.map(({ type }) => type)).toEqual(['snapshot', 'insert']);
});

test('a listed database that the user may not read is named', async () => {
  const { openLimited, follow, database, nameOf } = await limitedScene(server);
  const refusal = coded('UNAUTHORIZED', new RegExp(`role read.*not authorized on ${nameOf('d')}`));
  await expect(follow(await openLimited(), { database: [...database, nameOf('d')] })).rejects.toMatchObject(refusal);
});

test("each database's cursor counts against the client's pool", async () => {
  const { open, follow, database, url, db } = await limitedScene(server);
  const withPool = (maxPoolSize) => {
    const client = new MongoClient(url, { maxPoolSize });
    onTestFinished(() => client.close());
    return open({ client, database: db.databaseName, store: memoryStore() });
  };
  const exhausted = coded('POOL_EXHAUSTED', /each of 3 databases/);
  await expect(follow(await withPool(3), { database })).rejects.toMatchObject(exhausted);

  const tailrace = await withPool(6);
  await (await follow(tailrace, { database, cursor: 'own' })).subscription.caughtUp();
  const second = await follow(tailrace, { id: 'second', database, cursor: 'own' });
  expect(await second.subscription.closed).toMatchObject(exhausted);
});

function inPairs(tailrace, count) {
  const sizes = () =>
    tailrace
      .capability(Cursors)
      .list()
      .map(({ members }) => members.length)
      .join();
  return until(() => sizes() === range(count).fill(2).join(), { message: () => `${count} pairs, and not ${sizes()}` });
}

test('subscriptions to several databases share a cursor for each, with one warning that names the privilege', async () => {
  const { openLimited, follow, write, database, targets, noticesOf, fatal } = await limitedScene(server);
  const tailrace = await openLimited();
  const all = await Promise.all(
    [...database, ...database].map((name, n) => follow(tailrace, { id: `job${n}`, database: name })),
  );
  await write('a1', 'b2', 'c3');

  const changes = ['a1', 'b2', 'c3', 'a1', 'b2', 'c3'];
  expect(await Promise.all(all.map(({ upTo }, n) => upTo(changes[n])))).toEqual(changes.map((change) => [change]));
  await inPairs(tailrace, 3);
  await expect.poll(targets, { timeout: 20_000 }).toEqual(database);
  expect([noticesOf('setup-warning'), fatal]).toMatchObject([
    [{ message: expect.stringMatching(/readAnyDatabase/) }],
    [],
  ]);
});

test('a user with rights on single collections gets a cursor for each collection', async () => {
  const { db, open, follow } = await tenantScene(server.url());
  const [user, names] = [uniqueName('user'), ['orders', 'carts']];
  const privileges = names.map((collection) => ({
    resource: { db: db.databaseName, collection },
    actions: ['find', 'changeStream'],
  }));
  await db.command({ createRole: user, privileges, roles: [] });
  await db.command({ createUser: user, pwd: 'secret', roles: [user] });
  const tailrace = await open({ url: server.url(db.databaseName, { user, password: 'secret' }), store: memoryStore() });
  const all = await Promise.all(
    [...names, ...names].map((collection, n) => follow(tailrace, { id: `job${n}`, collection })),
  );
  for (const [_id, name] of names.entries()) await db.collection(name).insertOne({ _id });

  const changes = ['home0', 'home1', 'home0', 'home1'];
  expect(await Promise.all(all.map(({ upTo }, n) => upTo(changes[n])))).toEqual(changes.map((change) => [change]));
  await inPairs(tailrace, 2);
});
