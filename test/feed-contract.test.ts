import { blockingModel } from '@tailrace/blocking';
import { catchUp } from '@tailrace/catch-up';
import { Codec, Head, memoryStore, Partitioner, Positions, QuietPositions } from '@tailrace/core';
import { definitionOf } from '@tailrace/core/internal';
import { durable } from '@tailrace/durable';
import { mongoFeed } from '@tailrace/mongodb';
import { reactiveModel } from '@tailrace/reactive';
import { until } from '@tailrace/test-rig';
import { memoryFeed, testChange } from '@tailrace/testing';
import { BSONRegExp, Decimal128, Long, ObjectId } from 'mongodb';
import { of, tap } from 'rxjs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { backfillOf, orderedCopy, rowIds, rowsOf, stopAtRow } from './support/backfills.ts';
import { insertInvalidText } from './support/invalid-text.ts';
import { coded, collect, EAGER, range, scene } from './support/scene.ts';

/** Each gives a feed that has the writes of a memory feed. */
const SOURCES = {
  memoryFeed: async (options) => memoryFeed(options),
  async mongoFeed({ keepImages = false } = {}) {
    const { db } = await scene();
    if (keepImages) await db.command({ collMod: 'orders', changeStreamPreAndPostImages: { enabled: true } });
    return {
      ...mongoFeed(db),
      insert: (name, document) => db.collection(name).insertOne(document),
      update: (name, _id, update) => db.collection(name).updateOne({ _id }, update),
      replace: (name, _id, document) => db.collection(name).replaceOne({ _id }, document),
      delete: (name, _id) => db.collection(name).deleteOne({ _id }),
      drop: (name) => db.collection(name).drop(),
    };
  },
};

function modelOn(feed, store = memoryStore(), model = blockingModel) {
  const made = model(durable(catchUp(feed), { store, ...EAGER }), { onFatal() {} });
  onTestFinished(() => made.close({ timeout: 0 }));
  return made;
}

async function insert(feed, ...ids) {
  for (const _id of ids) await feed.insert('orders', { _id });
}

/** A prepared request, and the means to read all that has been committed since. */
async function prepared(feed, options = {}, extra = {}) {
  const lifetime = new AbortController();
  onTestFinished(() => lifetime.abort());
  const { signal } = lifetime;
  const definition = definitionOf({ id: 'job', collection: 'orders', ...options });
  const request = await feed.prepare({ ...definition, ...extra, draining: signal, signal, notify() {} });

  async function items() {
    const head = feed.capability(Head);
    const target = await head.read(request);
    const read = [];
    await feed.run(request, async (reader) => {
      for await (const item of reader.items) if (read.push(item) && head.reached(item.position, target)) break;
    });
    return read;
  }
  return { request, items, changes: async () => (await items()).flatMap((item) => item.changes ?? []) };
}

const isRising = (values, compare) => values.every((value, at) => at === 0 || compare(values[at - 1], value) < 0);

