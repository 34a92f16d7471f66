import { memoryStore } from '@tailrace/starter';
import { startProxy, startReplicaSet, startShardedCluster, until } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { expect, inject, onTestFinished, test } from 'vitest';
import { collect, range, scene } from './support/scene.ts';

const cursorsOn = (client) =>
  client
    .db('admin')
    .aggregate([{ $currentOp: { idleCursors: true, localOps: true } }, { $match: { 'cursor.tailable': true } }])
    .toArray();

test('a cursor whose kill was lost in an outage is killed once the server can be reached', async () => {
  const { db, open, cursors, noticesOf, insert } = await scene();
  await using proxy = await startProxy(Number(new URL(inject('mongoUrl')).port));
  const url = `mongodb://127.0.0.1:${proxy.port}/${db.databaseName}?directConnection=true`;
  const { subscription, ids } = await collect(await open({ url, store: memoryStore(), watchdog: { timeout: '1s' } }));
  await until(async () => subscription.status().state === 'live' && (await cursors()).length === 1);

  proxy.refuse();
  proxy.cut();
  await until(() => noticesOf('reopening').length >= 3);
  proxy.accept();
  await insert(1);
  await until(() => ids().includes(1));
  await subscription.stop();
  expect(ids()).toEqual([1]);
  await until(async () => (await cursors()).length === 0, { message: 'no cursor to be left' });
});

/** Each begins a query of more than one reply, and gives a function that abandons it. */
const LARGE_QUERIES = {
  snapshot: async (tailrace) => {
    const { subscription } = await collect(tailrace, { start: 'snapshot' });
    return () => subscription.stop();
  },
  lookup: async (tailrace, orders) => {
    const { subscription } = await collect(tailrace);
    await subscription.pause();
    await orders.updateMany({}, { $set: { paid: true } });
    subscription.resume();
    return () => subscription.stop();
  },
  'live query': (tailrace) => {
    const query = tailrace.liveQuery({ collection: 'orders' }).catch(() => {});
    return () => Promise.all([tailrace.close(), query]);
  },
};

test.each(Object.keys(LARGE_QUERIES))(
  "a %s's cursor is killed if it is abandoned before its first reply",
  async (kind) => {
    const { client, db, orders, open } = await scene();
    await orders.insertMany(range(20).map((_id) => ({ _id, text: 'x'.repeat(1_000_000) })));
    await using proxy = await startProxy(Number(new URL(inject('mongoUrl')).port));
    const url = `mongodb://127.0.0.1:${proxy.port}/${db.databaseName}?directConnection=true`;
    await using slow = new MongoClient(url);
    const $match = { type: 'idleCursor', ns: orders.namespace, 'cursor.tailable': false };
    const queries = () =>
      client
        .db('admin')
        .aggregate([{ $currentOp: { idleCursors: true } }, { $match }])
        .toArray();

    proxy.limit(1_000_000);
    const abandon = await LARGE_QUERIES[kind](
      await open({ client: slow, database: db.databaseName, store: memoryStore() }),
      orders,
    );
    await until(async () => (await queries()).length > 0);
    await abandon();
    proxy.limit(Infinity);
    await expect.poll(queries, { timeout: 20_000 }).toEqual([]);
  },
);

test("a probe's cursor is killed if its server drops out just after it has answered", async () => {
  const set = await startReplicaSet({ members: 1 });
  onTestFinished(() => set.stop());
  await using server = new MongoClient(`mongodb://127.0.0.1:${set.nodes[0].port}/?directConnection=true`);
  const { open } = await scene(set.url());
  const tailrace = await open({ store: memoryStore() });

  // At ShutdownInProgress the driver marks the server as unknown and swallows the error, and the session stays clean.
  const data = { failCommands: ['killCursors'], errorCode: 91 };
  await server.db('admin').command({ configureFailPoint: 'failCommand', mode: { times: 1 }, data });
  const { subscription } = await collect(tailrace);
  await subscription.stop();
  const { count } = await server.db('admin').command({ configureFailPoint: 'failCommand', mode: 'off' });
  expect(count).toBe(1);
  await until(async () => (await cursorsOn(server)).length === 0, { message: 'no cursor to be left' });
});

test("the shards' cursors of a router that has died are killed through another", { timeout: 240_000 }, async () => {
  const cluster = await startShardedCluster({ shards: 1, routers: 2 });
  onTestFinished(() => cluster.stop());
  const [shard, ...routers] = [cluster.nodes[0], ...cluster.routers].map(
    ({ port }) => new MongoClient(`mongodb://127.0.0.1:${port}/?directConnection=true`),
  );
  onTestFinished(() => Promise.all([shard, ...routers].map((client) => client.close())));
  const { open, insert } = await scene(cluster.url());
  const { subscription, upTo } = await collect(await open({ store: memoryStore() }));
  await subscription.caughtUp();

  const serving = await until(async () => {
    const counts = await Promise.all(routers.map(async (router) => (await cursorsOn(router)).length));
    return cluster.routers[counts.indexOf(1)];
  });
  await serving.kill();
  await until(() => insert(1).then(Boolean, (error) => error.code === 11000));
  expect(await upTo(1)).toEqual([1]);
  await subscription.stop();
  await until(async () => (await cursorsOn(shard)).length === 0, { message: 'no cursor to be left' });
});

