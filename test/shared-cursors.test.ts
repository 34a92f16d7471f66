import { Cursors } from '@tailrace/core';
import { Memory } from '@tailrace/core/internal';
import { memoryStore } from '@tailrace/starter';
import { startReplicaSet, until } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { describe, expect, onTestFinished, test } from 'vitest';
import { insertInvalidText } from './support/invalid-text.ts';
import { coded, collect, EAGER, gate, range, scene } from './support/scene.ts';
import {
  cursorOf,
  killCursor,
  killTenantsCursor,
  onlyCursor,
  onOneCursor,
  tenants,
  watchCommands,
} from './support/sharing.ts';
import { tenantScene } from './support/tenants.ts';

const HOST_UNREACHABLE = 6;
const EXCEEDED_TIME_LIMIT = 262;
const IMAGES = { changeStreamPreAndPostImages: { enabled: true } };

test('subscriptions, their partitions and live queries share one cursor, and each gets changes of its own', async () => {
  const { open, db, orders, cursors } = await scene();
  const tailrace = await open();
  const each = await tenants(tailrace, 10);
  const spoiling = await collect(tailrace, {
    id: 'spoiling',
    handler: ({ document }) => void (document.tenant = 'spoilt'),
  });
  const parted = await collect(tailrace, { id: 'parted', partitions: 4 });
  const invoices = await collect(tailrace, { id: 'invoices', collection: 'invoices' });
  const query = await tailrace.liveQuery({ collection: 'orders', where: { tenant: 3 } });
  const { id } = await onOneCursor(tailrace, 17);
  await until(async () => (await cursors()).length === 1);

  await orders.insertMany(range(20).map((_id) => ({ _id, tenant: _id % 10 })));
  await db.collection('invoices').insertOne({ _id: 'invoice' });
  await Promise.all([...each, spoiling, parted, invoices].map(({ subscription }) => subscription.caughtUp()));
  await until(() => query.current().length === 2);

  expect(each.map(({ changes }) => changes.map(({ document }) => document))).toEqual(
    range(10).map((tenant) => [tenant, tenant + 10].map((_id) => ({ _id, tenant }))),
  );
  expect(parted.changes.map(({ document }) => document).sort((a, b) => a._id - b._id)).toEqual(
    await orders.find().toArray(),
  );
  expect(invoices.ids()).toEqual(['invoice']);
  expect(parted.subscription.status().partitions.map(({ cursor }) => cursor)).toEqual(
    range(4).map(() => ({ id, role: 'head', members: 17 })),
  );

  await tailrace.close();
  await until(async () => (await cursors()).length === 0);
});

test('subscriptions to a database each, and one to a pattern of them, share one cursor', async () => {
  const { open, follow, write, nameOf, pattern, dbOf } = await tenantScene();
  await write('a0', 'b0');
  const tailrace = await open();
  const [a, b] = await Promise.all(['a', 'b'].map((id) => follow(tailrace, { id, database: nameOf(id) })));
  const all = await follow(tailrace, { database: pattern, onDrop: 'skip' });
  await onOneCursor(tailrace, 3);
  await write('a1', 'b1', 'c1');
  await dbOf('b')
    .collection('orders')
    .updateOne({ _id: 0 }, { $set: { n: 1 } });
  await dbOf('c').dropDatabase();
  await write('a2', 'b2');

  expect([await a.upTo('a2'), await b.upTo('b2')]).toEqual([
    ['a1', 'a2'],
    ['b1', 'b0', 'b2'],
  ]);
  expect(await all.upTo('b2')).toEqual(['a1', 'b1', 'c1', 'b0', 'c dropped orders', 'a2', 'b2']);
  expect(b.changes[1].document).toEqual({ _id: 0, n: 1 });
});

test('the server gets the equalities of many members as one list, and sends nothing else', async () => {
  const at = await scene();
  const { tailrace, commands, sent } = await watchCommands(at);
  const each = await tenants(tailrace, 30);
  await onOneCursor(tailrace, 30);
  await at.orders.insertMany([...range(200).map((_id) => ({ _id, tenant: 'other' })), { _id: 'last', tenant: 7 }]);

  expect(await each[7].upTo('last')).toEqual(['last']);
  expect(sent.events).toBe(1);
  const [{ $in }] = JSON.stringify(commands.streams().at(-1))
    .match(/\{"\$in":\[[\d,]+\]\}/g)
    .map(JSON.parse);
  expect($in.sort((a, b) => a - b)).toEqual(range(30));
});

