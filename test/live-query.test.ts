import { mergeQueries } from '@tailrace/starter';
import { rollOplog, startProxy, startReplicaSet, until } from '@tailrace/test-rig';
import { Long, MongoClient } from 'mongodb';
import { describe, expect, inject, onTestFinished, test } from 'vitest';
import { replay } from './support/live.ts';
import { coded, gate, range, scene } from './support/scene.ts';

async function setUp(serverUrl, documents = []) {
  const at = await scene(serverUrl);
  if (documents.length > 0) await at.orders.insertMany(documents);
  const client = new MongoClient(at.url, { monitorCommands: true });
  const finds = [];
  client.on('commandStarted', ({ command }) => command.find === 'orders' && finds.push(command));
  onTestFinished(() => client.close());
  const tailrace = await at.open({ client, database: at.db.databaseName });
  const live = (options) => tailrace.liveQuery({ collection: 'orders', ...options });
  const set = (_id, $set) => at.orders.updateOne({ _id }, { $set });
  return { ...at, tailrace, live, set, finds };
}

const idsOf = (query) => query.current().map(({ _id }) => _id);

test('gives the rows, one ready, and then only what differs', async () => {
  const { live, orders, set, finds } = await setUp(undefined, [{ _id: 1, open: true, total: 1, note: 'n', secret: 1 }]);
  const query = await live({ where: { open: true }, project: { secret: 0 } });
  await set(1, { secret: 2 });
  await orders.replaceOne({ _id: 1 }, { open: true, total: 1, note: 'n' });
  await orders.insertOne({ _id: 2, open: false });
  await orders.updateOne({ _id: 1 }, { $set: { total: 2 }, $unset: { note: 1 } });
  const page = replay(query);
  await page.upTo('changed 1');
  await set(1, { open: false });
  await page.upTo('removed 1');
  const row = { collection: 'orders', id: 1, key: 'orders$1' };
  expect(page.events).toStrictEqual([
    { type: 'added', ...row, document: { _id: 1, open: true, total: 1, note: 'n' }, after: null },
    { type: 'ready' },
    { type: 'changed', ...row, fields: { total: 2 }, cleared: ['note'] },
    { type: 'removed', ...row },
  ]);
  expect(finds).toHaveLength(1);
});

test('refills its window, from spare rows first and then from the server, and is never short', async () => {
  const { live, orders, finds } = await setUp(
    undefined,
    range(40).map((_id) => ({ _id, rank: _id >> 1 })),
  );
  const query = await live({ sort: { rank: -1 }, limit: 3 });
  const lengths = new Set();
  void (async () => {
    for await (const result of query.results()) lengths.add(result.length);
  })();
  expect(idsOf(query)).toEqual([38, 39, 36]);
  await orders.deleteOne({ _id: 38 });
  await expect.poll(() => idsOf(query)).toEqual([39, 36, 37]);
  expect(finds).toHaveLength(1);
  await orders.deleteMany({ rank: { $gt: 4 } });
  await expect.poll(() => idsOf(query)).toEqual([8, 9, 6]);
  expect([...lengths]).toEqual([3]);
});

test('a row that moves is one event, also when its sort field is projected away', async () => {
  const { live, set } = await setUp(
    undefined,
    range(4).map((_id) => ({ _id, rank: _id })),
  );
  const page = replay(await live({ sort: { rank: 1 }, project: { _id: 1 } }));
  await set(0, { rank: 9 });
  await page.upTo('changed 0');
  await set(3, { rank: -1 });
  expect(await page.upTo('changed 3')).toEqual(['changed 0', 'changed 3']);
  expect(page.documents()).toEqual([{ _id: 3 }, { _id: 1 }, { _id: 2 }, { _id: 0 }]);
});

test('all queries of a collection share one cursor, equal ones share a fetch, and the last to close leaves nothing', async () => {
  const { live, cursors, finds, insert, tailrace } = await setUp();
  const queries = await Promise.all([0, 0, 1, 2].map((_id) => live({ where: { _id } })));
  await queries[0].close();
  await insert(0, 1);
  await expect.poll(() => queries.map(idsOf)).toEqual([[], [0], [1], []]);
  await until(async () => (await cursors()).length === 1);
  expect(finds).toHaveLength(3);
  await Promise.all(queries.map((query) => query.close()));
  expect(tailrace.status()).toEqual([]);
  await until(async () => (await cursors()).length === 0);
});

test('a slow reader gets merged updates', async () => {
  const { live, set, insert, orders } = await setUp(undefined, [{ _id: 0, n: 0 }]);
  const query = await live();
  const slow = gate();
  const page = replay(query, () => slow.opened);
  for (const n of range(50, 1)) await set(0, { n });
  await insert(1);
  await orders.deleteOne({ _id: 1 });
  await insert(2);
  await until(() => idsOf(query).includes(2));
  slow.open();
  expect(await page.upTo('added 2')).toEqual(['changed 0', 'added 2']);
  expect(page.documents()).toEqual([{ _id: 0, n: 50 }, { _id: 2 }]);
});

