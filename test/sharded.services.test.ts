import { randomBytes } from 'node:crypto';
import { memoryStore } from '@tailrace/starter';
import { startShardedCluster, until } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { collect, gate, range, scene } from './support/scene.ts';

let cluster;
beforeAll(async () => {
  cluster = await startShardedCluster({ routers: 2, members: 2 });
});
afterAll(() => cluster?.stop());

/** Orders with a region below zero live on one shard, and the rest on the other. */
async function sharded() {
  const at = await scene(cluster.url());
  const admin = at.client.db('admin');
  const { namespace } = at.orders;
  await admin.command({ shardCollection: namespace, key: { region: 1 } });
  await admin.command({ split: namespace, middle: { region: 0 } });
  for (const [region, to] of [
    [-1, 'shard0'],
    [1, 'shard1'],
  ]) {
    await admin.command({ moveChunk: namespace, find: { region }, to });
  }
  // Writes to different shards have an order only within one session.
  const insert = (ids) =>
    at.client.withSession(async (session) => {
      for (const _id of ids) await at.orders.insertOne({ _id, region: _id % 2 ? 1 : -1 }, { session });
    });
  /** A chunk cannot go back to a shard that still has its orphans, so it is the one that has not moved yet. */
  async function move() {
    const { primary } = await at.client.db('config').collection('databases').findOne({ _id: at.db.databaseName });
    const [region, to] = primary === 'shard0' ? [-1, 'shard1'] : [1, 'shard0'];
    await admin.command({ moveChunk: namespace, find: { region }, to });
  }
  return { ...at, insert, move };
}

/** Opens Tailrace on a client whose commands are recorded. */
async function monitored({ url, db, open }, options = {}) {
  // On a busy machine one router can seem so much farther away that the driver never selects it.
  const client = new MongoClient(url, { monitorCommands: true, localThresholdMS: 10_000 });
  onTestFinished(() => client.close());
  const [openings, getMores, failures, splitting] = [[], [], [], []];
  client.on('commandStarted', ({ command, address }) => {
    // A probe asks for one change.
    if (command.pipeline?.[0]?.$changeStream && command.cursor.batchSize > 1) {
      openings.push(address);
      splitting.push('$changeStreamSplitLargeEvent' in command.pipeline.at(-1));
    }
    if (command.getMore && command.batchSize > 1) getMores.push(address);
  });
  client.on('commandFailed', ({ commandName }) => failures.push(commandName));
  // By default the watchdog is too slow to help, so it must be the topology that tells of a lost router.
  const tailrace = await open({ client, database: db.databaseName, watchdog: { timeout: '5m' }, ...options });
  return { tailrace, openings, getMores, failures, splitting };
}

test('changes of two shards come in order from now, and a restart repeats none', async () => {
  const { open, insert, noticesOf, orders } = await sharded();
  await insert([100, 101]);
  const tailrace = await open();
  const filter = { where: { $expr: { $ne: ['$gone', true] } } };
  const first = await collect(tailrace, { filter });
  await insert(range(20));
  await first.subscription.caughtUp();
  expect(first.ids()).toEqual(range(20));
  expect(first.changes[0].documentKey).toEqual({ region: -1, _id: 0 });
  await first.subscription.stop();

  await insert(range(5, 20));
  await orders.updateOne({ _id: 0, region: -1 }, { $set: { gone: true } });
  const second = await collect(tailrace, { filter });
  await second.subscription.caughtUp();
  expect(second.ids().filter((id) => id !== 0)).toEqual(range(5, 20));
  expect(second.changes.filter(({ id }) => id === 0)).toMatchObject([{ type: 'leave' }]);
  expect(noticesOf('reopening')).toEqual([]);
});

