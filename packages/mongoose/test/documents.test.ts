import { blockingModel } from '@tailrace/blocking';
import { Codec } from '@tailrace/core';
import { fromModel } from '@tailrace/mongoose';
import { mergeQueries, mongoStore } from '@tailrace/starter';
import { until } from '@tailrace/test-rig';
import { memoryFeed } from '@tailrace/testing';
import { ObjectId } from 'mongodb';
import { describe, expect, test } from 'vitest';
import { coded } from '../../../test/support/scene.ts';
import { follow, mongooseOf, nextOf, SETUPS, shop } from './support/shop.ts';

const UUID = '0e3b1c2a-5f6d-4a7b-8c9d-0123456789ab';
const FIELDS = {
  customer: 'ObjectId',
  price: 'Decimal128',
  token: 'UUID',
  status: { type: String, default: 'open' },
  lines: [{ product: 'ObjectId' }],
  rates: { type: Map, of: Number },
  extra: 'Mixed',
};
const valuesIn = ({ Types }) => ({
  customer: new Types.ObjectId(),
  price: '1.10',
  token: UUID,
  lines: [{ product: new Types.ObjectId() }],
  extra: { of: new Types.ObjectId(), count: 0 },
});

describe.for(SETUPS)('with $release through $via', (setup) => {
  test("every value of a lean change works in Mongoose's calls, and the codec still knows the change", async () => {
    const { mongoose, model, tailrace, keepImages } = await shop(setup);
    await keepImages();
    const Order = model('Order', FIELDS);
    const existing = await Order.create(valuesIn(mongoose));
    const rows = [];
    const skipRow = (row) => rows.push(row.id) < 0;
    const { taken } = await follow(fromModel(Order), tailrace, { start: 'snapshot', skipRow });
    const [row] = await taken();
    const before = await Order.findById(existing.id).lean();
    expect(row.document).toStrictEqual(before);
    expect(await Order.findById(rows[0]).lean()).toStrictEqual(before);

    await Order.updateOne({}, { customer: new mongoose.Types.ObjectId(), price: '2.50' });
    const [change] = await taken();
    const stored = await Order.findById(change.id).lean();
    expect([change.document, change.before]).toStrictEqual([stored, before]);
    for (const where of [change.documentKey, change.update.updatedFields, change.document]) {
      expect(await Order.collection.findOne(where)).toStrictEqual(stored);
    }
    expect(tailrace.capability(Codec).size(change)).toBeGreaterThan(0);
  });

  test('a hydrated document can be saved, also in a batch', async () => {
    const { mongoose, model, tailrace, keepImages } = await shop(setup);
    await keepImages();
    const Order = model('Order', FIELDS, {
      methods: {
        label() {
          return `${this.status} at ${this.price}`;
        },
      },
    });
    const labels = [];
    const job = await fromModel(Order, { hydrate: true }).subscribe(tailrace, {
      id: 'job',
      async batchHandler(changes) {
        for (const { type, document, before } of changes) {
          labels.push([before?.label(), document?.label()]);
          if (type !== 'insert') continue;
          document.status = 'seen';
          document.lines.push({ product: document.extra.of });
          await document.save();
        }
      },
    });
    await Order.create(valuesIn(mongoose));
    await until(() => labels.length === 2);
    const { lines, extra } = await Order.findOneAndDelete().lean();
    expect(lines[1].product).toEqual(extra.of);
    await job.caughtUp();
    expect(labels).toEqual([
      [undefined, 'open at 1.10'],
      ['open at 1.10', 'seen at 1.10'],
      ['seen at 1.10', undefined],
    ]);
  });

  test.for([false, true])('retries and dead letters get a usable document, with hydrate: %s', async (hydrate) => {
    const { mongoose, model, tailrace } = await shop(setup);
    const Order = model('Order', FIELDS);
    const calls = [];
    const job = await fromModel(Order, { hydrate }).subscribe(tailrace, {
      id: 'job',
      retry: { attempts: 2, min: 1 },
      onFailure: 'dead-letter',
      async handler({ id, document }, { deadLetter }) {
        const isFound = await Order.exists({ _id: id, price: document.price, extra: document.extra });
        calls.push({ isFound: Boolean(isFound), isHydrated: document instanceof Order });
        if (hydrate) document.extra.count++;
        if (!deadLetter) throw new Error('down');
      },
    });
    await Order.create(valuesIn(mongoose));
    const letter = await until(async () => (await job.deadLetters.list())[0]);
    const stored = await Order.findOne().lean();
    expect(letter.change.document).toStrictEqual(stored);
    expect((await job.deadLetters.get(letter.id)).change.id).toStrictEqual(stored._id);
    await job.deadLetters.retry();
    await until(() => calls.length === 3);
    expect(calls).toEqual(Array(3).fill({ isFound: true, isHydrated: hydrate }));
  });

  test.for([false, true])('live rows and events work in the calls of Mongoose, with hydrate: %s', async (hydrate) => {
    const { mongoose, model, tailrace } = await shop(setup);
    const Order = model('Order', FIELDS);
    const { id } = await Order.create(valuesIn(mongoose));
    const query = await fromModel(Order, { hydrate }).liveQuery(tailrace);
    const events = query[Symbol.asyncIterator]();
    const results = query.results();
    const [row] = query.current();
    expect(row instanceof Order).toBe(hydrate);
    expect(Object.isFrozen(row) && Object.isFrozen(row.lines[0])).toBe(!hydrate);
    expect(query.current()[0]).toBe(row);
    expect((await results.next()).value[0]).toBe(row);
    expect((await nextOf(events, 'added')).document).toBe(row);
    expect(await Order.exists({ _id: row._id, price: row.price, extra: row.extra })).toBeTruthy();

    await Order.updateOne({}, { price: '3.00', rates: { eur: 2 } });
    const changed = await nextOf(events, 'changed');
    expect(await Order.exists({ _id: changed.id, price: changed.fields.price })).toBeTruthy();
    expect(Object.keys(changed.fields).sort()).toEqual(['price', 'rates']);
    expect(hydrate ? changed.fields.rates.get('eur') : changed.fields.rates.eur).toBe(2);
    expect(
      mergeQueries(query)
        .current()
        .map(({ _id }) => String(_id)),
    ).toEqual([id]);

    await Order.deleteOne();
    expect((await nextOf(events, 'removed')).id).toStrictEqual(new mongoose.Types.ObjectId(id));
    const waiting = events.next();
    await events.return();
    expect(await waiting).toMatchObject({ done: true });
  });
});

