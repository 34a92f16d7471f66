import { createServer } from 'node:net';
import { createTailrace, mongoStore } from '@tailrace/starter';
import { startReplicaSet, startStandalone, until } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { pino } from 'pino';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { coded, collect, EAGER, scene } from './support/scene.ts';

describe('what is watched', () => {
  test.for([
    ['a list', ['orders', 'order_lines'], ['orders', 'order_lines']],
    ['a pattern', /^order/g, ['orders', 'order_lines']],
    ['a pattern that only JavaScript can read', /^\u{6f}rders$/u, ['orders']],
    ["everything, less the store's own collection", /.*/, ['orders', 'Orders', 'order_lines', 'carts']],
  ])('%s', async ([, collection, expected]) => {
    const { open, db, storedPosition, insert } = await scene();
    // Under this collation the server cannot tell "orders" from "Orders".
    const filter = { collation: { locale: 'en', strength: 2 } };
    const seen = await collect(await open(EAGER), { collection, filter });
    await until(storedPosition);
    for (const name of ['orders', 'Orders', 'order_lines', 'carts']) await db.collection(name).insertOne({});
    await insert('marker');
    await seen.upTo('marker');
    expect(seen.changes.map((change) => change.collection)).toEqual([expected, 'orders'].flat());
  });

  test('a collection that does not exist yet is waited for, with a warning that lists near names', async () => {
    const { open, db } = await scene();
    const lines = [];
    const logger = pino({}, { write: (line) => lines.push(JSON.parse(line)) });
    const seen = await collect(await open({ logger }), { collection: 'ordres' });
    expect(lines[0]).toMatchObject({
      level: 40,
      subscription: 'job',
      msg: expect.stringMatching(/"ordres".*"orders"/),
    });
    await until(() => /"ordres" did not exist/.test(seen.subscription.status().reason));
    await db.collection('ordres').insertOne({ _id: 1 });
    expect(await seen.upTo(1)).toEqual([1]);
    expect(seen.subscription.status().reason).toBeUndefined();
  });

  test('a collection is no longer missing once a change of it has been skipped', async () => {
    const { open, db } = await scene();
    const failing = { onFailure: 'skip', retry: { attempts: 1 }, handler: () => Promise.reject(new Error('no')) };
    const { subscription } = await collect(await open(), { collection: 'later', ...failing });
    await db.collection('later').insertOne({});
    await subscription.caughtUp();
    expect(subscription.status().reason).toBeUndefined();
  });
});

describe('a collection that is made after subscribe', () => {
  async function madeLater(options) {
    const { open, db } = await scene();
    const seen = await collect(await open(), { collection: 'later', filter: { where: { status: 'open' } } });
    await until(() => seen.subscription.status().state === 'live');
    return { ...seen, later: await db.createCollection('later', options) };
  }

  test('is read by its own collation', async () => {
    const { later, upTo } = await madeLater({ collation: { locale: 'en', strength: 2 } });
    await later.insertMany(['OPEN', 'open'].map((status, _id) => ({ _id, status })));
    expect(await upTo(1)).toEqual([0, 1]);
  });

  test('fails the subscription if it cannot be watched', async () => {
    const { subscription } = await madeLater({ timeseries: { timeField: 'at' } });
    expect(await subscription.closed).toMatchObject(coded('UNSUPPORTED_SOURCE', /time-series/));
  });
});

test("logs hold no password from a handler's error", async () => {
  const { open, insert } = await scene();
  const lines = [];
  const url = 'postgres://app:hunter2@db/shop';
  const handler = () => Promise.reject(Object.assign(new Error(`no ${url}`, { cause: new Error(url) }), { url }));
  const tailrace = await open({ logger: pino({}, { write: (line) => lines.push(line) }) });
  const { subscription } = await collect(tailrace, { handler, retry: { attempts: 2, min: 1 } });
  await insert(1);
  await subscription.closed;
  expect(lines.filter((line) => line.includes('app:***@db'))).toHaveLength(2);
  expect(lines.join()).not.toContain('hunter2');
});

describe('an unsupported source is refused with the way out', () => {
  test.for([
    ['a view', { viewOn: 'orders', pipeline: [] }, /view.*collection under it/],
    ['a time-series collection', { timeseries: { timeField: 'at' } }, /time-series.*ordinary/],
  ])('%s', async ([, options, message]) => {
    const { open, db } = await scene();
    await db.createCollection('odd', options);
    const tailrace = await open();
    for (const collection of ['odd', ['orders', 'odd']]) {
      await expect(collect(tailrace, { collection })).rejects.toMatchObject(coded('UNSUPPORTED_SOURCE', message));
    }
  });

  test('an internal database', async () => {
    const { open } = await scene();
    await expect(collect(await open({ database: 'local' }), { durable: false })).rejects.toMatchObject(
      coded('UNSUPPORTED_SOURCE', /outside admin/),
    );
  });

  test('a standalone server', async () => {
    await using server = await startStandalone();
    await using tailrace = await createTailrace({ url: server.url('shop'), logger: false });
    await expect(collect(tailrace)).rejects.toMatchObject(coded('UNSUPPORTED_SOURCE', /standalone.*--replSet/));
  });
});