test('a result past maxRows is refused, at the start and when it grows', async () => {
  const { live, insert } = await setUp(undefined, [{ _id: 0 }, { _id: 1 }]);
  const tooLarge = coded('RESULT_TOO_LARGE', /limit/);
  await expect(live({ maxRows: 1 })).rejects.toMatchObject(tooLarge);
  await expect(live({ limit: 10_001 })).rejects.toMatchObject(tooLarge);
  const [growing, limited] = [await live({ maxRows: 2 }), await live({ maxRows: 2, limit: 2, sort: { _id: -1 } })];
  await insert(2);
  expect(await replay(growing).ended).toMatchObject(tooLarge);
  expect(() => growing.current()).toThrow(/RESULT_TOO_LARGE/);
  expect(idsOf(limited)).toEqual([2, 1]);
});

test('a collection that is made later is compared by its collation', async () => {
  const { tailrace, db } = await setUp();
  const page = replay(await tailrace.liveQuery({ collection: 'people', where: { name: 'ann' } }));
  const people = await db.createCollection('people', { collation: { locale: 'en', strength: 2 } });
  await people.insertOne({ _id: 1, name: 'ANN' });
  expect(await page.upTo('added 1')).toEqual(['added 1']);
});

test("a user who may not list the collections still gets the collection's collation", async () => {
  const server = await startReplicaSet({ auth: true });
  onTestFinished(() => server.stop());
  const { db, open } = await scene(server.url());
  const people = await db.createCollection('people', { collation: { locale: 'en', strength: 2 } });
  const resource = { db: db.databaseName, collection: 'people' };
  await db.command({ createRole: 'reader', privileges: [{ resource, actions: ['find', 'changeStream'] }], roles: [] });
  await db.command({ createUser: 'page', pwd: 'secret', roles: ['reader'] });
  const url = server.url(db.databaseName, { user: 'page', password: 'secret', authSource: db.databaseName });
  const query = await (await open({ url })).liveQuery({ collection: 'people', where: { name: 'ann' } });
  await people.insertOne({ _id: 1, name: 'ANN' });
  await expect.poll(() => idsOf(query), { timeout: 5000 }).toEqual([1]);
});

test("_ids that are dates beyond JavaScript's range decode alike, and are still a row each", async () => {
  const { live, db, orders } = await setUp();
  const add = (n) => {
    const _id = { $toDate: Long.fromNumber(9e15 + n) };
    return db.aggregate([{ $documents: [{ _id, n }] }, { $merge: 'orders' }]).toArray();
  };
  await add(1);
  const page = replay(await live({ project: { _id: 0 } }));
  await add(2);
  await expect.poll(page.documents, { timeout: 5000 }).toEqual([{ n: 1 }, { n: 2 }]);
  await orders.deleteOne({ n: 1 });
  await expect.poll(page.documents, { timeout: 5000 }).toEqual([{ n: 2 }]);
});

test('a view without _id shows all its rows', async () => {
  const { live, db } = await setUp(undefined, [{ n: 1 }, { n: 2 }]);
  await db.createCollection('plain', { viewOn: 'orders', pipeline: [{ $unset: '_id' }] });
  expect((await live({ collection: 'plain', sort: { n: 1 } })).current()).toEqual([{ n: 1 }, { n: 2 }]);
});

test('a collection that is replaced gives only the difference, and one that is dropped goes on', async () => {
  const { live, db, orders, insert } = await setUp(undefined, [{ _id: 0 }, { _id: 1 }]);
  const page = replay(await live());
  await db.collection('next').insertMany([{ _id: 1 }, { _id: 2 }]);
  await db.collection('next').rename('orders', { dropTarget: true });
  expect(await page.upTo('added 2')).toEqual(['removed 0', 'added 2']);
  await orders.drop();
  await page.upTo('removed 2');
  await insert(3);
  await page.upTo('added 3');
  expect(page.documents()).toEqual([{ _id: 3 }]);
});

test('a view is polled, with a notice', async () => {
  const { tailrace, db, insert, noticesOf } = await setUp();
  await db.createCollection('large', { viewOn: 'orders', pipeline: [{ $match: { _id: { $gt: 5 } } }] });
  const page = replay(await tailrace.liveQuery({ collection: 'large', pollEvery: '10ms' }));
  await insert(1, 6);
  expect(await page.upTo('added 6')).toEqual(['added 6']);
  expect(noticesOf('polling')).toMatchObject([{ collection: 'large' }]);
  await tailrace.close();
  expect(await page.ended).toBeUndefined();
});

test('polling that fails shows in the status, and keeps the last result', async () => {
  const { open, db, insert } = await scene();
  await db.createCollection('all', { viewOn: 'orders' });
  await insert(1);
  const proxy = await startProxy(Number(new URL(inject('mongoUrl')).port));
  onTestFinished(() => proxy.stop());
  const url = `mongodb://127.0.0.1:${proxy.port}/${db.databaseName}?directConnection=true&serverSelectionTimeoutMS=1000`;
  const tailrace = await open({ url });
  const query = await tailrace.liveQuery({ collection: 'all', pollEvery: 10 });
  proxy.refuse();
  proxy.cut();
  await until(() => /Polling has failed/.test(tailrace.status()[0].reason));
  expect([tailrace.health().ready, idsOf(query)]).toEqual([false, [1]]);
  proxy.accept();
  await until(() => tailrace.status()[0].state === 'live');
  await query.close();
  expect(tailrace.status()).toEqual([]);
});

