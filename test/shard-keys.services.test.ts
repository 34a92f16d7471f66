import { Codec, memoryStore } from '@tailrace/starter';
import { Head } from '@tailrace/core';
import { definitionOf } from '@tailrace/core/internal';
import { mongoFeed } from '@tailrace/mongodb';
import { mirror } from '@tailrace/mirror';
import { startShardedCluster, until } from '@tailrace/test-rig';
import { Double, Long, MongoClient } from 'mongodb';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { replay } from './support/live.ts';
import { coded, collect, range, scene } from './support/scene.ts';
import { onOneCursor } from './support/sharing.ts';

let cluster;
beforeAll(async () => {
  // By default a resharding lasts five minutes at the least, and gives up if it blocks writes for five seconds.
  const parameters = ['reshardingMinimumOperationDurationMillis=0', 'reshardingCriticalSectionTimeoutMillis=60000'];
  const configArgs = parameters.flatMap((parameter) => ['--setParameter', parameter]);
  cluster = await startShardedCluster({ configArgs });
});
afterAll(() => cluster?.stop());

/** A zone below zero lives on one shard, and the rest on the other. */
async function sharded(path = 'zone') {
  const at = await scene(cluster.url());
  const admin = at.client.db('admin');
  async function shard({ namespace }) {
    await admin.command({ shardCollection: namespace, key: { [path]: 1 } });
    await admin.command({ split: namespace, middle: { [path]: 0 } });
    await admin.command({ moveChunk: namespace, find: { [path]: -1 }, to: 'shard0' });
    await admin.command({ moveChunk: namespace, find: { [path]: 1 }, to: 'shard1' });
  }
  await shard(at.orders);
  const store = memoryStore();
  const tailrace = await at.open({ store });

  /** Fixes a subscription's start. The function that it returns runs it, so all its lookups come after the writes. */
  async function later(options = {}) {
    await (await collect(tailrace, options)).subscription.stop();
    return async (overrides = {}) => {
      const { subscription, changes } = await collect(tailrace, { ...options, ...overrides });
      await subscription.caughtUp();
      return changes;
    };
  }
  const set = (key, fields) => at.orders.updateOne(key, { $set: fields });
  return { ...at, admin, store, tailrace, later, set };
}

/** Fixes the start of one of four partitions. The function that it returns reads all since, and gives the error's code. */
async function partitionOf(db, index) {
  const feed = mongoFeed(db);
  const lifetime = new AbortController();
  onTestFinished(() => lifetime.abort());
  const { signal } = lifetime;
  const definition = definitionOf({ id: 'job', collection: 'orders', images: 'latest' });
  const own = { keyBy: 'zone', partition: { index, count: 4 }, draining: signal, signal, notify() {} };
  const request = await feed.prepare({ ...definition, ...own });
  return async () => {
    const head = feed.capability(Head);
    const target = await head.read(request);
    const reading = feed.run(request, async ({ items }) => {
      for await (const { position } of items) if (head.reached(position, target)) break;
    });
    return reading.catch(({ code }) => code);
  };
}

const brief = (changes) => changes.map(({ type, removed, document }) => [type, removed, document]);

