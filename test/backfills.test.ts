import { setTimeout as sleep } from 'node:timers/promises';
import { memoryStore, mongoStore } from '@tailrace/starter';
import { until } from '@tailrace/test-rig';
import { Decimal128, Long, MongoClient, ObjectId } from 'mongodb';
import { describe, expect, it, onTestFinished } from 'vitest';
import {
  backfillOf,
  enableImages,
  fill,
  keepWriting,
  orderedCopy,
  rowIds,
  rowsOf,
  stopAtRow,
  untilBackfill,
} from './support/backfills.js';
import { coded, collect, EAGER, gate, range, scene } from './support/scene.js';

const SMALL_PAGES = { snapshot: { pageSize: 20 } };

const inBatches = (handler, batch) => ({
  handler: undefined,
  batchHandler: (changes) => changes.forEach(handler),
  batch,
});

describe('what a backfill sends', () => {
  it('is every document, in order, on a stream that is idle', async () => {
    const { orders, open } = await scene();
    await fill(orders, 3000);
    const { subscription, changes } = await collect(await open());

    const id = await subscription.backfill();
    await subscription.caughtUp();

    expect(rowIds(changes)).toEqual(range(3000));
    expect(changes[7]).toMatchObject({ collection: 'orders', document: { _id: 7, tenant: 'b' }, removed: false });
    expect((await subscription.describe()).backfills).toEqual([
      { id, state: 'done', summary: 'all documents', requestedAt: expect.any(Date), rows: 3000, total: 3000 },
    ]);
    expect(subscription.status()).toMatchObject({ state: 'live', reason: undefined });
  });

  it("is narrowed by where and ids, within the subscription's own filter and projection", async () => {
    const { orders, open } = await scene();
    await fill(orders, 100);
    const filter = { where: { _id: { $lt: 50 } }, project: { n: 1 } };
    const { subscription, changes } = await collect(await open(), { filter, ...SMALL_PAGES });
    const rowsAfter = async (options) => {
      await subscription.backfill(options);
      await subscription.caughtUp();
      return changes.splice(0).map(({ document }) => document);
    };

    expect(await rowsAfter({ where: { tenant: 'a' } })).toEqual(range(25).map((at) => ({ _id: 2 * at, n: 0 })));
    expect(await rowsAfter({ ids: [70, 9, 4, 4, 1000] })).toEqual([4, 9].map((_id) => ({ _id, n: 0 })));
    expect(await rowsAfter({ ids: [9, 4], where: { tenant: /^B/i } })).toEqual([{ _id: 9, n: 0 }]);
    expect(await rowsAfter({ ids: [] })).toEqual([]);
  });

  it('is narrowed by collection and database', async () => {
    const { client, db, orders, open } = await scene();
    const other = client.db(`${db.databaseName}_b`);
    onTestFinished(async () => {
      await other.dropDatabase();
    });
    for (const collection of [orders, db.collection('users'), other.collection('orders')]) await fill(collection, 1);
    const source = { database: [db.databaseName, other.databaseName], collection: /./ };
    const { subscription, changes } = await collect(await open(), source);
    const sent = async (options) => {
      await subscription.backfill(options);
      await subscription.caughtUp();
      return changes
        .splice(0)
        .map(({ database, collection }) => `${database === other.databaseName ? 'b' : 'a'}.${collection}`);
    };

    expect(await sent({})).toEqual(['a.orders', 'a.users', 'b.orders']);
    expect(await sent({ collection: 'orders' })).toEqual(['a.orders', 'b.orders']);
    expect(await sent({ database: other.databaseName })).toEqual(['b.orders']);
    expect(await sent({ database: db.databaseName, collection: /^u/ })).toEqual(['a.users']);
  });

  it('keeps the types of the values in its request, and finds ids of every type', async () => {
    const { orders, open } = await scene();
    const ids = [
      1.5,
      Long.fromString('9007199254740993'),
      Decimal128.fromString('1E+30'),
      '$text',
      { a: 1 },
      new ObjectId(),
      new Date(5),
    ];
    await orders.insertMany([...ids, Long.fromString('9007199254740992')].map((_id, at) => ({ _id, at })));
    const { subscription, changes } = await collect(await open(), { snapshot: { pageSize: 2 } });

    await subscription.backfill({ ids });
    await subscription.caughtUp();

    expect(changes.map(({ document }) => document.at)).toEqual(range(ids.length));
  });

  it("compares text under the collection's collation, or under the filter's own", async () => {
    const { db, open } = await scene();
    const names = await db.createCollection('names', { collation: { locale: 'en', strength: 2 } });
    await names.insertMany([
      { _id: 'a', city: 'Oslo' },
      { _id: 'B', city: 'OSLO' },
      { _id: 'c', city: 'Rome' },
    ]);
    const tailrace = await open();
    const options = { collection: 'names', snapshot: { pageSize: 2 } };
    const inherited = await collect(tailrace, options);
    const simple = await collect(tailrace, { ...options, id: 'simple', filter: { collation: { locale: 'simple' } } });

    for (const { subscription } of [inherited, simple]) {
      await subscription.backfill({ where: { city: 'OSLO' } });
      await subscription.caughtUp();
    }

    expect([inherited.ids(), simple.ids()]).toEqual([['a', 'B'], ['B']]);
  });

  it('includes documents that together exceed a reply', async () => {
    const { orders, open } = await scene();
    for (const _id of range(4)) await orders.insertOne({ _id, text: 'x'.repeat(7_000_000) });
    const { subscription, ids } = await collect(await open());

    await subscription.backfill();
    await subscription.caughtUp();

    expect(ids()).toEqual(range(4));
  });

  it('has new event ids and higher versions each time, also on an idle source, and calls no onSnapshot', async () => {
    const { orders, open } = await scene();
    await fill(orders, 2);
    const [seen, phases] = [[], []];
    const { subscription } = await collect(await open(), {
      start: 'snapshot',
      handler: ({ eventId, version }, { snapshotId }) => void seen.push({ eventId, version, snapshotId }),
      onSnapshot: ({ phase }) => void phases.push(phase),
    });

    await subscription.backfill();
    await subscription.backfill();
    await subscription.caughtUp();

    const versions = seen.map(({ version }) => version);
    expect(phases).toEqual(['begin', 'end']);
    expect(new Set(seen.map(({ eventId }) => eventId)).size).toBe(6);
    expect([...new Set(seen.map(({ snapshotId }) => snapshotId))]).toEqual([expect.any(String)]);
    expect(versions).toEqual(versions.toSorted((a, b) => (a < b ? -1 : 1)));
    expect(new Set(versions).size).toBe(3);
  });
});