describe.for(Object.keys(SOURCES))('%s', (name) => {
  const open = SOURCES[name];

  test('each write arrives as a plain object with the same fields as a test change', async () => {
    const feed = await open({ keepImages: true });
    const { changes } = await prepared(feed);
    await feed.insert('orders', { _id: 1, total: 1 });
    await feed.update('orders', 1, { $inc: { total: 1 } });
    await feed.replace('orders', 1, { total: 3 });
    await feed.delete('orders', 1);

    const [one, two, three] = [1, 2, 3].map((total) => ({ _id: 1, total }));
    const expected = [
      { type: 'insert', document: one },
      { type: 'update', before: one, document: two, update: { updatedFields: { total: 2 } } },
      { type: 'replace', before: two, document: three },
      { type: 'delete', before: three },
    ].map((fields) => ({
      ...testChange({ database: feed.capability(Positions).scope, collection: 'orders', ...fields }),
      time: expect.any(Date),
      position: expect.stringMatching(/^[!-~]+$/),
      version: expect.any(String),
      eventId: expect.any(String),
    }));
    const read = await changes();
    expect(read).toStrictEqual(expected);
    expect(read.map(Object.keys)).toEqual(expected.map(Object.keys));
  });

  test('positions and versions rise, and are the same on a second delivery', async () => {
    const feed = await open();
    const { request, changes } = await prepared(feed);
    await insert(feed, ...range(20));
    const read = await changes();
    const positions = feed.capability(Positions);
    const versions = read.map(({ version }) => version);
    expect(isRising([request.start, ...read.map(({ position }) => position)], positions.compare)).toBe(true);
    expect([...new Set(versions)].sort((a, b) => (a < b ? -1 : 1))).toEqual(versions);
    expect(Math.abs(positions.timeOf(read[0].position) - read[0].time)).toBeLessThan(2000);
    expect(await changes()).toEqual(read);
  });

  test('each row and each change has an event id of its own, which a second delivery repeats', async () => {
    const feed = await open();
    for (const name of ['orders', 'others']) for (const _id of range(3)) await feed.insert(name, { _id });
    const { changes } = await prepared(catchUp(feed), { collection: /^o/, start: 'snapshot' });
    for (const n of range(2)) await feed.update('orders', 0, { $set: { n } });
    const eventIds = (await changes()).map(({ eventId }) => eventId);
    expect(new Set(eventIds).size).toBe(8);
    expect((await changes()).map(({ eventId }) => eventId)).toEqual(eventIds);
  });

  test('now leaves out what is committed, a position goes on after its change, and a date reaches back', async () => {
    const feed = await open();
    await insert(feed, 0);
    const { changes } = await prepared(feed);
    await insert(feed, 1, 2);
    const idsFrom = async (start) => (await (await prepared(feed, { start })).changes()).map(({ id }) => id);
    const read = await changes();
    expect(read.map(({ id }) => id)).toEqual([1, 2]);
    expect(await idsFrom(read[0].position)).toEqual([2]);
    expect((await idsFrom(read[0].time)).slice(-2)).toEqual([1, 2]);
  });

  test('writes that do not match move a quiet position', async () => {
    const feed = await open();
    const { request, items } = await prepared(feed, { filter: { where: { status: 'open' } } });
    await insert(feed, 1);
    await feed.insert('others', { status: 'open' });
    const read = await items();
    expect(read).toEqual(read.map(() => ({ kind: 'changes', changes: [], position: expect.any(String) })));
    expect(feed.capability(Positions).compare(read.at(-1).position, request.start)).toBeGreaterThan(0);
  });

  test('an idle reader keeps getting positions, and its items end when it is drained', async () => {
    const feed = await open();
    const { request } = await prepared(feed);
    const draining = new AbortController();
    const read = [];
    await feed.run({ ...request, draining: draining.signal }, async (reader) => {
      expect(reader).toMatchObject({ start: request.start, partition: { index: 0, count: 1 }, fence: 0 });
      for await (const item of reader.items) if (read.push(item) === 3) draining.abort();
    });
    expect(read.map(({ changes }) => changes)).toEqual([[], [], []]);
    expect(feed.capability(QuietPositions).intervalMs).toBe(500);
  });

  test('a list and a pattern choose collections', async () => {
    const feed = await open();
    const readers = [await prepared(feed, { collection: ['a1', 'b'] }), await prepared(feed, { collection: /^a/g })];
    for (const collection of ['a1', 'a2', 'b']) await feed.insert(collection, { _id: 1 });
    const read = await Promise.all(readers.map(({ changes }) => changes()));
    expect(read.map((changes) => changes.map(({ collection }) => collection).join())).toEqual(['a1,b', 'a1,a2']);
  });

  test.for([
    [{ start: 'snapshot' }, 'MISSING_CAPABILITY'],
    [{ start: 'yesterday' }, 'INVALID_OPTIONS'],
    [{ start: new Date('2200-01-01') }, 'INVALID_OPTIONS'],
    [{ images: 'exact' }, 'IMAGES_MISSING'],
    [{ filter: { where: { status: undefined } } }, 'INVALID_OPTIONS'],
  ])('%j is refused', async ([options, code]) => {
    await expect(prepared(await open(), options)).rejects.toMatchObject({ code });
  });

  test('a durable subscription gets what was written while it was away', async () => {
    const [feed, store] = [await open(), memoryStore()];
    const first = await collect(modelOn(feed, store));
    await insert(feed, 1);
    await first.subscription.caughtUp();
    await first.subscription.stop();
    await insert(feed, 2, 3);
    expect(await (await collect(modelOn(feed, store))).upTo(3)).toEqual([2, 3]);
  });

  test('the reactive model reads it', async () => {
    const feed = await open();
    const ids = [];
    const handler = (change) => of(change.id).pipe(tap((id) => ids.push(id)));
    const { subscription } = await collect(modelOn(feed, memoryStore(), reactiveModel), { handler });
    await insert(feed, 1, 2);
    await subscription.caughtUp();
    expect(ids).toEqual([1, 2]);
  });

  test('a snapshot gives rows in the order of _id, and then changes with higher versions', async () => {
    const feed = await open();
    const huge = ['9007199254740993', '9007199254740994'].map((text) => Long.fromString(text));
    const ids = [-10, -1.5, 0, 2, 10, ...huge, '', 'B', 'a', 'ab', { a: 1 }, { a: 1, b: 1 }, new ObjectId(), true];
    await insert(feed, ...ids.toReversed());
    const phases = [];
    const options = { start: 'snapshot', snapshot: { pageSize: 4 }, onSnapshot: ({ phase }) => phases.push(phase) };
    const { subscription, changes, upTo } = await collect(modelOn(feed), options);
    await subscription.caughtUp();
    await insert(feed, 'live');
    expect(await upTo('live')).toEqual([...ids, 'live']);
    expect(phases).toEqual(['begin', 'end']);
    const live = changes.pop();
    expect(changes.filter(({ type, version }) => type !== 'snapshot' || version >= live.version)).toEqual([]);
  });

  test('a snapshot resumes at the row that failed', async () => {
    const [feed, store] = [await open(), memoryStore()];
    await insert(feed, ...range(8));
    const options = { start: 'snapshot', snapshot: { pageSize: 3 }, retry: { attempts: 1 } };
    const handler = ({ id }) => (id === 4 ? Promise.reject(new Error('not this one')) : undefined);
    await (
      await collect(modelOn(feed, store), { ...options, handler })
    ).subscription.closed;
    expect(await (await collect(modelOn(feed, store), options)).upTo(7)).toEqual([4, 5, 6, 7]);
  });

  test('a backfill sends the rows that its options and the filter select, in the order of _id', async () => {
    const feed = await open();
    const owner = new ObjectId();
    for (const name of ['others', 'orders']) {
      for (const _id of range(6).toReversed()) await feed.insert(name, { _id, owner: _id % 2 ? owner : null, n: 0 });
    }
    const filter = { where: { _id: { $lt: 5 } }, project: { n: 1 } };
    const { subscription, changes } = await collect(modelOn(feed), { collection: /^o/, filter });
    async function sent(options) {
      const id = await subscription.backfill(options);
      await subscription.caughtUp();
      const { state, rows } = await backfillOf(subscription, id);
      return [state, rows, changes.splice(0).map(({ collection, document }) => [collection, document])];
    }
    const rows = (collection, ...ids) => ids.map((_id) => [collection, { _id, n: 0 }]);

    expect(await sent()).toEqual(['done', 12, [...rows('orders', ...range(5)), ...rows('others', ...range(5))]]);
    expect(await sent({ collection: 'others', where: { owner } })).toEqual(['done', 6, rows('others', 1, 3)]);
    expect(await sent({ collection: /ders/, ids: [5, 4, 0] })).toEqual(['done', 3, rows('orders', 0, 4)]);
  });

  test.for([{ collection: 'others' }, { database: 'other' }, { where: { a: undefined } }, { ids: [/a/] }])(
    'a backfill with %o is refused, and nothing is stored',
    async (options) => {
      const { subscription } = await collect(modelOn(await open()));
      await expect(subscription.backfill(options)).rejects.toMatchObject(coded('INVALID_OPTIONS'));
      expect((await subscription.describe()).backfills).toEqual([]);
    },
  );

  test("a backfill's rows have versions between those of their key's changes, and event ids of their own", async () => {
    const feed = await open();
    const { subscription, changes } = await collect(modelOn(feed));
    await insert(feed, 1);
    for (const _ of range(2)) await subscription.backfill();
    await subscription.caughtUp();
    await feed.delete('orders', 1);
    await subscription.caughtUp();
    expect(changes.map(({ type }) => type)).toEqual(['insert', 'snapshot', 'snapshot', 'delete']);
    expect(isRising(changes, (a, b) => (a.version < b.version ? -1 : 1))).toBe(true);
    expect(new Set(changes.map(({ eventId }) => eventId)).size).toBe(4);
  });

  describe.for([
    { kind: 'a backfill', start: 'now', request: (subscription) => subscription.backfill() },
    { kind: 'an interleaved snapshot', start: 'snapshot', request: () => {} },
  ])('$kind', ({ start, request }) => {
    const options = { start, snapshot: { mode: 'interleaved', pageSize: 4 } };

    test('goes on among live changes, and no key steps back', async () => {
      const feed = await open({ keepImages: true });
      for (const _id of range(30)) await feed.insert('orders', { _id, n: 0 });
      const { changes, handler, reached, release } = stopAtRow(0);
      const { subscription } = await collect(modelOn(feed), { ...options, handler });
      await request(subscription);
      await reached;
      for (const n of [1, 2]) for (const id of range(30)) await feed.update('orders', id, { $set: { n } });
      await feed.delete('orders', 29);
      release();
      await subscription.caughtUp();

      const copy = orderedCopy();
      changes.forEach(copy.apply);
      expect(copy.faults).toEqual([]);
      expect(copy.sorted()).toEqual(range(29).map((_id) => ({ _id, n: 2 })));
      expect(rowIds(changes).slice(0, 29)).toEqual(range(29));
      const types = changes.map(({ type }) => type);
      expect(types.indexOf('update')).toBeLessThan(types.lastIndexOf('snapshot'));
    });

    test('resumes at the row that failed, which keeps its event id', async () => {
      const [feed, store] = [await open(), memoryStore()];
      await insert(feed, ...range(8));
      let failed;
      const handler = (change) => (change.id === 5 ? Promise.reject(new Error((failed = change.eventId))) : undefined);
      const first = await collect(modelOn(feed, store), { ...options, retry: { attempts: 1 }, handler });
      await request(first.subscription);
      await first.subscription.closed;
      await feed.insert('others', {});
      const { upTo, changes } = await collect(modelOn(feed, store), options);
      expect(await upTo(7)).toEqual([5, 6, 7]);
      expect(changes[0].eventId).toBe(failed);
    });
  });

  test('onRedefine backfills what a wider definition adds, and nothing for an equal one', async () => {
    const [feed, store] = [await open(), memoryStore()];
    const owners = range(3).map(() => new ObjectId());
    for (const name of ['orders', 'others']) {
      for (const _id of range(3)) await feed.insert(name, { _id, owner: owners[_id] });
    }
    async function rowsWith(collection, count) {
      const where = { owner: { $in: owners.slice(0, count).map((owner) => new ObjectId(owner)) } };
      const options = { collection, filter: { where }, onRedefine: 'backfill' };
      const { subscription, changes } = await collect(modelOn(feed, store), options);
      expect(await subscription.drain()).toMatchObject({ done: true });
      const { backfills } = await subscription.describe();
      return [backfills.length, ...rowsOf(changes).map(({ collection, id }) => `${collection} ${id}`)];
    }
    expect(await rowsWith('orders', 1)).toEqual([0]);
    expect(await rowsWith('orders', 1)).toEqual([0]);
    expect(await rowsWith(['orders', 'others'], 1)).toEqual([1, 'others 0']);
    expect(await rowsWith(['orders', 'others'], 2)).toEqual([2, 'orders 1', 'others 1']);
  });

  test('a drop fails, is skipped or is rebuilt, after the changes before it', async () => {
    const feed = await open();
    const model = modelOn(feed);
    const gaps = [];
    const failing = await collect(model);
    const skipping = await collect(model, { id: 'skip', onDrop: 'skip', onGap: (gap) => gaps.push(gap) });
    const rebuilding = await collect(model, { id: 'rebuild', onDrop: 'snapshot' });
    await insert(feed, 1);
    await Promise.all([failing, skipping, rebuilding].map(({ upTo }) => upTo(1)));
    await rebuilding.subscription.pause();
    await feed.drop('orders');
    await insert(feed, 2);
    await rebuilding.subscription.resume();

    expect(await failing.subscription.closed).toMatchObject({ code: 'COLLECTION_DROPPED' });
    expect(await skipping.upTo(2)).toEqual([1, 2]);
    expect(gaps).toEqual([{ reason: 'dropped', database: feed.capability(Positions).scope, collection: 'orders' }]);
    await until(() => rebuilding.changes.some(({ type, id }) => type === 'snapshot' && id === 2));
  });

  test.for(['_id', 'customer.id'])('partitions by %s share the keys, in a snapshot and after it', async (keyBy) => {
    const feed = await open({ keepImages: true });
    for (const _id of range(40)) await feed.insert('orders', { _id, customer: { id: _id % 20 } });
    const read = [];
    for (const index of range(3)) {
      const options = { start: 'snapshot', filter: { project: { customer: 0 } } };
      read.push(await prepared(catchUp(feed), options, { partition: { index, count: 3 }, keyBy }));
    }
    for (const id of range(40)) await feed.delete('orders', id);
    for (const _id of range(40)) await feed.insert('orders', { _id, customer: { id: _id % 20 } });

    const shares = await Promise.all(read.map(({ changes }) => changes()));
    const keysOf = (changes) => new Set(changes.map(({ id }) => (keyBy !== '_id' ? id % 20 : id)));
    expect(shares.flat()).toHaveLength(120);
    expect(shares.flatMap((changes) => [...keysOf(changes)])).toHaveLength(keyBy !== '_id' ? 20 : 40);
    expect(shares.filter((changes) => changes.length === 0)).toEqual([]);
  });

  test('the codec gives back each change as it was delivered, whatever was done to it since', async () => {
    const feed = await open({ keepImages: true });
    const codec = feed.capability(Codec);
    const _id = new ObjectId();
    const values = { at: new Date(5), odd: [NaN, -0, null, ['date', '1']], price: Decimal128.fromString('1.10') };
    await feed.insert('orders', { _id: 0, ...values });
    const { changes } = await prepared(catchUp(feed), { start: 'snapshot' });
    await feed.insert('orders', { _id, ...values });
    await feed.update('orders', _id, { $set: { text: 'x'.repeat(5000) } });
    await feed.delete('orders', _id);

    const read = await changes();
    const texts = read.map((change) => codec.encode(change));
    expect(texts.map((text) => codec.decode(text))).toStrictEqual(read);
    const sizeOf = (type) => codec.size(read.find((change) => change.type === type));
    expect([sizeOf('snapshot') > 0, sizeOf('insert') < 1000, sizeOf('update') > 10_000]).toEqual([true, true, true]);
    expect([codec.size({ ...read[0] }), codec.size(undefined)]).toEqual([0, 0]);
    expect(() => codec.encode({ ...read[0] })).toThrow(/not a copy/);
    for (const change of [...read, ...texts.map((text) => codec.decode(text))]) {
      const text = codec.encode(change);
      change.document?.odd.push(1);
      change.document = { other: true };
      expect(codec.encode(change)).toBe(text);

      const size = codec.size(change);
      change.time.setTime(0);
      change.documentKey._id = 'other';
      for (const field of Object.keys(change)) delete change[field];
      expect([codec.encode(change), codec.size(change)]).toEqual([text, size]);
      for (const field of Object.keys(codec.decode(text))) {
        Object.defineProperty(change, field, { get: () => expect.unreachable(`The codec has read ${field}`) });
      }
      expect([codec.encode(change), codec.size(change)]).toEqual([text, size]);
    }
    for (const text of ['', '{}', 'null', texts[0].slice(0, -20)]) {
      expect(() => codec.decode(text, { lossy: true })).toThrow(expect.objectContaining({ code: 'CORRUPT_RECORD' }));
    }
  });

  test.for(['_id', '_id.a', 'customer.id'])(
    'the partitioner agrees with the stream and the scan on %s',
    async (keyBy) => {
      const feed = await open({ keepImages: true });
      const keys = [
        ...range(8),
        1.5,
        'a',
        new ObjectId(),
        new Date(7),
        { b: 1, a: 2 },
        null,
        Long.fromString('9007199254740993'),
      ];
      const customers = [...keys.map((id) => ({ id })), {}, 5, [{ id: 1 }, 2, { id: [3] }, {}]];
      const documents = customers.map((customer, at) => ({ _id: { at, a: keys[at] ?? null }, customer }));
      for (const document of documents) await feed.insert('orders', document);
      const read = [];
      for (const index of range(3)) {
        read.push(await prepared(catchUp(feed), { start: 'snapshot' }, { partition: { index, count: 3 }, keyBy }));
      }
      for (const document of documents) {
        await feed.delete('orders', document._id);
        await feed.insert('orders', document);
      }

      const codec = feed.capability(Codec);
      const shares = await Promise.all(read.map(({ changes }) => changes()));
      const kept = shares.flat().map((change) => codec.decode(codec.encode(change)));
      expect(kept).toHaveLength(documents.length * 3);
      expect(await feed.capability(Partitioner).partitionsOf(read[0].request, kept, 3)).toEqual(
        shares.flatMap((changes, index) => changes.map(() => index)),
      );
    },
  );

  test('keyBy is refused where a delete would lack it', async () => {
    await expect(prepared(await open(), {}, { keyBy: 'customer' })).rejects.toMatchObject({ code: 'INVALID_OPTIONS' });
  });

  test('after a repartition, just what the old partitions had not handled comes', async () => {
    const feed = await open();
    const old = await Promise.all(range(2).map((index) => prepared(feed, {}, { partition: { index, count: 2 } })));
    await insert(feed, ...range(60));
    const [slow, fast] = await Promise.all(old.map(({ changes }) => changes()));
    const [start, ahead] = [slow[0].position, fast.at(-2).position];

    const read = [];
    for (const index of range(3)) {
      const { changes } = await prepared(
        feed,
        { start },
        { partition: { index, count: 3 }, handled: [[start, ahead]] },
      );
      read.push(...(await changes()));
    }
    const idsOf = (changes) => changes.map(({ id }) => id).sort((a, b) => a - b);
    expect(idsOf(read)).toEqual(idsOf([...slow.slice(1), fast.at(-1)]));
  });
});