test('the drop of a sharded collection applies once', async () => {
  const { open, insert, orders, noticesOf } = await sharded();
  const tailrace = await open({ store: memoryStore() });
  const one = await collect(tailrace, { onDrop: 'skip' });
  const many = await collect(tailrace, { id: 'many', collection: /^ord/, onDrop: 'skip' });
  await insert([0, 1]);
  await orders.drop();
  await insert([2]);
  expect([await one.upTo(2), await many.upTo(2)]).toEqual([range(3), range(3)]);
  expect(noticesOf('gap').map(({ id }) => id)).toEqual(expect.arrayContaining(['job', 'many']));
  expect(noticesOf('gap')).toHaveLength(2);
});

test.for(['primary', 'secondaries'])(
  'a scan stopped at any row misses no equal id on another shard (%s)',
  async (readFrom) => {
    const { open, orders } = await sharded();
    const documents = [1, 2, 'a', 'b'].flatMap((_id) => [-1, 1].map((region) => ({ region, _id })));
    await orders.insertMany(documents.map((document) => ({ ...document, kept: true })));
    const tailrace = await open();
    const options = {
      start: 'snapshot',
      snapshot: { pageSize: 3, readFrom },
      filter: { project: { kept: 1, _id: 0 } },
    };
    const all = await collect(tailrace, options);
    await all.subscription.caughtUp();
    const keysOf = (changes) => new Set(changes.map(({ documentKey }) => JSON.stringify(documentKey)));
    expect(keysOf(all.changes)).toEqual(new Set(documents.map((key) => JSON.stringify(key))));
    expect(all.changes.map(({ document }) => document)).toEqual(documents.map(() => ({ kept: true })));

    await Promise.all(
      all.changes.map(async ({ position }, index) => {
        const rest = await collect(tailrace, { ...options, id: `from ${index}`, start: position, durable: false });
        await rest.subscription.caughtUp();
        expect(keysOf([...all.changes.slice(0, index + 1), ...rest.changes]).size).toBe(documents.length);
      }),
    );
  },
);

test('a scan whose replies have one row each can resume after any row, with no repeat', async () => {
  const { open, orders } = await sharded();
  const text = 'x'.repeat(100_000);
  await orders.insertMany(range(6).map((_id) => ({ _id, region: _id % 2 ? 1 : -1, text })));
  const tailrace = await open({ memory: '1MB' });
  const all = await collect(tailrace, { start: 'snapshot' });
  expect(await all.upTo(5)).toEqual(range(6));
  for (const { id, position } of all.changes.slice(0, -1)) {
    const rest = await collect(tailrace, { id: `after ${id}`, start: position, durable: false });
    expect(await rest.upTo(5)).toEqual(range(5 - id, id + 1));
  }
});

test('through two routers and a chunk that moves, the stream opens once and no getMore fails', async () => {
  const at = await sharded();
  const { tailrace, openings, getMores, failures } = await monitored(at);
  const { upTo } = await collect(tailrace);
  let moved = false;
  let count = 0;
  function* untilMoved() {
    for (let after = 0; after < 10; after += Number(moved)) yield count++;
  }
  await Promise.all([
    at.insert(untilMoved()),
    upTo(5)
      .then(() => at.move())
      .finally(() => (moved = true)),
  ]);
  expect(await upTo(count - 1)).toEqual(range(count));
  expect(openings).toHaveLength(1);
  expect(new Set(getMores)).toEqual(new Set(openings));
  expect(failures).toEqual([]);
});

test('a chunk that moves during a snapshot is read once', async () => {
  const { open, orders, insert, move } = await sharded();
  await orders.insertMany(range(200).map((_id) => ({ _id, region: _id % 2 ? 1 : -1 })));
  const moved = gate();
  const ids = [];
  const handler = ({ id }) => ids.push(id) === 50 && moved.opened;
  await collect(await open(), { start: 'snapshot', snapshot: { pageSize: 10 }, handler });
  await until(() => ids.length === 50);
  await move();
  moved.open();
  await insert([200]);
  await until(() => ids.includes(200));
  // The last may come as a row too.
  expect(ids.slice(0, ids.indexOf(200))).toEqual(range(200));
});