describe('the order of rows and changes', () => {
  it('never takes a key back or revives a document, under writes and transactions on the very rows', async () => {
    const { client, orders, open } = await scene();
    await enableImages(orders);
    await fill(orders, 60);
    const copy = orderedCopy();
    const { subscription } = await collect(await open(EAGER), { handler: copy.apply, snapshot: { pageSize: 8 } });
    const bump = (_id, session) => orders.updateOne({ _id }, { $inc: { n: 1 } }, { session });
    const stop = keepWriting(async (count) => {
      if (count % 40 === 39) return orders.deleteOne({ _id: (count * 7) % 60 });
      if (count % 2 === 0) return bump((count * 13) % 60);
      await client.withSession((session) =>
        session.withTransaction(async () => {
          for (const _id of [count % 60, (count + 1) % 60, count % 60]) await bump(_id, session);
        }),
      );
    });

    for (const _ of range(25)) await subscription.backfill();
    await subscription.caughtUp();
    const writes = await stop();
    await subscription.caughtUp();

    expect(writes).toBeGreaterThan(20);
    expect(copy.faults).toEqual([]);
    expect(copy.sorted()).toEqual(await orders.find().sort({ _id: 1 }).toArray());
  });

  it('gets past a document that every write touches', async () => {
    const { orders, open } = await scene();
    await fill(orders, 50);
    const { subscription, changes } = await collect(await open(), SMALL_PAGES);
    const stop = keepWriting(() => orders.updateOne({ _id: 25 }, { $inc: { n: 1 } }));
    await until(() => changes.length > 0);

    await untilBackfill(subscription, await subscription.backfill(), 'done');
    await stop();

    expect(rowIds(changes)).toEqual(range(50));
  });

  it('ends although inserts come faster than its rows', async () => {
    const { orders, open } = await scene();
    await fill(orders, 30);
    const changes = [];
    let next = 30;
    const handler = async (change) => {
      changes.push(change);
      if (change.type === 'snapshot') await orders.insertMany(range(2).map(() => ({ _id: next++ })));
    };
    const { subscription } = await collect(await open(), { handler, snapshot: { pageSize: 4 } });

    await subscription.backfill();
    await subscription.caughtUp();

    expect(rowIds(changes)).toEqual(range(30));
  });

  it('lets a live change overtake the rows of a slow handler, whatever the page size', async () => {
    const { orders, open, insert } = await scene();
    await fill(orders, 1500);
    const changes = [];
    const handler = (change) => changes.push(change) && sleep(10);
    const { subscription } = await collect(await open(), { handler });
    await subscription.backfill();
    await until(() => changes.length >= 30);

    await insert('live');
    const rowsBefore = changes.length;
    await until(() => changes.some(({ id }) => id === 'live'));

    expect(changes.findIndex(({ id }) => id === 'live') - rowsBefore).toBeLessThan(200);
  });

  it('advances while live changes have a backlog', async () => {
    const { orders, open } = await scene();
    await fill(orders, 20);
    const changes = [];
    // Each insert causes the next one, so the stream never runs dry.
    const handler = async (change) => {
      changes.push(change);
      if (change.type === 'insert') await orders.insertOne({});
    };
    const { subscription } = await collect(await open(), { handler, ...SMALL_PAGES });
    await orders.insertMany(range(20).map(() => ({})));

    await untilBackfill(subscription, await subscription.backfill({ where: { n: 0 } }), 'done');

    expect(rowIds(changes)).toEqual(range(20));
    await subscription.stop();
  });

  it('does not hide a failure of the stream until its end', async () => {
    const { db, orders, open } = await scene();
    await fill(orders, 3000);
    const users = await db.createCollection('users');
    const changes = [];
    const handler = (change) => changes.push(change) && (change.id === 5 ? users.drop() : sleep(1));
    const { subscription } = await collect(await open(), { collection: ['orders', 'users'], handler });

    await subscription.backfill();

    expect(await subscription.closed).toMatchObject(coded('COLLECTION_DROPPED'));
    expect(changes.length).toBeLessThan(3000);
  });

  it('reads a collection from its start again after it has been replaced', async () => {
    const { db, orders, open } = await scene();
    await fill(orders, 400);
    await db.collection('next').insertMany(range(420).map((_id) => ({ _id, isNew: true })));
    const { changes, handler, reached, release } = stopAtRow(15);
    const onGap = () => void changes.splice(0);
    const { subscription } = await collect(await open(), { handler, onGap, onDrop: 'skip', snapshot: { pageSize: 4 } });
    await subscription.backfill();
    await reached;

    await db.renameCollection('next', 'orders', { dropTarget: true });
    release();
    await subscription.caughtUp();

    expect(changes.map(({ document }) => document)).toEqual(range(420).map((_id) => ({ _id, isNew: true })));
  });
});

