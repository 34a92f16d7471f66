import { blockingModel } from '@tailrace/blocking';
import { catchUp } from '@tailrace/catch-up';
import { mongoFeed } from '@tailrace/mongodb';
import { Codec, memoryStore } from '@tailrace/starter';
import { startProxy, until } from '@tailrace/test-rig';
import { Binary, BSONRegExp, Decimal128, Double, Long, MaxKey, MinKey, MongoClient, ObjectId } from 'mongodb';
import { Timestamp } from 'mongodb';
import { describe, expect, test } from 'vitest';
import { coded, collect, EAGER, gate, range, scene } from './support/scene.ts';

const SNAPSHOT = { start: 'snapshot' };

async function rowsOf(tailrace, options) {
  const seen = await collect(tailrace, { ...SNAPSHOT, ...options });
  await seen.subscription.caughtUp();
  await seen.subscription.stop();
  return seen.changes;
}

test('a row is a change of its own type, which passes operations and sorts before later changes', async () => {
  const { open, orders } = await scene();
  await orders.insertOne({ _id: 1, total: new Double(5) });
  const tailrace = await open();
  const { subscription, changes } = await collect(tailrace, { ...SNAPSHOT, filter: { operations: ['delete'] } });
  await until(() => changes.length > 0);
  await orders.deleteOne({ _id: 1 });
  await subscription.caughtUp();
  const [row, deletion] = changes;
  expect(row).toMatchObject({ type: 'snapshot', removed: false, id: 1, documentKey: { _id: 1 }, collection: 'orders' });
  expect(Object.keys(row)).toEqual(Object.keys(deletion));
  expect(row.version < deletion.version).toBe(true);

  const codec = tailrace.capability(Codec);
  const copy = codec.decode(codec.encode(row));
  expect(copy).toEqual(row);
  expect(Buffer.from(codec.bson(copy).document).includes('\x01total')).toBe(true);
});

describe('every row comes once, in index order, from any position', () => {
  const MIXED = [
    new MinKey(),
    null,
    NaN,
    -Infinity,
    -1.5,
    0,
    1,
    Long.fromString('9007199254740993'),
    Decimal128.fromString('1e40'),
    '',
    '$text',
    'a',
    'B',
    'é',
    {},
    { a: 1 },
    { a: [1] },
    new Map(Object.entries({ 1: 0, 2: 0 }).reverse()),
    { 1: 0, 2: 0 },
    new Binary([1]),
    new ObjectId(),
    false,
    true,
    new Date(0),
    new Timestamp({ t: 1, i: 1 }),
    new MaxKey(),
  ];

  test.for([
    ['ids of mixed types', {}],
    ['a collation', { collation: { locale: 'en', strength: 2, numericOrdering: true } }],
    ['a clustered collection', { clusteredIndex: { key: { _id: 1 }, unique: true } }],
  ])('with %s', async ([, options]) => {
    const { open, db } = await scene();
    const things = await db.createCollection('things', options);
    await things.insertMany(MIXED.map((_id, n) => ({ _id, n })).filter(({ _id }) => _id !== null));
    await db.command({ insert: 'things', documents: [{ _id: null, n: -1 }] });
    const far = [1n, 2n].map((last) => ({ _id: { $toDate: 9_100_000_000_000_000n + last }, n: 100 + Number(last) }));
    await db.aggregate([{ $documents: far }, { $merge: 'things' }], { collation: options.collation }).toArray();
    const expected = (await things.find().sort({ _id: 1 }).toArray()).map(({ n }) => n);
    const tailrace = await open();
    const numbers = async (id, start) =>
      (await rowsOf(tailrace, { id, start, collection: 'things', durable: false, snapshot: { pageSize: 4 } })).map(
        ({ document, position }) => ({ n: document.n, position }),
      );

    const all = await numbers('all', 'snapshot');
    expect(all.map(({ n }) => n)).toEqual(expected);
    const rests = await Promise.all(all.map(({ position }, index) => numbers(`rest ${index}`, position)));
    expect(rests.map((rest) => rest.map(({ n }) => n))).toEqual(expected.map((_, index) => expected.slice(index + 1)));
  });
});