test.for([
  ["cursor: 'own'", { cursor: 'own' }],
  ['a pipeline', { filter: { pipeline: [{ $match: { 'fullDocument.tenant': 0 } }] } }],
  ['a where that only the server can decide', { filter: { where: { $expr: { $eq: ['$tenant', 0] } } } }],
  ['text under a collation', { filter: { where: { name: 'ADA' }, collation: { locale: 'en', strength: 1 } } }],
])('a subscription with %s has a cursor of its own', async ([, options]) => {
  const { open, orders, cursors } = await scene();
  const tailrace = await open();
  const [first] = await tenants(tailrace, 2);
  const apart = await collect(tailrace, options);
  await until(async () => cursorOf(first)?.members === 2 && (await cursors()).length === 2);
  await orders.insertOne({ _id: 1, tenant: 0, name: 'Ada' });

  expect([await first.upTo(1), await apart.upTo(1)]).toEqual([[1], [1]]);
  expect(cursorOf(apart)).toMatchObject({ role: 'own', members: 1 });
});

test('a member that is left alone has the server apply its whole filter again', async () => {
  const at = await scene();
  const { tailrace, commands, sent } = await watchCommands(at);
  const large = await collect(tailrace, { filter: { where: { total: { $gt: 100 } } } });
  const all = await collect(tailrace, { id: 'all' });
  await onOneCursor(tailrace, 2);
  const opened = commands.streams().length;
  await all.subscription.stop();
  await until(() => commands.streams().length > opened);
  await onlyCursor(at, ({ originatingCommand }) => JSON.stringify(originatingCommand).includes('{"$gt":100}'));

  await at.orders.insertMany(range(102).map((total) => ({ _id: total, total })));
  expect([await large.upTo(101), sent.events]).toEqual([[101], 1]);
});

describe('a member that stalls', () => {
  const padding = 'x'.repeat(10_000);

  test('holds nobody back, holds no memory, and rejoins with no gap and no repeat', async () => {
    const { open, orders, noticesOf, cursors } = await scene();
    const tailrace = await open({ memory: '2MB' });
    const stall = gate();
    const handled = [];
    const slow = await collect(tailrace, {
      id: 'slow',
      handler: ({ id }) => stall.opened.then(() => void handled.push(id)),
    });
    const quick = await collect(tailrace, { id: 'quick' });
    const head = await onOneCursor(tailrace, 2);

    for (const first of [0, 100, 200]) await orders.insertMany(range(100, first).map((_id) => ({ _id, padding })));
    expect(await quick.upTo(299)).toEqual(range(300));
    expect([handled, cursorOf(slow)]).toEqual([[], { id: undefined, role: 'catch-up', members: 0 }]);
    await until(async () => tailrace.capability(Memory).used < 300_000 && (await cursors()).length === 1);

    stall.open();
    let last = 299;
    await until(async () => (await orders.insertOne({ _id: ++last })) && cursorOf(slow)?.members === 2);
    await orders.insertOne({ _id: ++last });
    await Promise.all([slow, quick].map(({ subscription }) => subscription.caughtUp()));
    expect([handled, quick.ids()]).toEqual([range(last + 1), range(last + 1)]);
    expect(cursorOf(slow)).toEqual({ id: head.id, role: 'head', members: 2 });
    expect([...noticesOf('cursor-left'), ...noticesOf('cursor-rejoined')].map(({ id }) => id)).toEqual([
      'slow',
      'slow',
    ]);
  });

  test('does not have its stored position moved past what it has not handled', async () => {
    const { open, orders } = await scene();
    const options = { ...EAGER, store: memoryStore(), memory: '2MB', stopTimeout: 10 };
    const tailrace = await open(options);
    await collect(tailrace, { id: 'slow', handler: () => new Promise(() => {}) });
    const quick = await collect(tailrace, { id: 'quick' });
    await onOneCursor(tailrace, 2);
    await orders.insertMany(range(100).map((_id) => ({ _id, padding })));
    await quick.subscription.caughtUp();
    await tailrace.close();

    expect(await (await collect(await open(options), { id: 'slow' })).upTo(99)).toEqual(range(100));
  });
});

