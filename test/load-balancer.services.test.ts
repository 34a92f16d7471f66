// Behind a load balancer the driver pins a cursor or a transaction to one connection. A connection that goes back to the
// pool with a reply outstanding gives each later query of the application the answer to the one before.
import { createRequire } from 'node:module';
import { memoryStore, mongoStore } from '@tailrace/starter';
import { startLoadBalancedCluster, startProxy, until } from '@tailrace/test-rig';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { collect, range, scene } from './support/scene.ts';

const require = createRequire(import.meta.url);

let cluster;
beforeAll(async () => {
  cluster = await startLoadBalancedCluster({ shards: 1 });
});
afterAll(() => cluster?.stop());

/** Tailrace borrows the application's client, which reaches the balancer through a proxy. The test writes directly. */
async function borrowing(driver, clientOptions = {}) {
  const at = withCursors(await scene(cluster.url()));
  const database = at.db.databaseName;
  await at.db.collection('products').insertMany(range(4).map((_id) => ({ _id })));
  const proxy = await startProxy(cluster.balancerPort);
  const url = cluster.balancedUrl(database, proxy.port);
  const client = new (require(driver).MongoClient)(url, { monitorCommands: true, ...clientOptions });
  onTestFinished(async () => {
    await proxy.stop();
    await client.close();
  });

  const checkedOut = new Set();
  const inFlight = new Map();
  const overlaps = [];
  client.on('connectionCheckedOut', ({ connectionId }) => checkedOut.add(connectionId));
  client.on('connectionCheckedIn', ({ connectionId }) => checkedOut.delete(connectionId));
  client.on('commandStarted', ({ connectionId, commandName }) => {
    if (inFlight.has(connectionId)) overlaps.push(`${commandName} beside ${inFlight.get(connectionId)}`);
    inFlight.set(connectionId, commandName);
  });
  for (const event of ['commandSucceeded', 'commandFailed'])
    client.on(event, ({ connectionId }) => inFlight.delete(connectionId));

  /** Resolves once such a command has been sent. */
  const sent = (matches) =>
    new Promise((resolve) => client.on('commandStarted', ({ command }) => matches(command) && setImmediate(resolve)));
  const product = (_id) => client.db().collection('products').findOne({ _id });
  return {
    ...at,
    proxy,
    borrowed: client,
    product,
    openBorrowing: (options) => at.open({ client, database, store: mongoStore(client.db()), ...options }),
    sent,
    /** Resolves once the rest of a large result has been asked for, which then comes very slowly. */
    slowAfterFirstReply() {
      // A stream's and a probe's have a time to wait.
      const isRest = ({ getMore, maxTimeMS }) => getMore && maxTimeMS === undefined;
      client.on('commandStarted', ({ command }) => isRest(command) && proxy.limit(1_000_000));
      return sent(isRest);
    },
    /** The router holds the next such command of this database back for a while. */
    async delay(name, blockTimeMS, collection = 'orders') {
      const data = { failCommands: [name], namespace: `${database}.${collection}`, blockConnection: true, blockTimeMS };
      const set = (mode) => at.client.db('admin').command({ configureFailPoint: 'failCommand', mode, data });
      await set({ times: 1 });
      onTestFinished(() => set('off'));
    },
    /** What the application's next queries find, once every connection is back and every cursor is gone. */
    async aftermath() {
      const found = [];
      for (const _id of range(4)) found.push((await product(_id))?._id);
      await until(() => checkedOut.size === 0, { message: 'every connection to be back in the pool' });
      await until(async () => (await at.cursorsOnCluster()).length === 0, { message: 'the cursors to be gone' });
      return { found, overlaps, fatal: at.fatal };
    },
  };
}

const isStreamWait = ({ getMore, batchSize }) => getMore && batchSize > 1;
const UNHARMED = { found: range(4), overlaps: [], fatal: [] };
const QUICK = { watchdog: { timeout: '2s' } };