test('several collections are scanned in the order of their names, across a stop', async () => {
  const { open, db } = await scene();
  for (const name of ['orders', 'carts', 'empty', 'ørder.s']) {
    await db.createCollection(name);
    if (name !== 'empty') await db.collection(name).insertMany([{ _id: 1 }, { _id: 2 }]);
  }
  await db.createCollection('view', { viewOn: 'orders' });
  const tailrace = await open();
  const log = [];
  for (const stopAt of [3, 4, Infinity]) {
    const handler = ({ collection, id }) => log.push(`${collection} ${id}`) === stopAt && subscription.stop();
    const { subscription } = await collect(tailrace, { ...SNAPSHOT, collection: /./, handler });
    await subscription.caughtUp().catch(() => {});
  }
  expect(log).toEqual(['carts 1', 'carts 2', 'orders 1', 'orders 2', 'ørder.s 1', 'ørder.s 2']);
});

test('a collection that does not exist has an empty snapshot', async () => {
  const { open, db } = await scene();
  const phases = [];
  const onSnapshot = ({ phase }) => void phases.push(phase);
  const seen = await collect(await open(), { ...SNAPSHOT, collection: 'later', onSnapshot });
  await seen.subscription.caughtUp();
  await db.collection('later').insertOne({ _id: 1 });
  expect([await seen.upTo(1), phases]).toEqual([[1], ['begin', 'end']]);
});

test('a killed scan resumes where it stopped', async () => {
  const { spawn, insert, open, storedPosition } = await scene();
  await insert(...range(5000));
  const program = spawn({ ...SNAPSHOT, ...EAGER, hangOn: 3210 });
  await program.waitForLine('hanging');
  await until(async () => /\.3210\./.test(await storedPosition()));
  program.kill('SIGKILL');
  await program.exited;
  const phases = [];
  const rest = await rowsOf(await open(), { onSnapshot: ({ phase }) => void phases.push(phase) });
  expect([rest.map(({ id }) => id), phases]).toEqual([range(1790, 3210), ['end']]);
});

test.for([
  ['a query', {}, { where: { $or: [{ n: { $in: [1, 2] } }, { $expr: { $eq: ['$name', 'ada'] } }] } }],
  ['an inclusion', {}, { where: { name: /^a/i }, project: { 'nested.a': 1 } }],
  ['an exclusion', {}, { where: { missing: null }, project: { _id: 0, nested: { b: 0 } } }],
  ["the collection's collation", { collation: { locale: 'en', strength: 2 } }, { where: { name: 'ada' } }],
  [
    'a collation of its own',
    {},
    { where: { name: 'ada' }, collation: { locale: 'en', strength: 2 }, project: { n: 1 } },
  ],
  [
    'no collation',
    { collation: { locale: 'en', strength: 2 } },
    { where: { name: 'ada' }, collation: { locale: 'simple' } },
  ],
])('a filter with %s picks what find picks, in both phases', async ([, options, filter]) => {
  const { open, db } = await scene();
  const people = await db.createCollection('people', options);
  const tailrace = await open();
  const live = await collect(tailrace, { id: 'live', collection: 'people', filter });
  const names = ['ada', 'ADA', 'bob', 'Ada', 'eve', 'ada'];
  await people.insertMany(names.map((name, n) => ({ _id: `${'aBcDeF'[n]}`, name, n, nested: [{ a: 1, b: 2 }] })));
  await live.subscription.caughtUp();
  const rows = await rowsOf(tailrace, { collection: 'people', filter, snapshot: { pageSize: 2 } });

  const found = await people.find(filter.where, { projection: filter.project, collation: filter.collation }).toArray();
  const sorted = (documents) =>
    documents.map((document) => JSON.stringify(document)).sort((a, b) => a.localeCompare(b));
  expect(found.length).toBeGreaterThan(1);
  expect(sorted(rows.map(({ document }) => document))).toEqual(sorted(found));
  expect(sorted(rows.map(({ id, document }) => [id, document]))).toEqual(
    sorted(live.changes.map(({ id, document }) => [id, document])),
  );
});