/** A live subscription on a cluster of one shard, which has handled the change with id 1. */
async function oneShardScene(options) {
  const cluster = await startShardedCluster({ shards: 1 });
  onTestFinished(() => cluster.stop());
  const [node] = cluster.nodes;
  const shard = new MongoClient(`mongodb://127.0.0.1:${node.port}/?directConnection=true`);
  onTestFinished(() => shard.close());
  const { open, insert, noticesOf } = await scene(cluster.url());
  const { subscription, upTo } = await collect(await open({ store: memoryStore(), ...options }));
  await insert(1);
  await upTo(1);
  const [{ cursor }] = await until(async () => {
    const cursors = await cursorsOn(shard);
    return cursors.length === 1 && cursors;
  });

  /** A router sends its kill only once, and that can be lost while the shard is frozen. */
  async function whileFrozen(act) {
    const data = { failCommands: ['killCursors'], failInternalCommands: true, errorCode: 8 };
    await shard.db('admin').command({ configureFailPoint: 'failCommand', mode: 'alwaysOn', data });
    await node.kill('SIGSTOP');
    await act().finally(() => node.kill('SIGCONT'));
  }
  return { shard, cursor, subscription, insert, upTo, noticesOf, whileFrozen };
}

test(
  "a shard's cursor that the router could not kill is killed once that shard is back",
  { timeout: 240_000 },
  async () => {
    const { shard, cursor, subscription, insert, upTo, noticesOf, whileFrozen } = await oneShardScene({
      watchdog: { timeout: '1s' },
    });
    await whileFrozen(() => until(() => noticesOf('reopening').length > 0, { timeout: 60_000 }));
    await insert(2);
    expect(await upTo(2)).toEqual([1, 2]);
    const isLeft = async () =>
      (await cursorsOn(shard)).some((each) => `${each.cursor.cursorId}` === `${cursor.cursorId}`);
    await until(async () => !(await isLeft()), { message: 'the cursor to be killed' });
    await subscription.stop();
  },
);

test(
  "a shard's cursor is killed if a subscription stops before it has noticed that the shard is frozen",
  { timeout: 240_000 },
  async () => {
    const { shard, subscription, noticesOf, whileFrozen } = await oneShardScene();
    await whileFrozen(() => subscription.stop());
    expect(noticesOf('reopening')).toEqual([]);
    await until(async () => (await cursorsOn(shard)).length === 0, { message: 'no cursor to be left' });
  },
);

test(
  "killSessions does not reach the config server's cursor of a stream that a router has given up opening",
  { timeout: 240_000 },
  async () => {
    const cluster = await startShardedCluster({ shards: 1 });
    onTestFinished(() => cluster.stop());
    const [shard, config] = cluster.nodes.map(
      ({ port }) => new MongoClient(`mongodb://127.0.0.1:${port}/?directConnection=true`),
    );
    onTestFinished(() => Promise.all([shard.close(), config.close()]));
    await using router = new MongoClient(cluster.url('shop'));
    await router.db().createCollection('orders');
    const failPoint = (client, name, mode, data) =>
      client.db('admin').command({ configureFailPoint: name, mode, data });

    // The config server answers too late, and misses the router's one attempt to take the request back.
    const data = { failCommands: ['_killOperations'], failInternalCommands: true, errorCode: 8 };
    await failPoint(config, 'failCommand', 'alwaysOn', data);
    await failPoint(config, 'waitAfterCommandFinishesExecution', 'alwaysOn', {
      commands: ['aggregate'],
      ns: 'config.shards',
    });
    await using session = router.startSession();
    const stream = { aggregate: 'orders', pipeline: [{ $changeStream: {} }], cursor: {}, maxTimeMS: 500 };
    await expect(router.db().command(stream, { session })).rejects.toThrow(/timed out|time limit/);
    await failPoint(config, 'waitAfterCommandFinishesExecution', 'off', {});
    const [{ cursor }] = await until(async () => (await cursorsOn(config)).length > 0 && cursorsOn(config));

    await router.db('admin').command({ killSessions: [session.id] });
    expect(await cursorsOn(shard)).toEqual([]);
    expect(await cursorsOn(config)).toMatchObject([{ cursor: { cursorId: cursor.cursorId, nBatchesReturned: 1 } }]);
  },
);