describe('an update of the shard key that stays on its shard', () => {
  test("is one that the server's own lookup misses, and a missing shard key is not in the document key", async () => {
    const { orders, set } = await sharded();
    const stream = orders.watch([], { fullDocument: 'updateLookup' });
    onTestFinished(() => stream.close());
    await stream.tryNext();
    await orders.insertOne({ _id: 0 });
    expect((await stream.next()).documentKey).toEqual({ _id: 0 });
    await orders.insertOne({ _id: 1, zone: 1 });
    await set({ _id: 1, zone: 1 }, { zone: 5 });
    await stream.next();
    expect(await stream.next()).toMatchObject({ documentKey: { _id: 1, zone: 1 }, fullDocument: null });
  });

  test('has its document in a handler, in a live query and in a mirror', async () => {
    const { orders, db, tailrace, set } = await sharded();
    await orders.insertOne({ _id: 1, zone: 1 });
    const { changes, subscription } = await collect(tailrace, { partitions: 2, keyBy: 'zone' });
    const page = replay(await tailrace.liveQuery({ collection: 'orders', where: { zone: { $gt: 0 } } }));
    const copy = db.collection('copy');
    const copying = await mirror(tailrace, { id: 'copy', collection: 'orders', to: copy });
    await copying.caughtUp();
    await page.upTo('ready');

    await set({ _id: 1, zone: 1 }, { zone: 5 });
    await Promise.all([subscription.caughtUp(), copying.caughtUp()]);
    const document = { _id: 1, zone: 5 };
    expect(changes).toMatchObject([{ type: 'update', removed: false, documentKey: { zone: 1 }, document }]);
    expect(await copy.find().toArray()).toEqual([document]);
    expect(await page.upTo('changed 1')).toEqual(['changed 1']);
    expect(page.documents()).toEqual([document]);
  });

  test('is filtered by that document', async () => {
    const { orders, later, set } = await sharded();
    await orders.insertMany(range(2).map((_id) => ({ _id, zone: 1, note: 'Open', secret: 1 })));
    const [low, high] = [2, 9].map((zone, _id) => ({ _id, zone, note: 'Open', secret: 1 }));
    const where = { zone: { $lt: 5 } };
    const updated = (document) => ['update', false, document];
    const left = (document) => ['leave', true, document];
    const cases = [
      [{ where }, [updated(low), left(high)]],
      [{ where: { $expr: { $lt: ['$zone', 5] } }, project: { _id: 1 } }, [updated({ _id: 0 }), left({ _id: 1 })]],
      [{ where, operations: ['update'], changed: ['zone'] }, [updated(low)]],
      [{ where, operations: ['leave'] }, [left(high)]],
      [{ where: { note: 'closed' } }, []],
      [{ where: { note: 'OPEN' }, collation: { locale: 'en', strength: 2 } }, [updated(low), updated(high)]],
      [{ project: { secret: 0, note: 0 } }, [updated({ _id: 0, zone: 2 }), updated({ _id: 1, zone: 9 })]],
      [{ pipeline: [{ $match: { 'fullDocument.zone': 9 } }] }, [updated(high)]],
      [{ pipeline: [{ $match: { 'documentKey._id': 0 } }] }, [updated(low)]],
      [
        { where, pipeline: [{ $project: { 'fullDocument.twice': { $multiply: ['$fullDocument.zone', 2] } } }] },
        [updated({ twice: 4 }), left({ twice: 18 })],
      ],
    ];
    const runs = await Promise.all(cases.map(([filter], index) => later({ id: `job ${index}`, filter })));
    for (const { _id, zone } of [low, high]) await set({ _id, zone: 1 }, { zone });
    const results = await Promise.all(runs.map(async (run) => brief(await run())));
    expect(results).toEqual(cases.map(([, expected]) => expected));
  });

  test('leaves no earlier update without its document, however often the key has changed', async () => {
    const { orders, later, set, admin } = await sharded('at.zone');
    await orders.insertOne({ _id: 1, at: { zone: 1 } });
    const run = await later();
    await set({ _id: 1, 'at.zone': 1 }, { n: 1 });
    await set({ _id: 1, 'at.zone': 1 }, { 'at.zone': 5 });
    await set({ _id: 1, 'at.zone': 5 }, { at: { zone: 7, floor: 2 } });
    await orders.createIndex({ 'at.zone': 1, n: 1 });
    await admin.command({ refineCollectionShardKey: orders.namespace, key: { 'at.zone': 1, n: 1 } });
    const document = { _id: 1, at: { zone: 7, floor: 2 }, n: 1 };
    expect(brief(await run())).toEqual(range(3).map(() => ['update', false, document]));
  });

  test('has its document after the chunk with the new key has moved', async () => {
    const { orders, later, set, admin, client, db } = await sharded();
    // A chunk cannot go back to a shard that still has its orphans, so it goes to the one that it has not come from.
    const { primary } = await client.db('config').collection('databases').findOne({ _id: db.databaseName });
    const [sign, to] = primary === 'shard0' ? [-1, 'shard1'] : [1, 'shard0'];
    await orders.insertOne({ _id: 1, zone: sign });
    const run = await later();
    await set({ _id: 1, zone: sign }, { zone: 9 * sign });
    await admin.command({ split: orders.namespace, middle: { zone: 5 * sign } });
    await admin.command({ moveChunk: orders.namespace, find: { zone: 9 * sign }, to });
    expect(brief(await run())).toEqual([['update', false, { _id: 1, zone: 9 * sign }]]);
  });

  test('never gets the document with the same _id on another shard, and is removed if its own is gone', async () => {
    const { orders, later, set } = await sharded();
    await orders.insertMany([
      ...range(3).flatMap((_id) => [1, -1].map((zone) => ({ _id, zone }))),
      { _id: 3, zone: 1 },
    ]);
    const filters = [{}, { project: { zone: 1 } }, { pipeline: [{ $unset: 'fullDocument.other' }] }];
    const runs = await Promise.all(filters.map((filter, index) => later({ id: `job ${index}`, filter })));
    for (const _id of range(4)) await set({ _id, zone: 1 }, { zone: 5 });
    await set({ _id: 1, zone: 5 }, { zone: 7 });
    for (const _id of [2, 3]) await orders.deleteOne({ _id, zone: 5 });
    for (const changes of await Promise.all(runs.map((run) => run()))) {
      expect(brief(changes)).toEqual([
        ['update', false, { _id: 0, zone: 5 }],
        ['update', false, { _id: 1, zone: 7 }],
        ['update', true, undefined],
        ['update', true, undefined],
        ['update', false, { _id: 1, zone: 7 }],
        ['delete', true, undefined],
        ['delete', true, undefined],
      ]);
    }
  });

  test('is looked up by the index and after the change', async () => {
    const { orders, db, later, open, store } = await sharded();
    const ids = range(300).map((n) => (n % 2 ? n : { n }));
    await orders.insertMany(ids.map((_id) => ({ _id, zone: 1 })));
    await later();
    await orders.updateMany({ _id: { $in: ids.slice(0, 20) } }, { $set: { n: 1 } });
    await orders.deleteMany({ _id: { $in: ids.slice(0, 20) } });
    const client = new MongoClient(cluster.url(), { monitorCommands: true });
    onTestFinished(() => client.close());
    const lookups = [];
    client.on('commandStarted', ({ command }) => command.pipeline?.[0]?.$match?.$expr && lookups.push(command));
    const { subscription, changes } = await collect(await open({ client, database: db.databaseName, store }));
    await subscription.caughtUp();

    const [{ pipeline, readConcern }] = lookups;
    expect(readConcern.level).toBe('majority');
    expect(readConcern.afterClusterTime.t).toBeGreaterThanOrEqual(Math.floor(changes[0].time / 1000));
    const plan = JSON.stringify(await orders.aggregate(pipeline).explain('queryPlanner'));
    expect([plan.includes('IXSCAN'), plan.includes('COLLSCAN')]).toEqual([true, false]);
  });

  test('has the exact bytes of that document, whatever its _id and however large it is', async () => {
    const { orders, later, tailrace } = await sharded();
    const far = { $toDate: 9_100_000_000_000_001n };
    const ids = [{ b: 1, a: 2 }, Long.fromString('9007199254740993'), 'text'];
    const values = { double: new Double(1), keys: new Map([2, 1].map((key) => [String(key), key])) };
    await orders.insertMany(ids.map((_id) => ({ _id, zone: 1, ...values })));
    await orders.insertOne({ _id: 0, zone: 1 });
    await orders.updateOne({ _id: 0, zone: 1 }, [{ $set: { far } }]);
    const filters = [{}, { where: { zone: 5 }, project: { other: 0 } }];
    const runs = await Promise.all(filters.map((filter, index) => later({ id: `job ${index}`, filter })));
    for (const _id of [...ids, 0]) {
      await orders.updateOne({ _id, zone: 1 }, { $set: { zone: 5, text: 'x'.repeat(_id === 0 ? 1 : 9_000_000) } });
    }
    const codec = tailrace.capability(Codec);
    const stored = await Promise.all([...ids, 0].map((_id) => orders.findOne({ _id }, { raw: true })));
    for (const run of runs) {
      const copies = (await run()).map((change) => codec.decode(codec.encode(change)));
      expect(copies.map((copy, index) => Buffer.compare(codec.bson(copy).document, stored[index]))).toEqual([
        0, 0, 0, 0,
      ]);
      expect(copies[0].update.updatedFields.text).toHaveLength(9_000_000);
    }
  });
});