test('equal ids on two shards share one order, as a document that moves between them does', async () => {
  const { open, orders, client } = await sharded();
  const handled = [];
  const { subscription } = await collect(await open(), {
    concurrency: 2,
    retry: { attempts: 1 },
    onFailure: 'dead-letter',
    async handler({ type, documentKey: { region } }) {
      if (type === 'insert' && region < 0) throw new Error('no');
      handled.push([type, region]);
    },
  });
  await client.withSession(async (session) => {
    for (const region of [-1, 1]) await orders.insertOne({ region, _id: 1 }, { session });
    for (const region of [-1, 1]) await orders.deleteOne({ region, _id: 1 }, { session });
  });
  await subscription.caughtUp();
  const letters = await subscription.deadLetters.list();
  expect([handled, letters.length]).toEqual([[], 4]);
  await subscription.deadLetters.discard(letters[0].id);
  await until(() => handled.length === 3);
  expect(handled.join(' ')).toBe('insert,1 delete,-1 delete,1');
});

test('changes are split only once one is over 16 MB', async () => {
  const at = await sharded();
  await at.db.command({ collMod: 'orders', changeStreamPreAndPostImages: { enabled: true } });
  const { tailrace, splitting } = await monitored(at);
  const { upTo, changes } = await collect(tailrace, { images: 'exact' });
  await at.insert([0]);
  await upTo(0);
  expect(splitting).toEqual([false]);

  const text = randomBytes(4.5 * 1024 * 1024).toString('hex');
  await at.orders.updateOne({ _id: 0, region: -1 }, { $set: { text } });
  await at.insert([2]);
  expect(await upTo(2)).toEqual([0, 0, 2]);
  expect([changes[1].document.text === text, changes[1].update.updatedFields.text === text]).toEqual([true, true]);
  expect(splitting).toEqual([false, true]);
});

test("when the cursor's router freezes, the stream opens only on the other", async () => {
  const at = await sharded();
  const options = { store: memoryStore(), watchdog: { timeout: '2s' } };
  const { tailrace, openings, failures } = await monitored(at, options);
  const { subscription, upTo } = await collect(tailrace);
  await at.insert([0]);
  await upTo(0);
  const frozen = cluster.routers.find(({ port }) => openings[0].endsWith(`:${port}`));
  const other = cluster.routers.find((router) => router !== frozen);
  await using writer = new MongoClient(`mongodb://127.0.0.1:${other.port}/${at.db.databaseName}`);

  await frozen.kill('SIGSTOP');
  try {
    for (const _id of [1, 2, 3]) {
      await writer.db().collection('orders').insertOne({ _id, region: 1 });
      expect(await upTo(_id)).toEqual(range(_id + 1));
    }
    // The old cursor's commands still wait, which makes the driver prefer the other router.
    expect(new Set(openings.slice(1))).toEqual(new Set([`127.0.0.1:${other.port}`]));
    expect(failures).not.toContain('getMore');
  } finally {
    await frozen.kill('SIGCONT');
  }
  await subscription.stop();
  await until(async () => (await at.cursors()).length === 0, { message: 'no cursor to be left' });
});

test("when the cursor's router is killed, the stream goes on through the other", async () => {
  const at = await sharded();
  const { tailrace, openings } = await monitored(at);
  const { upTo } = await collect(tailrace);
  await at.insert(range(10));
  await upTo(9);
  const router = cluster.routers.find(({ port }) => openings[0].endsWith(`:${port}`));
  onTestFinished(() => router.restart());
  await router.kill('SIGKILL');
  await at.insert(range(10, 10));
  expect(await upTo(19)).toEqual(range(20));
  expect(openings.at(-1)).not.toBe(openings[0]);
  expect(at.fatal).toEqual([]);
});