test('a sparse filter shows and stores its progress', async () => {
  const { open, insert, storedPosition, noticesOf } = await scene();
  await insert(...range(30_000));
  const held = gate();
  const tailrace = await open(EAGER);
  const options = { ...SNAPSHOT, filter: { where: { _id: { $mod: [30_000, 29_500] } } }, snapshot: { pageSize: 1000 } };
  const { subscription } = await collect(tailrace, { ...options, handler: () => held.opened });
  await until(async () => /\.29000\./.test(await storedPosition()));
  expect(subscription.status()).toMatchObject({
    state: 'catching-up',
    partitions: [{ handled: 0, snapshotProgress: { rows: 29_000, total: 30_000 } }],
  });
  expect(subscription.status().partitions[0].snapshotProgress.rate).toBeGreaterThan(0);
  held.open();
  await subscription.caughtUp();
  expect(noticesOf('snapshot-ended')).toHaveLength(1);
});

test('while a scan runs no stream is open, and it reads only a little ahead', async () => {
  const { url, insert, cursors } = await scene();
  await insert(...range(1000));
  await using client = new MongoClient(url, { monitorCommands: true });
  let replies = 0;
  // The first page takes two replies, since the scan asks for few rows until it has seen how large they are.
  client.on('commandStarted', ({ command }) => {
    const isPage = command.hint !== undefined && command.maxTimeMS === undefined;
    if (isPage || (command.getMore && command.batchSize === 11)) replies++;
  });
  await using model = blockingModel(catchUp(mongoFeed(client.db())));
  const slow = gate();
  const options = { ...SNAPSHOT, durable: false, snapshot: { pageSize: 10 }, handler: () => slow.opened };
  const { subscription } = await collect(model, options);
  await until(() => replies >= 2);
  await insert('live');
  expect([await cursors(), replies]).toEqual([[], 2]);
  slow.open();
  await subscription.caughtUp();
});

test('a page of large documents comes in several replies', async () => {
  const { open, orders } = await scene();
  await orders.insertMany(range(5).map((_id) => ({ _id, text: 'x'.repeat(7_000_000) })));
  const rows = await rowsOf(await open(), { snapshot: { pageSize: 4 } });
  expect(rows.map(({ id, document }) => [id, document.text.length])).toEqual(range(5).map((id) => [id, 7_000_000]));
});

test('a row that cannot be decoded goes to onFailure', async () => {
  const { open, orders } = await scene();
  await orders.insertMany([{ _id: 1 }, { _id: 2, v: new BSONRegExp('a++') }, { _id: 3 }]);
  const tailrace = await open();
  await expect(rowsOf(tailrace)).rejects.toMatchObject(coded('UNDECODABLE_CHANGE', /_id: 2/));
  expect(await rowsOf(tailrace, { onFailure: 'skip', retry: { attempts: 1 } })).toMatchObject([{ id: 3 }]);
});

