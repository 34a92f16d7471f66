import { blockingModel } from '@tailrace/blocking';
import { catchUp } from '@tailrace/catch-up';
import { competing } from '@tailrace/competing';
import { capabilities, defineCapability, memoryStore, offer, QuietPositions } from '@tailrace/core';
import { durable } from '@tailrace/durable';
import { mongoFeed } from '@tailrace/mongodb';
import { reactiveModel } from '@tailrace/reactive';
import { startReplicaSet, until } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { coded, collect, gate, range, scene } from './support/scene.ts';

describe('with fail points', () => {
  let server;
  beforeAll(async () => {
    server = await startReplicaSet();
  });
  afterAll(() => server?.stop());

  const failCommand = (client, mode, data) =>
    client.db('admin').command({ configureFailPoint: 'failCommand', mode, data: { appName: 'tailrace', ...data } });

  test.for(['the check in subscribe', 'the stream'])('close() while %s is opening leaves no cursor', async (what) => {
    const { open, client, cursors } = await scene(server.url());
    const tailrace = await open({ autoStart: false });
    if (what === 'the stream') await collect(tailrace);
    const block = { failCommands: ['aggregate'], blockConnection: true, blockTimeMS: 300 };
    const { count } = await failCommand(client, { times: 1 }, block);
    const opening = (what === 'the stream' ? tailrace.start() : collect(tailrace)).catch((error) => error.code);
    await client.db('admin').command({ waitForFailPoint: 'failCommand', timesEntered: count + 1, maxTimeMS: 10_000 });
    await tailrace.close();

    expect(await opening).toBe(what === 'the stream' ? undefined : 'INVALID_STATE');
    const theirs = [{ $currentOp: { allUsers: true } }, { $match: { 'command.aggregate': 'orders' } }];
    await until(async () => (await client.db('admin').aggregate(theirs).toArray()).length === 0);
    expect(await cursors()).toEqual([]);
  });

  test.for([
    ['interrupts the cursor, which the driver takes for its end', undefined, 11601],
    ['loses the cursor', { errorCode: 43 }, 43],
    ['gives an unknown error once', { errorCode: 8 }, 8],
  ])('when the server %s, the stream reopens with a notice', async ([, data, code]) => {
    const { open, client, insert, noticesOf, cursors } = await scene(server.url());
    const seen = await collect(await open());
    await insert(1);
    await seen.upTo(1);
    if (data) await failCommand(client, { times: 1 }, { failCommands: ['getMore'], ...data });
    await until(async () => {
      const running = !data && (await cursors()).find(({ op }) => op === 'getmore');
      if (running) await client.db('admin').command({ killOp: 1, op: running.opid });
      return noticesOf('reopening').length > 0;
    });
    await insert(2);
    expect(await seen.upTo(2)).toEqual([1, 2]);
    expect(noticesOf('reopening')[0].error?.code).toBe(code);
  });

  test('a restart of the server loses and repeats nothing', async () => {
    const { open, insert, fatal } = await scene(server.url());
    const seen = await collect(await open());
    await insert(1);
    await seen.upTo(1);
    await server.nodes[0].kill('SIGKILL');
    await until(() => seen.subscription.status().state === 'reconnecting');
    await server.nodes[0].restart();
    await insert(2);
    expect([await seen.upTo(2), fatal]).toEqual([[1, 2], []]);
  });
});

test('pausing while replies keep coming leaves no cursor', async () => {
  const { open, orders, cursors } = await scene();
  const tailrace = await open();
  const busy = new AbortController();
  const writing = (async () => {
    while (!busy.signal.aborted) await orders.insertOne({});
  })();
  const lane = async (id) => {
    const { subscription, changes } = await collect(tailrace, { id, durable: false });
    for (let round = 0; round < 100; round++) {
      const before = changes.length;
      while (changes.length === before) await new Promise(setImmediate);
      await subscription.pause();
      await subscription.resume();
    }
    await subscription.stop();
  };
  await Promise.all(['a', 'b', 'c', 'd'].map(lane));
  busy.abort();
  await writing;
  expect(await until(async () => (await cursors()).length === 0)).toBe(true);
});

test('a call that outlives the deadline of a pause is never overlapped by the next run', async () => {
  const { open, insert } = await scene();
  const slow = gate();
  const log = [];
  const handler = async ({ id }) => log.push(`begin ${id}`) && slow.opened.then(() => log.push(`end ${id}`));
  const { subscription } = await collect(await open({ stopTimeout: 10 }), { handler });
  await insert(1);
  await until(() => log.length > 0);
  await subscription.pause();
  await subscription.resume();
  await until(async () => (await subscription.describe()).partitions[0].fence === 2);
  expect(subscription.status().reason).toMatch(/call of the last run/);
  slow.open();
  await subscription.caughtUp();
  expect(log).toEqual(['begin 1', 'end 1', 'begin 1', 'end 1']);
});

test('by default a fatal error is uncaught, and ends the process', async () => {
  const { spawn, orders } = await scene();
  const program = spawn();
  await program.waitForLine('ready');
  await orders.drop();
  expect(await program.exited).toMatchObject({ code: 1 });
  expect(program.stderr).toContain('COLLECTION_DROPPED');
});

test('with autoStart: false the start is stored, and delivery waits for start()', async () => {
  const { open, insert } = await scene();
  const first = await open({ autoStart: false });
  const held = await collect(first);
  await insert(1);
  expect(held.subscription.status()).toMatchObject({ state: 'starting', reason: 'Waiting for start()' });
  await first.close();
  await expect(collect(first)).rejects.toMatchObject(coded('INVALID_STATE'));
  expect([held.ids(), await (await collect(await open())).upTo(1)]).toEqual([[], [1]]);
});