test('members of a shared cursor get the documents of their own shard by the batch, also after the key has changed', async () => {
  const { orders, tailrace, set } = await sharded();
  const documents = [-1, 1].flatMap((zone) => range(50).map((_id) => ({ _id, zone })));
  await orders.insertMany(documents);
  const west = await collect(tailrace, { id: 'west', filter: { where: { zone: { $in: [-1, -2] } } } });
  const all = await collect(tailrace, { id: 'all', keyBy: 'zone', partitions: 3, filter: { project: { zone: 1 } } });
  await onOneCursor(tailrace, 4);
  await orders.updateMany({}, { $set: { n: 1 } });
  await Promise.all([west, all].map(({ subscription }) => subscription.caughtUp()));
  await set({ _id: 7, zone: -1 }, { zone: -2 });
  await Promise.all([west, all].map(({ subscription }) => subscription.caughtUp()));

  const moved = { _id: 7, zone: -2 };
  expect(west.changes.map(({ document }) => document)).toEqual(
    [...documents.slice(0, 50), moved].map((each) => ({ ...each, n: 1 })),
  );
  expect(new Set(all.changes.map(({ document }) => document))).toEqual(new Set([...documents, moved]));
  await onOneCursor(tailrace, 4);
});

test('with keyBy on the shard key, a document that has no such field comes in order', async () => {
  const { orders, later } = await sharded();
  const run = await later({ keyBy: 'zone', partitions: 4 });
  await orders.insertOne({ _id: 1 });
  await orders.updateOne({ _id: 1, zone: null }, { $set: { n: 1 } });
  await orders.deleteOne({ _id: 1 });
  expect((await run()).map(({ type }) => type)).toEqual(['insert', 'update', 'delete']);
});