test('members that restart at different positions share a few cursors, and each goes on from its own', async () => {
  const at = await scene();
  const store = memoryStore();
  // A cursor of its own has the pipeline and the positions of the first release.
  const before = await at.open({ store });
  const stopping = await Promise.all(range(20).map((n) => collect(before, { id: `job${n}`, cursor: 'own' })));
  for (const [n, { subscription, upTo }] of stopping.entries()) {
    await at.insert(n);
    await upTo(n);
    await subscription.stop();
  }
  await at.insert(20);

  const tailrace = await at.open({ store });
  let most = 0;
  const count = () => (most = Math.max(most, tailrace.capability(Cursors).list().length));
  const restarted = await Promise.all(range(20).map((n) => collect(tailrace, { id: `job${n}` })));
  await until(() => count() && restarted.every(({ ids }) => ids().includes(20)));
  await onOneCursor(tailrace, 20);

  expect(restarted.map(({ ids }) => ids())).toEqual(range(20).map((n) => range(20 - n, n + 1)));
  expect(most).toBeLessThanOrEqual(3);
});

test("a member's position moves with the others' changes, and holds none of their keys", async () => {
  const { open, orders } = await scene();
  const tailrace = await open();
  const [idle, busy] = await tenants(tailrace, 2);
  await onOneCursor(tailrace, 2);
  const positions = new Set();
  const positionOf = ({ subscription }) => subscription.status().partitions[0].position;
  let count = 0;
  await until(async () => {
    await orders.insertOne({ _id: `secret${count}`, tenant: 1 });
    await busy.upTo(`secret${count++}`);
    return positions.add(positionOf(idle)).size > 5;
  });

  const secret = Buffer.from('secret').toString('hex').toUpperCase();
  expect(busy.changes[0].position).toContain(secret);
  expect([...positions].filter((position) => position.includes(secret))).toEqual([]);
});

describe('trouble reaches only the members that it concerns', () => {
  test('a drop', async () => {
    const { open, db, orders, insert } = await scene();
    const tailrace = await open();
    const gaps = [];
    const failing = await collect(tailrace, { id: 'failing' });
    const skipping = await collect(tailrace, {
      id: 'skipping',
      onDrop: 'skip',
      onGap: ({ reason }) => void gaps.push(reason),
    });
    const other = await collect(tailrace, { id: 'other', collection: 'invoices' });
    await onOneCursor(tailrace, 3);
    await insert(1);
    await orders.drop();
    await insert(2);
    await db.collection('invoices').insertOne({ _id: 3 });

    expect([await failing.subscription.closed, failing.ids()]).toMatchObject([coded('COLLECTION_DROPPED'), [1]]);
    expect([await skipping.upTo(2), gaps, await other.upTo(3)]).toEqual([[1, 2], ['dropped'], [3]]);
    await onOneCursor(tailrace, 2);
  });

  test('missing images', async () => {
    const { open, db } = await scene();
    const [kept, lost] = await Promise.all(['kept', 'lost'].map((name) => db.createCollection(name, IMAGES)));
    const tailrace = await open();
    const exact = (id, collection, filter) => collect(tailrace, { id, collection, filter, images: 'exact' });
    const [fine, failing] = [await exact('fine', 'kept'), await exact('failing', 'lost', { where: { n: 5 } })];
    await onOneCursor(tailrace, 2);
    await db.command({ collMod: 'lost', changeStreamPreAndPostImages: { enabled: false } });
    for (const collection of [lost, kept]) {
      await collection.insertOne({ _id: 1, n: 1 });
      await collection.updateOne({ _id: 1 }, { $set: { n: 2 } });
    }

    expect(await failing.subscription.closed).toMatchObject(coded('IMAGES_MISSING', /"failing"/));
    await fine.subscription.caughtUp();
    expect(fine.changes.map(({ before, document }) => [before?.n, document.n])).toEqual([
      [undefined, 1],
      [1, 2],
    ]);
  });

  test('an undecodable change', async () => {
    const at = await scene();
    const tailrace = await at.open();
    const subscribe = (id, filter) => collect(tailrace, { id, filter });
    const failing = await subscribe('failing', { where: { _id: { $in: ['bad', 'last'] } } });
    const unsure = await subscribe('unsure', { where: { text: { $gt: 'a' } } });
    const projecting = await subscribe('projecting', { project: { text: 0 } });
    const other = await subscribe('other', { where: { _id: 'last' } });
    const unsureButNo = await subscribe('unsure but no', { where: { text: { $lt: 'z' } } });
    await onOneCursor(tailrace, 5);
    await insertInvalidText(at);
    await at.orders.insertOne({ _id: 'last', text: 'b' });

    for (const { subscription } of [failing, unsure])
      expect(await subscription.closed).toMatchObject(coded('UNDECODABLE_CHANGE', /bad/));
    expect(await projecting.upTo('last')).toEqual(['bad', 'last']);
    expect([await other.upTo('last'), await unsureButNo.upTo('last')]).toEqual([['last'], ['last']]);
    await onOneCursor(tailrace, 3);
  });

  test('a change that is too large for a client with the strict Stable API', async () => {
    const at = await scene();
    const large = await at.db.createCollection('large', IMAGES);
    await at.db.command({ collMod: 'orders', ...IMAGES });
    await large.insertOne({ _id: 1, text: 'x'.repeat(9_000_000) });
    const client = new MongoClient(at.url, { serverApi: { version: '1', strict: true } });
    onTestFinished(() => client.close());
    const tailrace = await at.open({ client, database: at.db.databaseName });
    const others = await tenants(tailrace, 5);
    const failing = await collect(tailrace, { collection: 'large' });
    await onOneCursor(tailrace, 6);
    await large.updateOne({ _id: 1 }, { $set: { n: 1 } });
    await at.orders.insertMany(range(5).map((tenant) => ({ _id: tenant, tenant })));

    expect(await failing.subscription.closed).toMatchObject(coded('SOURCE_FAILED', /"job".*serverApi/));
    expect(await Promise.all(others.map(({ upTo }, tenant) => upTo(tenant)))).toEqual(range(5).map((id) => [id]));
    await onOneCursor(tailrace, 5);
  });
});