test('a change that cannot be decoded, or is over 16 MB, is kept exactly and has its partition', async () => {
  const at = await scene();
  await at.db.command({ collMod: 'orders', changeStreamPreAndPostImages: { enabled: true } });
  const feed = catchUp(mongoFeed(at.db));
  const codec = feed.capability(Codec);
  const readers = (options) =>
    Promise.all(range(2).map((index) => prepared(feed, options, { partition: { index, count: 2 } })));
  const streams = await readers({ filter: { project: { secret: 0 } } });
  await insertInvalidText(at);
  await at.orders.updateOne({ _id: 'bad' }, { $rename: { text: 'moved' }, $set: { secret: 'hidden' } });
  await at.orders.insertOne({ _id: 'pattern', text: new BSONRegExp('a++') });
  await at.orders.insertOne({ _id: 'large', text: 'x'.repeat(9_000_000) });
  await at.orders.updateOne({ _id: 'large' }, { $set: { more: 1 } });
  const scans = await readers({ start: 'snapshot', filter: { project: { secret: 0 } } });

  const shares = await Promise.all([...streams, ...scans].map(({ items }) => items()));
  const changes = shares.map((items) => items.flatMap((item) => item.changes ?? item.lossy ?? []));
  const kept = changes.flat().map((change) => codec.decode(codec.encode(change), { lossy: true }));
  expect(kept).toEqual(changes.flat());
  expect(Math.max(...kept.map((change) => codec.size(change)))).toBeGreaterThan(2 ** 24);
  expect(await feed.capability(Partitioner).partitionsOf(streams[0].request, kept, 2)).toEqual(
    changes.flatMap((share, index) => share.map(() => index % 2)),
  );

  const lossy = kept.filter(({ id }) => id !== 'large');
  expect(lossy.map(({ id, type }) => `${id} ${type}`).sort()).toEqual([
    'bad insert',
    'bad snapshot',
    'bad update',
    'pattern insert',
    'pattern snapshot',
  ]);
  const { update } = codec.bson(lossy.find(({ type }) => type === 'update'));
  expect([update.includes(Buffer.alloc(4, 0xff)), update.includes('hidden')]).toEqual([true, false]);
  for (const change of lossy.filter(({ id, type }) => id === 'pattern' || type !== 'insert')) {
    const stored = await at.orders.findOne({ _id: change.id }, { raw: true, projection: { secret: 0 } });
    expect(codec.bson(change).document).toEqual(stored);
  }
  for (const change of lossy) {
    expect(change.document.text ?? change.document.moved).toEqual(
      change.id === 'bad' ? '\ufffd'.repeat(4) : new BSONRegExp('a++'),
    );
    expect(() => codec.decode(codec.encode(change))).toThrow(expect.objectContaining({ code: 'UNDECODABLE_CHANGE' }));
  }
});