test('with durable: false every process gets every change', async () => {
  const { open, insert } = await scene();
  const both = [await collect(await open(), { durable: false }), await collect(await open(), { durable: false })];
  await insert(1);
  expect(await Promise.all(both.map(({ upTo }) => upTo(1)))).toEqual([[1], [1]]);
});

describe('caughtUp', () => {
  test('covers every change of the last cluster time, each time', async () => {
    const { open, insert } = await scene();
    const { subscription, ids } = await collect(await open({ store: memoryStore() }));
    for (const round of range(5)) {
      await insert(...range(3, round * 3));
      await subscription.caughtUp();
      expect(ids()).toEqual(range(round * 3 + 3));
    }
  });

  test('rejects on abort, on stop, and inside the handler', async () => {
    const { open, insert } = await scene();
    let inside;
    const handler = () => subscription.caughtUp().catch((error) => (inside = error));
    const { subscription } = await collect(await open(), { handler });
    await insert(1);
    expect(await until(() => inside)).toMatchObject(coded('INVALID_STATE', /wait for itself/));
    await subscription.pause();
    await insert(2);
    await expect(subscription.caughtUp({ signal: AbortSignal.timeout(50) })).rejects.toMatchObject({
      name: 'TimeoutError',
    });
    const waiting = subscription.caughtUp().catch((error) => error);
    await subscription.stop();
    expect(await waiting).toMatchObject(coded('INVALID_STATE', /stopped/));
  });
});

describe('a borrowed client', () => {
  async function borrowed(options) {
    const at = await scene();
    const client = new MongoClient(at.url, options);
    onTestFinished(() => client.close());
    return { ...at, client, tailrace: await at.open({ client, database: at.db.databaseName }) };
  }

  test('keeps a connection for queries, and stays open', async () => {
    const { tailrace, client, insert } = await borrowed({ maxPoolSize: 3 });
    const [a, b] = [
      await collect(tailrace, { id: 'a', cursor: 'own' }),
      await collect(tailrace, { id: 'b', cursor: 'own' }),
    ];
    await expect(collect(tailrace, { id: 'c' })).rejects.toMatchObject(
      coded('POOL_EXHAUSTED', /"c".*maxPoolSize of 3/),
    );
    await a.subscription.stop();
    const c = await collect(tailrace, { id: 'c' });
    await insert(1);
    expect([await b.upTo(1), await c.upTo(1)]).toEqual([[1], [1]]);
    await tailrace.close();
    expect(await client.db().collection('orders').countDocuments()).toBe(1);
  });

  test('works whatever its own read and decoding options are', async () => {
    const { tailrace, insert } = await borrowed({
      readPreference: 'secondaryPreferred',
      readConcernLevel: 'local',
      promoteValues: false,
      w: 0,
    });
    const seen = await collect(tailrace);
    await insert(1);
    expect(await seen.upTo(1)).toEqual([1]);
  });

  test('works with the strict Stable API', async () => {
    const { tailrace, orders } = await borrowed({ serverApi: { version: '1', strict: true } });
    await orders.insertOne({ _id: 1, n: 1 });
    const { subscription, changes } = await collect(tailrace, {
      start: 'snapshot',
      filter: { where: { $expr: '$n' } },
    });
    await subscription.caughtUp();
    await orders.updateOne({ _id: 1 }, { $set: { n: 0 } });
    await subscription.caughtUp();
    expect(changes.map(({ type }) => type)).toEqual(['snapshot', 'leave']);
  });

  test('that is closed too early fails the subscription by name', async () => {
    const { tailrace, client } = await borrowed();
    const { subscription } = await collect(tailrace, { durable: false });
    await until(() => subscription.status().state === 'live');
    await client.close();
    expect(await subscription.closed).toMatchObject(coded('SOURCE_FAILED', /client was closed/));
  });
});

describe('wired by hand', () => {
  test("both models find a user's capability through every wrapper", async () => {
    const { db, insert } = await scene();
    const Region = defineCapability('region');
    const source = mongoFeed(db);
    const feed = durable(
      { ...source, capability: capabilities([offer(Region, 'north')], source) },
      { store: memoryStore() },
    );
    await using blocking = blockingModel(feed);
    await using reactive = reactiveModel(feed);
    expect([blocking.capability(Region), reactive.capability(defineCapability('region'))]).toEqual(['north', 'north']);
    expect(reactive.capability(QuietPositions)).toBeDefined();
    const seen = await collect(blocking);
    await insert(1);
    expect(await seen.upTo(1)).toEqual([1]);
  });

  test('a missing or doubled layer is refused at once', async () => {
    const { db, client } = await scene();
    const store = memoryStore();
    await expect(collect(blockingModel(mongoFeed(db)))).rejects.toMatchObject(
      coded('MISSING_CAPABILITY', /@tailrace\/durable/),
    );
    expect(() => durable(durable(mongoFeed(db), { store }), { store })).toThrow(/durable already/);
    await expect(collect(blockingModel(mongoFeed(db)), { start: 'snapshot', durable: false })).rejects.toMatchObject(
      coded('MISSING_CAPABILITY', /@tailrace\/catch-up/),
    );
    expect(() => catchUp(durable(mongoFeed(db), { store }))).toThrow(/right around the source/);
    await expect(collect(blockingModel(durable(mongoFeed(db), { store })), { partitions: 2 })).rejects.toMatchObject(
      coded('MISSING_CAPABILITY', /@tailrace\/competing/),
    );
    expect(() => competing(mongoFeed(db), { store })).toThrow(/@tailrace\/durable/);
    expect(() => durable(db, { store })).toThrow(/takes a feed/);
    expect(() => mongoFeed(client)).toThrow(/takes a database/);
  });
});