describe.for(['mongoose', 'mongoose-8'])('a transaction with %s', (release) => {
  /** The first attempt is rolled back after its document has been saved. */
  async function settleOnce({ mongoose, model }, tailrace) {
    const Order = model('Order', FIELDS);
    const attempts = [];
    const job = await fromModel(Order, { hydrate: true }).subscribe(tailrace, {
      id: 'job',
      filter: { operations: ['insert'] },
      transactional: true,
      retry: { min: 1 },
      async handler({ document }, { transaction: { session }, attempt }) {
        attempts.push(document.status);
        document.status = 'settled';
        await document.save({ session });
        if (attempt === 1) throw new Error('rolled back');
      },
    });
    await Order.create(valuesIn(mongoose));
    await job.caughtUp();
    return { attempts, status: (await Order.findOne()).status };
  }
  const SETTLED = { attempts: ['open', 'open'], status: 'settled' };

  test('saves a new document on each attempt', async () => {
    const stage = await shop({ release });
    expect(await settleOnce(stage, stage.tailrace)).toEqual(SETTLED);
    expect(stage.noticesOf('setup-warning')).toEqual([]);
  });

  test("works through a url if the store is on Mongoose's client", async () => {
    const stage = await shop({ release });
    const tailrace = await stage.open({ store: mongoStore(stage.mongoose.connection.db) });
    expect(await settleOnce(stage, tailrace)).toEqual(SETTLED);
    expect(stage.noticesOf('setup-warning')).toEqual([]);
  });

  test('on another client commits through its own db, and one warning says that Mongoose cannot join it', async () => {
    const { model, tailrace, db, noticesOf } = await shop({ release, via: 'url' });
    const Order = model('Order', FIELDS);
    const handler = ({ id }, { transaction }) =>
      transaction.db.collection('seen').insertOne({ _id: String(id) }, { session: transaction.session });
    await db.createCollection('seen');
    const { job } = await follow(fromModel(Order), tailrace, { transactional: true, handler });
    await Order.create([{}, {}]);
    await job.caughtUp();
    expect(await db.collection('seen').countDocuments()).toBe(2);
    expect(noticesOf('setup-warning')).toMatchObject([
      { id: 'job', message: expect.stringMatching(/refuse their session.*connection/) },
    ]);
  });
});