describe('a collection that a member waits for', () => {
  test('is read by its own collation, also after a drop', async () => {
    const { open, db } = await scene();
    const tailrace = await open();
    const options = { collection: 'people', filter: { where: { team: 1, name: 'ada' } }, onDrop: 'skip' };
    const named = await collect(tailrace, options);
    await tenants(tailrace, 1);
    await onOneCursor(tailrace, 2);

    const insensitive = { collation: { locale: 'en', strength: 2 } };
    for (const [round, settings] of [insensitive, {}, insensitive].entries()) {
      const people = await db.createCollection('people', settings);
      await people.insertMany(
        ['ADA', 'bob', 'ada'].map((name) => ({ _id: `${name}${round}${name === 'ada' ? '.' : ''}`, team: 1, name })),
      );
      await named.upTo(`ada${round}.`);
      await onOneCursor(tailrace, 2);
      await people.drop();
    }
    expect(named.ids()).toEqual(['ADA0', 'ada0.', 'ada1.', 'ADA2', 'ada2.']);
  });

  test('fails that member if it turns out to be a view', async () => {
    const { open, db, orders } = await scene();
    const tailrace = await open();
    const failing = await collect(tailrace, { collection: 'later' });
    const [other] = await tenants(tailrace, 1);
    await onOneCursor(tailrace, 2);
    await db.createCollection('later', { viewOn: 'orders', pipeline: [] });

    expect(await failing.subscription.closed).toMatchObject(coded('UNSUPPORTED_SOURCE', /"later".* is a view/));
    await orders.insertOne({ _id: 1, tenant: 0 });
    expect(await other.upTo(1)).toEqual([1]);
  });
});

describe('a member keeps its plan from one cursor to the next', () => {
  const insensitive = { collation: { locale: 'en', strength: 2 } };
  const filter = { where: { team: 1, name: 'ada' } };

  test.for(['leaves', 'loses its cursor'])(
    'and the collation of a collection that was renamed, if it %s',
    async (how) => {
      const at = await scene();
      const people = await at.db.createCollection('people', insensitive);
      const tailrace = await at.open({ memory: '1MB' });
      const [stall, handled] = [gate(), []];
      const handler = ({ id }) => stall.opened.then(() => void handled.push(id));
      const cursor = how === 'leaves' ? 'shared' : 'own';
      const slow = await collect(tailrace, { collection: 'people', filter, onDrop: 'skip', handler, cursor });
      if (how === 'leaves') await tenants(tailrace, 1);
      await onOneCursor(tailrace, how === 'leaves' ? 2 : 1);
      await people.insertMany(range(200).map((_id) => ({ _id, team: 1, name: 'ADA', padding: 'x'.repeat(5000) })));
      await people.rename('archive');
      await people.insertMany(['ADA', 'ada'].map((name) => ({ _id: name, team: 1, name })));
      if (how === 'leaves') await until(() => at.noticesOf('cursor-left').length > 0);
      else await killCursor(at.db, await onlyCursor(at));
      stall.open();

      await slow.subscription.caughtUp();
      expect(handled).toEqual([...range(200), 'ada']);
    },
  );

  test('so others that come and go neither fail it nor have it list its collections', async () => {
    const at = await scene();
    const { tailrace, commands } = await watchCommands(at);
    const pattern = await collect(tailrace, { collection: /^orders/, filter });
    await until(() => pattern.subscription.status().state === 'live');
    await at.db.createCollection('orders2', insensitive);
    const other = await collect(tailrace, { id: 'other', collection: 'orders' });
    await onOneCursor(tailrace, 2);
    await other.subscription.caughtUp();
    const [listings, streams] = [commands.listings(), commands.streams().length];
    await other.subscription.stop();
    await until(() => commands.streams().length > streams || at.fatal.length > 0);

    await at.orders.insertOne({ _id: 1, team: 1, name: 'ada' });
    expect([await pattern.upTo(1), commands.listings()]).toEqual([[1], listings]);
  });
});