test('after an outage in which the history is lost, only the difference comes', async () => {
  const server = await startReplicaSet({ smallOplog: true });
  onTestFinished(() => server.stop());
  const proxy = await startProxy(server.nodes[0].port);
  onTestFinished(() => proxy.stop());
  const client = await MongoClient.connect(server.url('shop'));
  onTestFinished(() => client.close());
  const orders = client.db().collection('orders');
  await orders.insertMany([{ _id: 0 }, { _id: 1 }, { _id: 2 }]);
  const { open, noticesOf } = await scene();
  const tailrace = await open({ url: `mongodb://127.0.0.1:${proxy.port}/shop?directConnection=true` });
  const page = replay(await tailrace.liveQuery({ collection: 'orders' }));
  await until(() => noticesOf('opened').length > 0);
  proxy.refuse();
  proxy.cut();
  await until(() => noticesOf('reopening').length > 0);
  await orders.deleteOne({ _id: 0 });
  await orders.insertOne({ _id: 3 });
  await rollOplog(client);
  proxy.accept();
  expect(await page.upTo('added 3')).toEqual(['removed 0', 'added 3']);
  await until(() => noticesOf('gap').length > 0);
  await orders.insertOne({ _id: 4 });
  expect(await page.upTo('added 4')).toHaveLength(3);
  await tailrace.close();
});

test('closing Tailrace ends the readers, and documents cannot be changed', async () => {
  const { live, tailrace } = await setUp(undefined, [{ _id: 0, tags: [] }]);
  const query = await live();
  expect(() => query.current()[0].tags.push('x')).toThrow(TypeError);
  const page = replay(query);
  const opening = live({ limit: 1 }).catch((error) => error);
  await tailrace.close();
  expect(await page.ended).toBeUndefined();
  await opening;
  await expect(live()).rejects.toMatchObject(coded('INVALID_STATE'));
});

test.for([
  [{ colection: 'x' }, /Did you mean "collection"/],
  [{ collection: ['a'] }, /one name/],
  [{ collection: '.a' }, /Check collection/],
  [{ limit: 0 }, /limit must be/],
  [{ where: { a: undefined } }, /undefined/],
  [{ where: { a: { $nope: 1 } } }, /\$nope/],
  [{ sort: { a: 2 } }, /sort/],
  [{ pollEvery: '10' }, /unit/],
])('refuses %j, and leaves no stream', async ([options, message]) => {
  const { live, tailrace } = await setUp();
  await expect(live(options)).rejects.toMatchObject(coded('INVALID_OPTIONS', message));
  expect(tailrace.status()).toEqual([]);
});

describe('mergeQueries', () => {
  test('adds a document once, shows the union of its fields, and removes it with the last query', async () => {
    const order = { _id: 1, mine: true, open: true, total: 5, lines: [{ sku: 'a', price: 2, cost: 1 }] };
    const { live, set } = await setUp(undefined, [order]);
    const merged = mergeQueries(
      await live({ where: { mine: true }, project: { total: 1, 'lines.sku': 1 } }),
      await live({ where: { open: true }, project: { 'lines.price': 1 } }),
    );
    const page = replay(merged);
    expect(merged.current()).toEqual([{ _id: 1, total: 5, lines: [{ sku: 'a', price: 2 }] }]);
    await set(1, { mine: false });
    await page.upTo('changed 1');
    expect(page.events.at(-1)).toMatchObject({ fields: { lines: [{ price: 2 }] }, cleared: ['total'] });
    await set(1, { mine: true, open: false });
    await until(() => page.documents()[0].total === 5);
    await set(1, { mine: false });
    expect(await page.upTo('removed 1')).toEqual(['changed 1', 'changed 1', 'removed 1']);
  });

  test('keeps collections apart, takes queries in and out, and closes them', async () => {
    const { live, db, tailrace } = await setUp(undefined, [{ _id: 1 }]);
    await db.collection('people').insertOne({ _id: 1, name: 'Ann' });
    const orders = await live();
    const merged = mergeQueries(orders);
    const page = replay(merged);
    merged.add(await live({ collection: 'people' }));
    await until(() => page.documents().length === 2);
    await orders.close();
    await page.upTo('removed 1');
    expect(page.documents()).toEqual([{ _id: 1, name: 'Ann' }]);
    await merged.close();
    expect([await page.ended, tailrace.status()]).toEqual([undefined, []]);
  });

  test('fails with any of its queries, and refuses what is none', async () => {
    const { live, insert } = await setUp();
    const merged = mergeQueries(await live({ maxRows: 1 }), await live());
    await insert(1, 2);
    expect(await replay(merged).ended).toMatchObject(coded('RESULT_TOO_LARGE'));
    expect(() => mergeQueries(Promise.resolve())).toThrow(/Await each liveQuery/);
  });
});