describe('a stored backfill', () => {
  it('is asked for by another process, and waits for a subscriber', async () => {
    const { orders, open } = await scene();
    await fill(orders, 10);
    const admin = (await open()).admin('job');
    const first = await collect(await open());
    await untilBackfill(admin, await admin.backfill({ ids: [1] }), 'done');
    await first.subscription.stop();

    const id = await admin.backfill({ ids: [2] });
    expect(await backfillOf(admin, id)).toMatchObject({ state: 'queued', summary: '1 id', rows: 0 });
    const second = await collect(await open());
    await second.subscription.caughtUp();

    expect([first.ids(), second.ids()]).toEqual([[1], [2]]);
  });

  it('goes on after a stop with no row repeated, and shows its progress meanwhile', async () => {
    const { orders, open } = await scene();
    await fill(orders, 200);
    const { changes, handler, reached, release } = stopAtRow(93);
    const { subscription } = await collect(await open(), { handler, ...SMALL_PAGES });
    const id = await subscription.backfill();
    await reached;
    expect(subscription.status()).toMatchObject({
      state: 'live',
      partitions: [{ backfill: { id, rows: 90, total: 200 } }],
    });
    const stopping = subscription.stop();
    release();
    await stopping;
    expect(await backfillOf(subscription, id)).toMatchObject({ state: 'running', total: 200 });

    const second = await collect(await open(), SMALL_PAGES);
    await second.subscription.caughtUp();

    expect([...rowIds(changes), ...second.ids()]).toEqual(range(200));
  });

  it('repeats at most a page after a kill', async () => {
    const { orders, open, spawn } = await scene();
    await fill(orders, 8000);
    // The usual saves never come, so only those of the backfill count.
    const program = spawn({ hangOn: 5050, snapshot: { pageSize: 200 }, checkpoint: { every: '1h' } });
    await program.waitForLine('ready');
    await (await open()).admin('job').backfill();
    await program.waitForLine('hanging');
    program.kill();

    const { subscription, ids } = await collect(await open());
    await subscription.caughtUp();

    const [first] = ids();
    expect(5050 - first).toSatisfy((repeated) => repeated >= 0 && repeated <= 200);
    expect(ids()).toEqual(range(8000 - first, first));
  });

  it('waits for a store that is down, while live changes go on', async () => {
    const { db, orders, open, insert } = await scene();
    await fill(orders, 200);
    const inner = mongoStore(db);
    let outage;
    const put = async (record, expected) => (
      /checkpoint/.test(record.key) && (await outage?.opened),
      inner.put(record, expected)
    );
    const store = {
      get: (key) => inner.get(key),
      put,
      delete: (...args) => inner.delete(...args),
      list: (prefix) => inner.list(prefix),
      namespace: inner.namespace,
    };
    const { subscription, changes, upTo } = await collect(await open({ store }), SMALL_PAGES);
    await subscription.caughtUp();

    outage = gate();
    await subscription.backfill();
    await upTo(19);
    await insert('live');
    await upTo('live');
    expect(rowIds(changes)).toEqual(range(20));
    outage.open();
    await subscription.caughtUp();

    expect(rowIds(changes)).toEqual(range(200));
  });

  it('is cancelled while it runs or waits, and the next one goes on', async () => {
    const { orders, open, noticesOf } = await scene();
    await fill(orders, 200);
    const { changes, handler, reached, release } = stopAtRow(25);
    const { subscription } = await collect(await open(), { handler, ...SMALL_PAGES });
    const ids = [
      await subscription.backfill(),
      await subscription.backfill(),
      await subscription.backfill({ ids: [199] }),
    ];
    await reached;

    await subscription.cancelBackfill(ids[1]);
    await subscription.cancelBackfill(` ${ids[0].toUpperCase()}\n`);
    release();
    await subscription.caughtUp();
    await subscription.cancelBackfill(ids[2]);

    expect(rowIds(changes)).toEqual([...range(30), 199]);
    expect((await subscription.describe()).backfills.map(({ state }) => state)).toEqual([
      'cancelled',
      'cancelled',
      'done',
    ]);
    expect(noticesOf('backfill-ended').map(({ outcome }) => outcome)).toEqual(['cancelled', 'done']);
    await expect(subscription.cancelBackfill('abc')).rejects.toMatchObject(coded('UNKNOWN_ID', /no backfill "abc"/));
  });

  it.each([
    ['one at a time', (handler) => ({ handler })],
    ['with a timeout', (handler) => ({ handler, timeout: '1m' })],
    ['in batches', (handler) => inBatches(handler)],
    ['in whole transactions', (handler) => inBatches(handler, { wholeTransactions: true })],
  ])('gives up its failing rows once it is cancelled, and no live change: %s', async (_, optionsOf) => {
    const { orders, open, insert, noticesOf } = await scene();
    await fill(orders, 8);
    const handled = new Set();
    let isSinkUp = false;
    function handler({ id, type }) {
      if (type === 'snapshot' ? id === 2 || id === 5 : !isSinkUp) throw new Error('cannot');
      handled.add(id);
    }
    const isRetried = (id) =>
      noticesOf('retrying').some((each) => each.change.documentKey._id === id && each.attempt > 3);
    const { subscription } = await collect(await open(), { retry: { max: 20 }, ...optionsOf(handler) });
    const id = await subscription.backfill();
    await until(() => isRetried(2));
    await insert('live');

    await subscription.cancelBackfill(id);
    await until(() => isRetried('live'));
    isSinkUp = true;
    await subscription.caughtUp();

    expect(handled).toEqual(new Set([0, 1, 3, 4, 6, 7, 'live']));
    expect(new Set(noticesOf('skipped').map(({ change }) => change.documentKey._id))).toEqual(new Set([2, 5]));
    expect(subscription.status().state).toBe('live');
  });

  it.each([{}, { wholeTransactions: true }])('does not wait for batch.wait after a page, with %o', async (batch) => {
    const { orders, open } = await scene();
    await fill(orders, 45);
    const ids = [];
    const options = inBatches(({ id }) => ids.push(id), { ...batch, wait: '1h' });
    const { subscription } = await collect(await open(), { ...options, ...SMALL_PAGES });

    await untilBackfill(subscription, await subscription.backfill(), 'done');

    expect(ids).toEqual(range(45));
  });

  it('fails by itself if its query fails on a document, and live changes go on', async () => {
    const { orders, open, insert, fatal } = await scene();
    await fill(orders, 10);
    const { subscription, upTo } = await collect(await open({ autoStart: true }));
    await subscription.pause();
    const id = await subscription.backfill({ where: { $expr: { $divide: [1, { $subtract: ['$_id', 5] }] } } });
    const waiting = subscription.caughtUp().catch((error) => error);
    await subscription.describe();
    await subscription.resume();

    expect(await waiting).toMatchObject(coded('BACKFILL_FAILED', /divide/));
    expect(await backfillOf(subscription, id)).toMatchObject({ state: 'failed', error: expect.stringMatching(/zero/) });
    await insert('live');
    expect(await upTo('live')).toEqual(['live']);
    await subscription.caughtUp();
    expect(fatal).toEqual([]);
  });

  it('begins although its writer died before it could tell the owner', async () => {
    const { orders, open } = await scene();
    await fill(orders, 2);
    const store = memoryStore();
    const { subscription, ids } = await collect(await open({ store }));
    await subscription.caughtUp();
    const died = Object.assign(new Error('died'), { permanent: true });
    const put = (record, expected) =>
      record.key.startsWith('edits/') ? Promise.reject(died) : store.put(record, expected);
    await expect((await open({ store: { ...store, put } })).admin('job').backfill()).rejects.toThrow('died');

    await subscription.caughtUp();

    expect(ids()).toEqual([0, 1]);
  });

  it('fails by itself in a feed without catch-up', async () => {
    const { open, openAlone } = await scene();
    const { subscription } = await collect(openAlone(EAGER));

    const id = await (await open()).admin('job').backfill();
    await untilBackfill(subscription, id, 'failed');

    expect((await backfillOf(subscription, id)).error).toMatch(/catchUp/);
  });

  it('stays open when the subscription fails for a closed client', async () => {
    const { url, db, orders, open } = await scene();
    await fill(orders, 200);
    const client = new MongoClient(url);
    const store = memoryStore();
    const { handler, reached, release } = stopAtRow(15);
    const first = await collect(await open({ client, database: db.databaseName, store }), { handler, ...SMALL_PAGES });
    await first.subscription.backfill();
    await reached;

    await client.close();
    release();
    expect(await first.subscription.closed).toMatchObject(coded('SOURCE_FAILED', /closed/));
    const second = await collect(await open({ store }));
    await second.subscription.caughtUp();

    expect(second.ids().at(-1)).toBe(199);
  });

  it('survives a reset and a loss of the store', async () => {
    const { orders, open, records } = await scene();
    await fill(orders, 200);
    const changes = [];
    const handler = async (change) => {
      changes.push(change);
      if (change.id === 50) await subscription.reset({ to: 'now' });
      if (changes.length === 120) await records.deleteMany({});
    };
    const { subscription } = await collect(await open({ lease: { ttl: 1000, heartbeat: 200 } }), {
      handler,
      ...SMALL_PAGES,
    });

    const id = await subscription.backfill();
    await until(() => rowIds(changes).includes(199));
    await untilBackfill(subscription, id, 'done');

    expect([...new Set(rowIds(changes))]).toEqual(range(200));
    expect(changes.length).toBeLessThanOrEqual(220);
  });

  it.each([
    ['a backfill', (admin) => admin.backfill(), ({ backfills }) => backfills[0]?.state === 'running', 200],
    ['a pause', (admin) => admin.pause(), ({ pausedAt }) => pausedAt, 0],
  ])('stores %s again that the restorer of a lost store had not heard of', async (_, edit, isBack, rows) => {
    const { orders, open, records } = await scene();
    await fill(orders, 200);
    const { changes, handler, reached, release } = stopAtRow(25);
    const tailrace = await open();
    const { subscription } = await collect(tailrace, { handler, ...SMALL_PAGES });
    const admin = tailrace.admin('job');
    const unedited = await records.findOne({ _id: /root$/ });
    if (await edit(admin)) await reached;

    await records.replaceOne({ _id: unedited._id }, unedited);
    await until(async () => isBack(await admin.describe()));
    release();
    await admin.resume();
    await subscription.caughtUp();

    expect(rowIds(changes)).toEqual(range(rows));
  });

  it('keeps the last ten that have ended', async () => {
    const { orders, open } = await scene();
    await fill(orders, 12);
    const { subscription, ids } = await collect(await open());

    await Promise.all(range(12).map((id) => subscription.backfill({ ids: [id] })));
    await subscription.caughtUp();

    expect(ids().toSorted((a, b) => a - b)).toEqual(range(12));
    await until(async () => (await subscription.describe()).backfills.length === 10);
  });
});