const FILTERS = [
  {},
  { operations: ['update', 'delete'] },
  { operations: ['insert'], where: { total: { $gt: 1 } } },
  { where: { status: 'open' } },
  { where: { status: 'open' }, operations: ['leave'] },
  { where: { status: 'open' }, operations: ['update', 'replace'] },
  { where: { status: 'open' }, changed: ['address.city'] },
  { where: { $or: [{ 'items.sku': /^b/ }, { 'tags.0': 'x' }] }, project: { total: 1 } },
  { changed: ['items.sku', 'tags.0'] },
  { changed: ['address'], project: { 'address.city': 1, 'items.qty': 1, _id: 0 } },
  { project: { address: { zip: 0 }, 'items.sku': 0 } },
];

const UPDATES = [
  { $set: { status: 'open' } },
  { $inc: { total: 2, visits: 1 } },
  { $set: { 'address.zip': '1', 'address.city': 'Oslo' } },
  { $set: { 'address.zip': '2', total: 3 } },
  { $set: { 'items.0.qty': 5 } },
  { $set: { 'items.1.sku': 'b2' } },
  { $set: { 'tags.3': 'far' } },
  { $unset: { 'tags.0': '', nothing: '', 'total.net': '' } },
  { $unset: { 'address.city': '' }, $set: { at: new Date(5), note: undefined } },
  { $set: { address: 'unknown', items: [] } },
  { $set: { status: 'paid' } },
];