test('across a resharding, updates keep their documents, and keyBy keeps the order or fails at the first change without its key', async () => {
  const { orders, db, admin, tailrace, later, set } = await sharded();
  await db.command({ collMod: 'orders', changeStreamPreAndPostImages: { enabled: true } });
  await orders.insertOne({ _id: 'old', zone: 1, other: 0 });
  const lagging = await later({ id: 'lagging', collection: /.*/, images: 'latest' });
  const keyed = { keyBy: 'zone', partitions: 4 };
  const exact = await collect(tailrace, { ...keyed, id: 'exact', images: 'exact' });
  const latest = await collect(tailrace, { ...keyed, id: 'latest', images: 'latest' });
  const single = await collect(tailrace, { keyBy: 'zone', id: 'single', images: 'none' });
  const partitions = await Promise.all(range(4).map((index) => partitionOf(db, index)));
  await set({ _id: 'old', zone: 1 }, { zone: 5 });
  await set({ _id: 'old', zone: 5 }, { zone: 7 });

  const resharding = admin.command({ reshardCollection: orders.namespace, key: { other: 1 }, numInitialChunks: 1 });
  const onShard = db.listCollections({ name: /^system\.resharding\./ });
  await until(async () => (await onShard.clone().toArray()).length > 0, { timeout: 120_000 });
  const scanned = await collect(tailrace, { id: 'scanned', collection: /.*/, start: 'snapshot', onDrop: 'skip' });
  await resharding;
  const documents = [...range(12).map((_id) => ({ _id, zone: _id, other: 0 })), { _id: 12, other: 0 }];
  await orders.insertMany(documents);
  for (const { _id } of documents) await orders.deleteOne({ _id });

  const typesOf = ({ changes }, _id) => changes.filter(({ id }) => id === _id).map(({ type }) => type);
  await exact.subscription.caughtUp();
  expect(documents.map(({ _id }) => typesOf(exact, _id))).toEqual(documents.map(() => ['insert', 'delete']));
  for (const { subscription, changes } of [latest, single]) {
    await until(() => subscription.status().state === 'failed');
    expect(await subscription.closed).toMatchObject(coded('KEY_MISSING', /delete of .*_id: 0.*"zone".*'exact'/));
    expect(changes.filter(({ type }) => type === 'delete')).toEqual([]);
  }
  // A partition that went on would have passed changes which exact images show to be its own.
  expect(await Promise.all(partitions.map((read) => read()))).toEqual(range(4).map(() => 'KEY_MISSING'));
  const recovered = await collect(tailrace, { ...keyed, id: 'latest', images: 'exact' });
  await recovered.subscription.caughtUp();
  expect(recovered.changes.filter(({ type }) => type === 'delete')).toHaveLength(documents.length);
  expect(single.ids()).toEqual(['old', 'old', ...range(13)]);

  const changes = await lagging();
  expect(brief(changes.slice(0, 2))).toEqual(range(2).map(() => ['update', false, { _id: 'old', zone: 7, other: 0 }]));
  await scanned.subscription.caughtUp();
  expect(new Set([...changes, ...scanned.changes].map(({ collection }) => collection))).toEqual(new Set(['orders']));
}, 240_000);

test('a null that the pipeline makes is not taken for an empty lookup', async () => {
  const { orders, later, set } = await sharded();
  const run = await later({ filter: { pipeline: [{ $set: { fullDocument: '$fullDocument.payload' } }] } });
  await orders.insertOne({ _id: 1, zone: 1, payload: null });
  await set({ _id: 1, zone: 1 }, { total: 1 });
  expect((await run()).map(({ type, document }) => [type, document])).toEqual([
    ['insert', undefined],
    ['update', undefined],
  ]);
});

test("a renamed collection can be followed from its last change's position", async () => {
  const { db, orders, tailrace } = await sharded();
  const first = await collect(tailrace);
  await orders.insertOne({ _id: 1, zone: 1 });
  await first.upTo(1);
  await first.subscription.stop();
  await orders.rename('sales');
  await db.collection('sales').insertOne({ _id: 2, zone: 1 });
  const start = first.changes[0].position;
  expect(await (await collect(tailrace, { id: 'next', collection: 'sales', onDrop: 'skip', start })).upTo(2)).toEqual([
    2,
  ]);
});