describe('a backfill beside other features', () => {
  it('is divided among partitions and processes, and refuses a repartition until it has ended', async () => {
    const { orders, open } = await scene();
    await fill(orders, 300);
    const release = gate();
    const seen = [];
    const handler = ({ id }, { partition }) =>
      release.opened.then(() => void seen.push({ id, partition: partition.index }));
    const options = { handler, partitions: 4, ...SMALL_PAGES };
    const [one, two] = [await collect(await open(EAGER), options), await collect(await open(EAGER), options)];
    await until(() => [one, two].every(({ subscription }) => subscription.status().partitions.length === 2));

    const id = await one.subscription.backfill();
    await expect((await open()).admin('job').repartition(2)).rejects.toMatchObject(
      coded('INVALID_STATE', /in a backfill/),
    );
    release.open();
    await one.subscription.caughtUp();
    await two.subscription.repartition(2);
    await two.subscription.caughtUp();

    expect(seen.map(({ id }) => id).toSorted((a, b) => a - b)).toEqual(range(300));
    expect(new Set(seen.map(({ partition }) => partition)).size).toBe(4);
    expect(await backfillOf(two.subscription, id)).toMatchObject({ state: 'done', rows: 300 });
  });

  it('reaches only its own subscription on a shared cursor', async () => {
    const { orders, open, insert } = await scene();
    await fill(orders, 100);
    const tailrace = await open();
    const [one, two] = [await collect(tailrace, SMALL_PAGES), await collect(tailrace, { id: 'other' })];
    await until(() => one.subscription.status().partitions[0]?.cursor?.members === 2);
    await insert(-1);

    await one.subscription.backfill();
    await one.subscription.caughtUp();
    await insert('live');

    expect(await one.upTo('live')).toEqual([-1, -1, ...range(100), 'live']);
    expect(await two.upTo('live')).toEqual([-1, 'live']);
  });

  it("parks a row that fails, and parks a row behind its key's dead letter", async () => {
    const { orders, open } = await scene();
    await fill(orders, 5);
    const handled = [];
    let isBroken = true;
    const handler = ({ id, type }) => {
      if (isBroken && (id === 1 || id === 3)) throw new Error('refused');
      handled.push(`${type} ${id}`);
    };
    const { subscription } = await collect(await open(EAGER), {
      handler,
      onFailure: 'dead-letter',
      retry: { attempts: 1 },
    });
    await orders.updateOne({ _id: 1 }, { $set: { n: 1 } });

    await subscription.backfill();
    await subscription.caughtUp();
    const letters = await subscription.deadLetters.list();
    isBroken = false;
    await subscription.deadLetters.retry();
    await until(() => handled.length === 6);

    expect(letters.map(({ change }) => `${change.type} ${change.id}`)).toEqual([
      'update 1',
      'snapshot 1',
      'snapshot 3',
    ]);
    expect(handled.filter((each) => each.endsWith('1'))).toEqual(['update 1', 'snapshot 1']);
  });

  it('loses no row of a key whose changes are being parked, also when a replay follows', async () => {
    const { orders, open } = await scene();
    await enableImages(orders);
    await orders.insertMany(range(60).map((_id) => ({ _id, tenant: 'a', n: 0 })));
    const copy = new Map();
    let isBroken = true;
    const handler = ({ id, type, document }) => {
      if (isBroken && type === 'update' && id === 0) throw new Error('refused');
      copy.set(id, document);
    };
    const options = {
      handler,
      keyBy: 'tenant',
      onFailure: 'dead-letter',
      retry: { attempts: 1 },
      snapshot: { pageSize: 4 },
    };
    const store = memoryStore();
    const first = await collect(await open({ store }), options);
    const [{ position }] = (await first.subscription.describe()).partitions;
    const stop = keepWriting(() => orders.updateOne({ _id: 0 }, { $inc: { n: 1 } }));
    await first.subscription.backfill({ where: { _id: { $lt: 30 } } });
    await first.subscription.caughtUp();
    await stop();
    await first.subscription.pause();
    await first.subscription.backfill({ where: { _id: { $gte: 30 } } });
    await first.subscription.stop();

    // As after a crash, the stored position is from before the letters, and the backfill has been asked for by then.
    for await (const record of store.list('subscriptions/')) {
      const value = record.value.replace(/(?<="(position|notBefore)":")[^"]+/g, position);
      await store.put({ ...record, value }, record.revision);
    }
    const { subscription } = await collect(await open({ store }), options);
    await subscription.caughtUp();
    isBroken = false;
    await subscription.deadLetters.retry();
    await until(async () => (await subscription.describe()).partitions[0].deadLetters === 0);

    expect([...copy.values()].sort((a, b) => a._id - b._id)).toEqual(await orders.find().sort({ _id: 1 }).toArray());
  });

  it('applies each row once in transactions, though the run is abandoned again and again', async () => {
    const { db, orders, open } = await scene();
    await fill(orders, 120);
    const counts = await db.createCollection('counts');
    const options = { transactional: true, batch: { size: 7 }, ...SMALL_PAGES };
    const count = ({ id }, { transaction: { db, session } }) =>
      db.collection('counts').updateOne({ _id: id }, { $inc: { n: 1 } }, { upsert: true, session });
    await (await collect(await open(), options)).subscription.stop();
    await (await open()).admin('job').backfill();

    for (const last of [24, 61, 95]) {
      const tailrace = await open();
      const reached = gate();
      const handler = async (change, context) => {
        await count(change, context);
        if (change.id < last) return;
        reached.open();
        await new Promise((resolve) => context.signal.addEventListener('abort', resolve));
      };
      await collect(tailrace, { ...options, handler });
      await reached.opened;
      await tailrace.close({ timeout: 0 });
    }
    await (await collect(await open(), { ...options, handler: count })).subscription.caughtUp();

    expect(await counts.find().sort({ _id: 1 }).toArray()).toEqual(range(120).map((_id) => ({ _id, n: 1 })));
  });

  it("gives positions that work as a start, and stores only the stream's", async () => {
    const { orders, open, insert, storedPosition } = await scene();
    await fill(orders, 100);
    const { changes, handler, reached, release } = stopAtRow(50);
    const tailrace = await open();
    const { subscription } = await collect(tailrace, { handler, ...SMALL_PAGES });
    await subscription.backfill();
    await reached;
    await insert('later');

    const other = await collect(tailrace, { id: 'other', start: rowsOf(changes).at(-1).position });

    expect(await other.upTo('later')).toEqual(['later']);
    expect(await storedPosition()).toMatch(/^m1\./);
    release();
  });
});