test.for([false, true])('a live query passes its other options on, with hydrate: %s', async (hydrate) => {
  const { model, orders, tailrace } = await shop({ release: 'mongoose-8', via: 'url' });
  const Order = model('Order', { note: String, customer: 'ObjectId', pin: { type: String, select: false } });
  await orders.createIndex({ note: 'text' });
  const customer = String(new ObjectId());
  await Order.create(['saw saw saw', 'saw saw axe', 'saw axe axe'].map((note) => ({ note, customer, pin: '1' })));
  const score = { $meta: 'textScore' };
  const where = { customer, $text: { $search: 'saw' } };
  const options = { where, project: { score }, sort: { score }, skip: 1, limit: 1, total: true };
  const page = await fromModel(Order, { hydrate }).liveQuery(tailrace, options);
  const found = await Order.find(where, { score }).sort({ score }).skip(1).limit(1).lean();
  expect(page.current().map((row) => (hydrate ? row.toObject() : row))).toEqual(found);
  const events = page[Symbol.asyncIterator]();
  expect([(await nextOf(events, 'total')).total, page.total()]).toEqual([3, 3]);
  await Order.create({ note: 'saw axe axe axe', customer });
  expect([(await nextOf(events, 'total')).total, page.total()]).toEqual([4, 4]);
});

test('with one BSON library, a lean handler and a live query are not wrapped', async () => {
  const { model, tailrace } = await shop({ release: 'mongoose-8' });
  const orders = fromModel(model('Order', FIELDS));
  const given = [];
  const spy = (call) => async (options) => given[given.push({ options, result: await call(options) }) - 1].result;
  const host = { ...tailrace, subscribe: spy(tailrace.subscribe), liveQuery: spy(tailrace.liveQuery) };
  const handler = () => {};
  await orders.subscribe(host, { id: 'job', handler });
  expect(given[0].options).toEqual({ id: 'job', collection: 'orders', filter: {}, handler });
  expect(await orders.liveQuery(host)).toBe(given[1].result);
});

test('a model that is never connected works on a feed in memory', async () => {
  const mongoose = mongooseOf('mongoose-8');
  const Order = mongoose.model('Order', new mongoose.Schema(FIELDS, { autoCreate: false, autoIndex: false }));
  const feed = memoryFeed();
  await using host = blockingModel(feed);
  const customer = new ObjectId();
  const { taken } = await follow(fromModel(Order, { hydrate: true }), host, {
    durable: false,
    filter: { where: { customer: String(customer) } },
  });
  feed.insert('orders', { _id: new ObjectId(), customer: new ObjectId() });
  feed.insert('orders', { _id: new ObjectId(), customer });
  const documents = (await taken()).map(({ document }) => document);
  expect(documents).toEqual([expect.any(Order)]);
  expect(documents[0].customer).toStrictEqual(new mongoose.Types.ObjectId(String(customer)));
});