test('when the cursor is killed, every member says so, and none misses a change', async () => {
  const at = await scene();
  const tailrace = await at.open();
  const each = await tenants(tailrace, 3);
  await onOneCursor(tailrace, 3);
  await killTenantsCursor(at, 3);
  await at.orders.insertMany(range(3).map((tenant) => ({ _id: tenant, tenant })));

  expect(await Promise.all(each.map(({ upTo }, tenant) => upTo(tenant)))).toEqual([[0], [1], [2]]);
  expect(at.noticesOf('reopening').map(({ repeated }) => repeated)).toEqual([undefined, true, true]);
  expect(tailrace.status().map(({ state }) => state)).toEqual(['live', 'live', 'live']);
});

test('a member whose question to the server fails says so, and is live again once it has an answer', async () => {
  // A fail point holds for the whole server.
  const server = await startReplicaSet();
  onTestFinished(() => server.stop());
  const at = await scene(server.url());
  const tailrace = await at.open({ url: `${at.url}&retryReads=false`, store: memoryStore() });
  const [other] = await tenants(tailrace, 1);
  const asking = await collect(tailrace, { filter: { where: { tenant: 0, $expr: { $gt: ['$n', 0] } } } });
  await onOneCursor(tailrace, 2);
  await Promise.all([other, asking].map(({ subscription }) => subscription.caughtUp()));
  const data = { appName: 'tailrace', failCommands: ['aggregate'], errorCode: HOST_UNREACHABLE };
  await at.client.db('admin').command({ configureFailPoint: 'failCommand', mode: { times: 1 }, data });
  await at.orders.insertMany([0, 1].map((n) => ({ _id: n, tenant: 0, n })));

  expect([await other.upTo(1), await asking.upTo(1)]).toEqual([[0, 1], [1]]);
  expect(at.noticesOf('reopening').map(({ id }) => id)).toEqual(['job']);
  expect(asking.subscription.status().state).toBe('live');
});

test('lookups that keep failing in one collection hold up no member of another', async () => {
  const server = await startReplicaSet();
  onTestFinished(() => server.stop());
  const at = await scene(server.url());
  const bad = at.db.collection('bad');
  await bad.insertOne({ _id: 1 });
  const tailrace = await at.open({ store: memoryStore() });
  const [good, waiting] = [await collect(tailrace), await collect(tailrace, { id: 'waiting', collection: 'bad' })];
  await onOneCursor(tailrace, 2);
  const data = {
    appName: 'tailrace',
    failCommands: ['aggregate'],
    namespace: bad.namespace,
    errorCode: EXCEEDED_TIME_LIMIT,
  };
  const fail = (mode) => at.client.db('admin').command({ configureFailPoint: 'failCommand', mode, data });
  await fail('alwaysOn');
  await bad.updateOne({ _id: 1 }, { $set: { n: 1 } });
  await at.insert(2);

  expect([await good.upTo(2), waiting.ids()]).toEqual([[2], []]);
  await fail('off');
  expect([await waiting.upTo(1), at.fatal]).toEqual([[1], []]);
});

test('a borrowed client with two connections serves many subscriptions', async () => {
  const at = await scene();
  const client = new MongoClient(at.url, { maxPoolSize: 2 });
  onTestFinished(() => client.close());
  const tailrace = await at.open({ client, database: at.db.databaseName });
  const each = await tenants(tailrace, 10);
  await expect(collect(tailrace, { cursor: 'own' })).rejects.toMatchObject(coded('POOL_EXHAUSTED'));
  await at.orders.insertOne({ _id: 1, tenant: 9 });
  expect(await each[9].upTo(1)).toEqual([1]);
});