describe.each(['mongodb', 'mongodb-oldest'])('with %s', (driver) => {
  test('pause, resume and stop leave the application its own answers', async () => {
    const { openBorrowing, insert, sent, aftermath } = await borrowing(driver);
    const tailrace = await openBorrowing();
    const { subscription, upTo } = await collect(tailrace);
    await insert(0);
    await upTo(0);
    await sent(isStreamWait);
    await subscription.pause();
    expect(await aftermath()).toEqual(UNHARMED);

    await insert(1);
    await subscription.resume();
    expect(await upTo(1)).toEqual([0, 1]);
    await sent(isStreamWait);
    await subscription.stop();
    expect(await aftermath()).toEqual(UNHARMED);
  });

  test('a silent cursor is replaced, and gives its connection up', async () => {
    const { openBorrowing, insert, proxy, aftermath } = await borrowing(driver);
    const { subscription, upTo } = await collect(await openBorrowing({ store: memoryStore(), ...QUICK }));
    await insert(0);
    await upTo(0);
    proxy.silence();
    await insert(1);
    expect(await upTo(1)).toEqual([0, 1]);
    await subscription.stop();
    expect(await aftermath()).toEqual(UNHARMED);
  });

  test('a probe that has no answer gives its connection up', async () => {
    const { openBorrowing, insert, proxy, borrowed, product, fatal } = await borrowing(driver);
    let silent;
    const closed = [];
    borrowed.on('commandStarted', ({ command, connectionId }) => {
      if (silent !== undefined || !command.getMore) return;
      silent = connectionId;
      proxy.silence();
    });
    borrowed.on('connectionClosed', ({ connectionId }) => closed.push(connectionId));
    const { upTo } = await collect(await openBorrowing({ store: memoryStore(), ...QUICK }));
    await insert(0);
    expect(await upTo(0)).toEqual([0]);
    await until(() => closed.includes(silent), { message: 'the silent connection to be closed' });
    expect([await product(1), fatal]).toEqual([{ _id: 1 }, []]);
  });

  describe('a read of several replies', () => {
    /** More than one reply holds. */
    const fill = ({ orders }) => orders.insertMany(range(3).map((_id) => ({ _id, text: 'x'.repeat(6_000_000) })));

    test('a snapshot that is stopped between them', async () => {
      const at = await borrowing(driver);
      await fill(at);
      const tailrace = await at.openBorrowing({ autoStart: false });
      const { subscription } = await collect(tailrace, { start: 'snapshot' });
      const asked = at.slowAfterFirstReply();
      await tailrace.start();
      await asked;
      await subscription.stop();
      at.proxy.limit(Infinity);
      expect(await at.aftermath()).toEqual(UNHARMED);
    });

    test('a live query that is closed between them', async () => {
      const at = await borrowing(driver);
      await fill(at);
      const tailrace = await at.openBorrowing({ store: memoryStore() });
      const asked = at.slowAfterFirstReply();
      const opening = tailrace.liveQuery({ collection: 'orders', limit: 10 }).catch(() => {});
      await asked;
      await tailrace.close();
      await opening;
      at.proxy.limit(Infinity);
      expect(await at.aftermath()).toEqual(UNHARMED);
    });
  });

  test("a query that is given up does not fail the application's, which waits for its connection", async () => {
    const at = await borrowing(driver, { maxPoolSize: 2 });
    const tailrace = await at.openBorrowing({ store: memoryStore() });
    await at.delay('find', 3000);
    const asked = at.sent(({ find }) => find === 'orders');
    const opening = tailrace.liveQuery({ collection: 'orders' }).catch(() => {});
    await asked;
    const waiting = Promise.allSettled(range(4).map(at.product));
    await tailrace.close();
    await opening;
    expect(await waiting).toEqual(range(4).map((_id) => ({ status: 'fulfilled', value: { _id } })));
    expect(await at.aftermath()).toEqual(UNHARMED);
  });

  test("a store's list that is left half-way", async () => {
    const { borrowed, records, aftermath } = await borrowing(driver);
    await records.insertMany(range(300).map((index) => ({ _id: `a/${index}`, revision: '1', value: '' })));
    const store = mongoStore(borrowed.db());
    const keys = [];
    for await (const { key } of store.list('a/')) if (keys.push(key) === 10) break;
    expect(await aftermath()).toEqual(UNHARMED);
    for await (const { key } of store.list('a/')) keys.push(key);
    expect(keys).toHaveLength(310);
    expect(await aftermath()).toEqual(UNHARMED);
  });

  test('a transaction that times out in a statement is repeated, and none keeps a connection', async () => {
    const { openBorrowing, db, borrowed, insert, delay, aftermath } = await borrowing(driver);
    const totals = await db.createCollection('totals');
    await delay('update', 4000, 'totals');
    const { subscription } = await collect(await openBorrowing(), {
      transactional: true,
      timeout: '2s',
      async handler(_, { transaction: { session } }) {
        const own = borrowed.db().collection('totals');
        await own.findOne({}, { session });
        await own.updateOne({ _id: 'all' }, { $inc: { count: 1 } }, { session, upsert: true });
      },
    });
    await insert(0, 1);
    await subscription.caughtUp();
    await subscription.stop();
    expect(await totals.findOne()).toEqual({ _id: 'all', count: 2 });
    expect(await aftermath()).toEqual(UNHARMED);
  });
});

test('without the balancer too, a stop leaves no cursor on the router or the shard', async () => {
  const { open, insert, cursorsOnCluster } = withCursors(await scene(cluster.url()));
  await insert(...range(50));
  const tailrace = await open();
  for (const [index, start] of ['now', 'snapshot', new Date()].entries()) {
    const options = { start, snapshot: { pageSize: 5 } };
    const opening = await collect(tailrace, { id: `opening-${index}`, ...options });
    await opening.subscription.stop();
    const { subscription } = await collect(tailrace, { id: `waiting-${index}`, ...options });
    await subscription.caughtUp();
    expect(await cursorsOnCluster()).not.toEqual([]);
    await subscription.stop();
  }
  await tailrace.close();
  await until(async () => (await cursorsOnCluster()).length === 0, { message: 'the cursors to be gone' });
});

/** Adds what lists the cursors on the database, of the router and of the shards. */
function withCursors(at) {
  const onDatabase = { $match: { ns: new RegExp(`^${at.db.databaseName}\\.`), cursor: { $exists: true } } };
  const list = (localOps) =>
    at.client
      .db('admin')
      .aggregate([{ $currentOp: { idleCursors: true, allUsers: true, localOps } }, onDatabase])
      .toArray();
  return { ...at, cursorsOnCluster: async () => [...(await list(true)), ...(await list(false))] };
}