test('mistakes are refused with the next step', async () => {
  const { mongoose, model, tailrace } = await shop();
  const Order = model('Order', FIELDS);
  const orders = fromModel(Order);
  const job = { id: 'job', handler() {} };
  const spread = (source) => ({ ...source, ...job });
  for (const [call, message] of [
    [() => fromModel(Order.schema), /takes a Mongoose model/],
    [() => fromModel('Order'), /takes a Mongoose model/],
    [() => fromModel(mongoose.connection), /takes a Mongoose model/],
    [() => fromModel(Order, { hydrated: true }), /Did you mean "hydrate"/],
    [() => fromModel(Order, { hydrate: 'yes' }), /hydrate must be one of/],
    [() => tailrace.subscribe(spread(orders)), /cannot be spread.*subscribe\(tailrace, options\)/],
    [() => orders.subscribe(job), /takes what createTailrace\(\) resolves to/],
    [() => orders.liveQuery(Promise.resolve(tailrace)), /takes what createTailrace\(\) resolves to/],
    [() => orders.subscribe(tailrace), /an object of options/],
    [() => orders.subscribe(tailrace, { ...job, collection: 'other' }), /takes no collection/],
    [() => orders.liveQuery(tailrace, { database: 'other' }), /takes no database/],
    [() => orders.subscribe(tailrace, { ...job, schema: {} }), /takes no schema/],
    [() => orders.subscribe(tailrace, { ...job, where: {} }), /no option "where"/],
    [() => orders.subscribe(tailrace, { ...job, filter: { status: 'open' } }), /no option "status"/],
    [() => orders.subscribe(tailrace, { ...job, filter: { where: { customer: undefined } } }), /is undefined/],
    [() => orders.subscribe(tailrace, { ...job, filter: { where: { price: 'x' } } }), /filter.where does not fit/],
    [() => fromModel(Order, { hydrate: true }).subscribe(tailrace, { id: 'job', *handler() {} }), /generator/],
    [() => fromModel(Order, { hydrate: true }).subscribe(tailrace, { id: 'job' }), /exactly one of handler/],
  ]) {
    await expect(Promise.resolve().then(call)).rejects.toMatchObject(coded('INVALID_OPTIONS', message));
  }
  expect(JSON.stringify({ orders })).toBe('{"orders":{}}');
});

test('hydration refuses a pipeline that could remove fields, and gives a removed field its default in a live row', async () => {
  const { model, orders, tailrace } = await shop();
  const source = fromModel(model('Order', { note: { type: String, default: 'none' }, tag: String }), { hydrate: true });
  const withStage = (stage) => follow(source, tailrace, { filter: { pipeline: [stage] } });
  await expect(withStage({ $unset: 'fullDocument.note' })).rejects.toMatchObject(coded('INVALID_OPTIONS', /save/));
  await withStage({ $match: { operationType: 'insert' } });

  await orders.insertOne({ note: 'mine', tag: 'a' });
  const events = (await source.liveQuery(tailrace))[Symbol.asyncIterator]();
  await orders.updateOne({}, { $unset: { note: 1, tag: 1 } });
  expect(await nextOf(events, 'changed')).toMatchObject({ fields: { note: 'none' }, cleared: ['tag'] });
});

test('a filter on a path that a strict schema does not store gives a warning', async () => {
  const { model, tailrace, noticesOf } = await shop();
  const fields = { customer: String, address: { city: String }, extra: Object, items: [{ sku: String }] };
  const [strict, loose] = [model('Order', fields), model('Loose', fields, { strict: false })];
  const known = { _id: { $exists: true }, 'address.city': 'Oslo', 'extra.a.b': 1, 'items.0.sku': 'a' };
  const cases = [
    [strict, { id: 'a' }],
    [strict, { $or: [{ customer: 'a' }, { custmer: 'a' }] }],
    [strict, { ...known, $expr: { $eq: ['$customer', 'a'] } }],
    [loose, { other: 1 }],
  ];
  for (const [at, [Model, where]] of cases.entries())
    await follow(fromModel(Model), tailrace, { id: `${at}`, filter: { where } });
  expect(noticesOf('setup-warning').map(({ message }) => /tests "(.*?)"/.exec(message)[1])).toEqual(['id', 'custmer']);
});

test('a model or a where that is given to the plain subscribe is refused with its right place', async () => {
  const { model, tailrace } = await shop();
  const subscribe = (options) => tailrace.subscribe({ id: 'job', collection: 'orders', handler() {}, ...options });
  await expect(subscribe({ collection: model('Order', {}) })).rejects.toMatchObject(
    coded('INVALID_OPTIONS', /fromModel/),
  );
  await expect(subscribe({ where: {} })).rejects.toMatchObject(coded('INVALID_OPTIONS', /filter: { where }/));
});