describe('a request that is refused, with nothing stored', () => {
  it.each([
    [{ wher: {} }, /Did you mean "where"/],
    [{ where: { n: { $gte: undefined } } }, /where\.n\.\$gte is undefined/],
    [{ where: { n: { $gtt: 1 } } }, /Did you mean/],
    [{ where: { $expr: { $nope: 1 } } }, /MongoDB refuses the backfill's where/],
    [{ where: 'tenant' }, /a query/],
    [{ ids: 5 }, /a list/],
    [{ ids: [1, /x/] }, /ids\[1\]/],
    [{ ids: [{ $gt: 1 }] }, /ids\[0\]/],
    [{ ids: range(10_001) }, /up to 10000 ids/],
    [{ collection: 'order' }, /no collection "order". Did you mean "orders"/],
    [{ collection: 'users' }, /no collection "users"/],
    [{ collection: /^x/ }, /Check the pattern/],
    [{ database: 'elsewhere' }, /one that "job" watches/],
  ])('says $1', async (options, message) => {
    const { db, open, records } = await scene();
    await db.createCollection('users');
    const { subscription } = await collect(await open());
    const before = await records.findOne({ _id: /root$/ });

    await expect(subscription.backfill(options)).rejects.toMatchObject(coded('INVALID_OPTIONS', message));

    expect(await records.findOne({ _id: /root$/ })).toEqual(before);
  });

  it('for an unknown id, a pipeline, durable: false, a feed without catch-up and a full queue', async () => {
    const { open, openAlone } = await scene();
    const tailrace = await open({ autoStart: false });
    const backfill = async (options, model = tailrace) => (await collect(model, options)).subscription.backfill();

    await expect(tailrace.admin('none').backfill()).rejects.toMatchObject(coded('UNKNOWN_ID'));
    await expect(backfill({ id: 'a', filter: { pipeline: [{ $match: {} }] } })).rejects.toMatchObject(
      coded('INVALID_OPTIONS', /pipeline/),
    );
    await expect(backfill({ id: 'b', durable: false })).rejects.toMatchObject(coded('INVALID_STATE', /durable: false/));
    await expect(backfill({ id: 'c' }, openAlone())).rejects.toMatchObject(coded('MISSING_CAPABILITY', /catchUp/));
    await backfill({ id: 'd' });
    for (const _ of range(99)) await tailrace.admin('d').backfill();
    await expect(tailrace.admin('d').backfill()).rejects.toMatchObject(coded('INVALID_STATE', /up to 100 backfills/));
  });
});