describe('on a server with users', () => {
  let server;
  let root;
  beforeAll(async () => {
    server = await startReplicaSet({ auth: true });
    root = await MongoClient.connect(server.url('shop'));
    await root.db().createCollection('orders');
  });
  afterAll(async () => {
    await root?.close();
    await server?.stop();
  });

  async function urlOf(user, roles, actions) {
    if (actions) {
      const privileges = [{ resource: { db: 'shop', collection: 'orders' }, actions }];
      await root.db().command({ createRole: user, privileges, roles: [] });
    }
    await root.db().command({ createUser: user, pwd: 'hunter2', roles: roles.concat(actions ? user : []) });
    return server.url('shop', { user, password: 'hunter2' });
  }

  test.for([
    ['reader', [{ role: 'read', db: 'shop' }], undefined],
    ['narrow', [], ['find', 'changeStream']],
  ])('a %s with readWrite on the store can do everything', async ([user, roles, actions]) => {
    const url = await urlOf(user, [roles, { role: 'readWrite', db: 'positions' }].flat(), actions);
    await using client = new MongoClient(url);
    await using tailrace = await createTailrace({ url, store: mongoStore(client.db('positions')), logger: false });
    const orders = root.db().collection('orders');
    const filter = { where: { $expr: { $eq: ['$n', 1] } } };
    const { subscription, changes } = await collect(tailrace, { filter });
    await orders.insertOne({ _id: user, n: 1 });
    await orders.updateOne({ _id: user }, { $set: { n: 2 } });
    await subscription.caughtUp();
    await subscription.reset({ to: changes[0].position });
    await subscription.caughtUp();
    expect(changes.map(({ type }) => type)).toEqual(['insert', 'leave', 'leave']);
    await subscription.forget();
  });

  test('a user without changeStream, or without a place for positions, is told so', async () => {
    await using finder = await createTailrace({ url: await urlOf('finder', [], ['find']), logger: false });
    await expect(collect(finder, { durable: false })).rejects.toMatchObject(coded('UNAUTHORIZED', /changeStream/));
    await using reader = await createTailrace({ url: await urlOf('only-reader', ['read']), logger: false });
    await expect(collect(reader)).rejects.toMatchObject(coded('UNAUTHORIZED', /shop.tailrace.*readWrite/));
  });

  test('a wrong password is named, and never shown', async () => {
    const error = await createTailrace({ url: server.url('shop', { user: 'x', password: 'hunter3' }) }).catch((e) => e);
    expect(error).toMatchObject(coded('UNAUTHORIZED', /password/));
    expect(error.stack).not.toContain('hunter3');
  });

  test('a server without the needed stages is unsupported', async () => {
    const data = { failCommands: ['aggregate'], errorCode: 40324, appName: 'tailrace' };
    await root.db('admin').command({ configureFailPoint: 'failCommand', mode: { times: 1 }, data });
    await using tailrace = await createTailrace({ url: server.url('shop'), logger: false });
    await expect(collect(tailrace)).rejects.toMatchObject(coded('UNSUPPORTED_SOURCE', /7\.0 or later/));
  });
});

test('a closed port is unreachable', async () => {
  const listener = createServer().listen(0, '127.0.0.1');
  await until(() => listener.listening);
  const { port } = listener.address();
  await new Promise((resolve) => listener.close(resolve));
  const error = await createTailrace({ url: `mongodb://app:hunter2@127.0.0.1:${port}/shop` }).catch((e) => e);
  expect(error).toMatchObject(coded('UNREACHABLE', new RegExp(`127.0.0.1:${port}.*ECONNREFUSED`)));
  expect(error.stack).not.toContain('hunter2');
});

describe('settings', () => {
  test.for(['%s', '"%s"', "'%s'\r\n", '%s\n', '\ufeff %s '])('MONGODB_URI as %j works', async (form) => {
    const { url, insert } = await scene();
    vi.stubEnv('MONGODB_URI', form.replace('%s', url));
    await using tailrace = await createTailrace({ logger: false });
    const seen = await collect(tailrace);
    await insert(1);
    expect(await seen.upTo(1)).toEqual([1]);
  });

  test.for([
    [{ url: 'mongodb://127.0.0.1:1' }, /names no database/],
    [{ url: 'mongodb://127.0.0.1:1/?replicaSet=rs0' }, /names no database/],
    [{ url: '127.0.0.1:1/shop' }, /not a connection string.*scheme/],
    [{ url: 'mongodb://app:hunter@2@127.0.0.1:1/shop' }, /percent-encode/],
    [{ url: 'mongodb://app:1/hunter2@127.0.0.1:1/shop' }, /percent-encode/],
    [{ url: 'mongodb://127.0.0.1:1/my.shop' }, /not the name of a database/],
    [{ url: 'mongodb://127.0.0.1:1/shop?nonsense=1' }, /unsupported option/],
    [{ url: ' ' }, /empty/],
    ['mongodb://app:my hunter2@127.0.0.1:1/shop', /object of options/],
    [{ uri: 'x' }, /no option "uri". Did you mean "url"/],
    [{ checkpoint: { evry: '1s' } }, /checkpoint has no option "evry"/],
    [{ checkpoint: { every: '30' } }, /checkpoint.every.*no unit/],
    [{ lease: { ttl: '1s', heartbeat: '1s' } }, /lease.heartbeat.*half/],
    [{ lease: { tll: '1s' } }, /lease has no option "tll"/],
    [{ stopTimeout: -1 }, /stopTimeout/],
    [{ logger: true }, /logger must be a pino logger or false/],
    [{ store: { url: 'redis://:hunter2@127.0.0.1:1' } }, /store must be/],
    [{ client: new MongoClient('mongodb://127.0.0.1:1') }, /name the database/],
  ])('case %# is refused by its cause', async ([options, message]) => {
    const error = await createTailrace(options).catch((e) => e);
    expect(error).toMatchObject(coded('INVALID_OPTIONS', message));
    expect(error.message).not.toContain('hunter');
  });
});