test.for(['exact', 'latest', 'none'])('with %s images, both give the same changes for each filter', async (images) => {
  const filters = FILTERS.filter(({ where }) => images !== 'none' || !where);

  async function transcript(name) {
    const feed = await SOURCES[name]({ keepImages: images === 'exact' });
    const readers = await Promise.all(filters.map((filter) => prepared(feed, { filter, images })));
    for (const _id of range(4)) {
      const status = _id === 0 ? 'new' : 'open';
      await feed.insert('orders', { _id, status, total: _id, tags: ['x', 'y'], items: [{ sku: 'a', qty: 1 }] });
      for (const update of UPDATES.slice(0, _id === 1 ? -2 : undefined)) await feed.update('orders', _id, update);
    }
    for (const status of ['open', 'open', 'paid', 'sent']) await feed.replace('orders', 2, { status });
    await feed.replace('orders', 2, { _id: 2, status: 'sent' });
    await feed.delete('orders', 3);
    await feed.insert('orders', { _id: 4, status: 'open' });
    await feed.delete('orders', 4);

    const scans = filters.map((filter) => prepared(catchUp(feed), { filter, images, start: 'snapshot' }));
    const read = await Promise.all([...readers, ...(await Promise.all(scans))].map(({ changes }) => changes()));
    return read.map((changes) =>
      changes.map(({ time: _t, position: _p, version: _v, eventId: _e, database, ...content }) => ({
        ...content,
        isAtHome: database === feed.capability(Positions).scope,
      })),
    );
  }

  const [memory, real] = await Promise.all([transcript('memoryFeed'), transcript('mongoFeed')]);
  expect(real.filter((changes) => changes.length === 0).length).toBeLessThan(2);
  expect(memory).toStrictEqual(real);
});