describe.for([true, false])('another snapshot (durable: %s)', (durable) => {
  async function logged(options) {
    const at = await scene();
    await at.insert(1, 2, 3);
    const log = [];
    const ids = new Set();
    const { subscription } = await collect(await at.open({ store: memoryStore() }), {
      ...SNAPSHOT,
      durable,
      snapshot: { pageSize: 1 },
      onSnapshot: ({ phase }) => void log.push(phase),
      onGap: ({ reason }) => void log.push(reason),
      ...options,
      handler: ({ id }, { snapshotId }) => log.push(id) && ids.add(snapshotId) && options?.handler?.(id, at),
    });
    return { ...at, subscription, log, ids };
  }

  const replace = async ({ db }) => {
    await db.collection('staging').insertOne({ _id: 9 });
    await db.collection('staging').rename('orders', { dropTarget: true });
  };

  test('follows a reset, with a higher id although nothing was written', async () => {
    const { subscription, log, ids } = await logged();
    await subscription.caughtUp();
    await subscription.reset({ to: 'snapshot' });
    await subscription.caughtUp();
    expect(log).toEqual(['begin', 1, 2, 3, 'end', 'begin', 1, 2, 3, 'end']);
    expect([...ids][0] < [...ids][1]).toBe(true);
  });

  test("follows a drop, with onDrop: 'snapshot'", async () => {
    const at = await logged({ onDrop: 'snapshot' });
    await at.subscription.caughtUp();
    await replace(at);
    await at.subscription.caughtUp();
    await at.insert(10);
    await at.subscription.caughtUp();
    expect(at.log.slice(5)).toEqual(['renamed', 'begin', 9, 'end', 10]);
    expect(at.ids.size).toBe(2);
  });

  test.for([
    ['fail', ['begin'], 'COLLECTION_DROPPED'],
    ['snapshot', ['begin', 'dropped', 'begin', 'end'], undefined],
    ['skip', ['begin', 'end', 'renamed'], undefined],
  ])('a collection that is replaced under the scan follows onDrop: %j', async ([onDrop, markers, code]) => {
    const { subscription, log } = await logged({ onDrop, handler: (id, at) => id === 1 && replace(at) });
    await until(() => log.includes(9) || subscription.status().error);
    expect((await subscription.caughtUp().catch((error) => error))?.code).toBe(code);
    expect(log.filter((entry) => typeof entry === 'string')).toEqual(markers);
  });

  test('is refused for a filter with a pipeline, which goes on as it was', async () => {
    const { open, insert } = await scene();
    const { subscription, upTo } = await collect(await open(), { durable, filter: { pipeline: [{ $match: {} }] } });
    await expect(subscription.reset({ to: 'snapshot' })).rejects.toMatchObject(coded('INVALID_OPTIONS', /pipeline/));
    await insert(1);
    expect(await upTo(1)).toEqual([1]);
  });
});

test('a collection that is dropped before its turn fails the scan before its end', async () => {
  const { open, insert, db } = await scene();
  await insert(1);
  const users = await db.createCollection('users');
  const phases = [];
  const options = { collection: ['orders', 'users'], handler: () => users.drop() };
  const onSnapshot = ({ phase }) => void phases.push(phase);
  await expect(rowsOf(await open(), { ...options, onSnapshot })).rejects.toMatchObject(
    coded('COLLECTION_DROPPED', /"users"/),
  );
  expect(phases).toEqual(['begin']);
});

test('a scan that cannot reach the server says so', async () => {
  const { url, db, open, insert } = await scene();
  await insert(1, 2);
  await using proxy = await startProxy(Number(new URL(url).port));
  const through = `mongodb://127.0.0.1:${proxy.port}/${db.databaseName}?directConnection=true&serverSelectionTimeoutMS=500`;
  const tailrace = await open({ url: through, store: memoryStore() });
  const { subscription } = await collect(tailrace, {
    ...SNAPSHOT,
    handler: ({ id }) => id === 1 && subscription.pause(),
  });
  await until(() => subscription.status().state === 'paused');
  proxy.refuse();
  proxy.cut();
  await subscription.resume();
  expect(await until(() => /snapshot waits/.test(subscription.status().reason))).toBe(true);
  proxy.accept();
  await subscription.caughtUp();
});

test('a damaged scan position is refused', async () => {
  const { open, insert } = await scene();
  await insert(1);
  const tailrace = await open();
  const [{ position }] = await rowsOf(tailrace);
  for (const start of [position.slice(0, 40), position.slice(0, -4)]) {
    await expect(rowsOf(tailrace, { id: 'cut', start, durable: false })).rejects.toMatchObject(
      coded('INVALID_OPTIONS'),
    );
  }
});
