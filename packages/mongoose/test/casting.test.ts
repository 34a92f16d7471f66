import { fromModel } from '@tailrace/mongoose';
import { BSON } from 'mongodb';
import { BSON as OlderBSON } from 'mongodb-oldest';
import { describe, expect, test, vi } from 'vitest';
import { coded, scene } from '../../../test/support/scene.ts';
import { follow, mongooseOf, RELEASES, SETUPS, shop } from './support/shop.ts';

const HEX = '65a000000000000000000001';
const UUID = '0e3b1c2a-5f6d-4a7b-8c9d-0123456789ab';

function orderOn(mongoose, options) {
  const { Schema } = mongoose;
  const line = new Schema({ sku: { type: String, uppercase: true }, qty: Number }, { _id: false, ...options });
  const fields = {
    customer: { type: Schema.Types.ObjectId, ref: 'Customer' },
    email: { type: String, lowercase: true, trim: true },
    total: Number,
    isPaid: Boolean,
    placedAt: Date,
    price: Schema.Types.Decimal128,
    token: Schema.Types.UUID,
    serial: Schema.Types.BigInt,
    photo: Buffer,
    tags: [{ type: String, lowercase: true }],
    lines: [line],
    gift: line,
    address: { city: String, zip: Number },
    rates: { type: Map, of: Number },
    extra: Schema.Types.Mixed,
    n: { type: Number, alias: 'number' },
  };
  return mongoose.model('Order', new Schema(fields, options));
}

/** Records the filter that `find` gives the driver, as bytes. */
async function recorder(release, settings, schemaOptions) {
  const { url } = await scene();
  const mongoose = mongooseOf(release, settings);
  await mongoose.connect(url);
  const Order = orderOn(mongoose, schemaOptions);
  const bytesOf = (filter) => Buffer.from(mongoose.mongo.BSON.serialize(filter)).toString('hex');
  const find = vi.spyOn(Order.collection, 'find');
  return { mongoose, Order, bytesOf, sentBy: (where) => Order.find(where).then(() => bytesOf(find.mock.lastCall[0])) };
}

describe.for(RELEASES)('with %s', (release) => {
  test('a query is cast to the very bytes that find sends, and the original is left alone', async () => {
    const { mongoose, Order, bytesOf, sentBy } = await recorder(release);
    const customer = new (mongoose.model('Customer', new mongoose.Schema({})))({ _id: HEX });
    const order = new Order({ tags: ['a', 'b'], gift: { sku: 'x' }, token: UUID });
    const queries = [
      () => ({}),
      () => ({ _id: HEX, customer: HEX }),
      () => ({ customer }),
      () => ({ customer: { _id: HEX, name: 'populated and lean' } }),
      () => ({ customer: { $in: [HEX, customer, new mongoose.Types.ObjectId(HEX)] } }),
      () => ({ customer: [HEX] }),
      () => ({ email: ' Ann@Example.COM ' }),
      () => ({ email: /^ann/i }),
      () => ({ email: { $not: { $in: ['A'] } }, total: null }),
      () => ({ total: { $gte: '10', $lt: '20.5' }, isPaid: 'yes' }),
      () => ({ placedAt: { $gt: '2024-01-02', $lt: 1_800_000_000_000 } }),
      () => ({ price: '19.90' }),
      () => ({ price: { $gt: 5 } }),
      () => ({ token: UUID }),
      () => ({ token: { $in: [UUID, order.token] } }),
      () => ({ serial: '9007199254740993' }),
      () => ({ photo: 'bytes' }),
      () => ({ tags: 'RED' }),
      () => ({ tags: order.tags }),
      () => ({ tags: { $all: ['A', 'B'], $size: '2' } }),
      () => ({ lines: { $elemMatch: { sku: 'saw', qty: { $gt: '1' } } } }),
      () => ({ lines: { $all: [{ $elemMatch: { qty: '1' } }] } }),
      () => ({ lines: { sku: 'saw', qty: '1' } }),
      () => ({ 'lines.qty': '2', 'lines.0.sku': 'saw' }),
      () => ({ gift: { sku: 'saw' } }),
      () => ({ gift: order.gift }),
      () => ({ 'gift.qty': { $exists: 'true' } }),
      () => ({ 'address.zip': '123', address: { city: 'Oslo' } }),
      () => ({ 'rates.eur': '1.5' }),
      () => ({ 'extra.any': '1', extra: { deep: [{ a: '1' }] } }),
      () => ({ $or: [{ total: '1' }, { $and: [{ customer: HEX }, { $nor: [{ isPaid: 0 }] }] }] }),
      () => ({ $expr: { $gt: ['$total', '5'] } }),
      () => ({ notInTheSchema: '1', number: '2' }),
    ];
    for (const make of queries) {
      const where = make();
      expect([String(make), bytesOf(fromModel(Order).where(where))]).toEqual([String(make), await sentBy(make())]);
      expect(where).toEqual(make());
    }
  });

  test("a value of another BSON library is cast as one of Mongoose's own", async () => {
    const { mongoose, Order, bytesOf, sentBy } = await recorder(release);
    const whereIn = (bson) => ({
      customer: new bson.ObjectId(HEX),
      price: { $in: [bson.Decimal128.fromString('1.10')] },
      token: new bson.UUID(UUID),
      serial: bson.Long.fromString('9007199254740993'),
      extra: { at: new bson.Timestamp({ t: 1, i: 2 }) },
    });
    const expected = await sentBy(whereIn(mongoose.mongo.BSON));
    for (const bson of [BSON, OlderBSON]) expect(bytesOf(fromModel(Order).where(whereIn(bson)))).toBe(expected);
  });

  test.for([
    ['Mongoose', { translateAliases: true }, {}],
    ['the schema', {}, { translateAliases: true }],
  ])('aliases are translated if %s says so', async ([, settings, schemaOptions]) => {
    const { Order, bytesOf, sentBy } = await recorder(release, settings, schemaOptions);
    const orders = fromModel(Order);
    const where = () => ({ $or: [{ number: 1 }], number: { $gt: 0 } });
    expect(bytesOf(orders.where(where()))).toBe(await sentBy(where()));
    expect(orders.filter({ where: { number: '1' }, project: { number: 1 } })).toEqual({
      where: { n: 1 },
      project: { n: 1 },
    });
    expect(() => orders.where({ number: 1, n: 2 })).toThrow(expect.objectContaining(coded('INVALID_OPTIONS', /alias/)));
  });

  test('sanitizeFilter disarms an operator, unless it is trusted', async () => {
    const { mongoose, Order, bytesOf, sentBy } = await recorder(release, { sanitizeFilter: true });
    const orders = fromModel(Order);
    const where = () => ({ extra: { $ne: null }, total: mongoose.trusted({ $gt: '1' }) });
    expect(bytesOf(orders.where(where()))).toBe(await sentBy(where()));
    expect(orders.where(where())).toStrictEqual({ extra: { $eq: { $ne: null } }, total: { $gt: 1 } });
    expect(() => orders.where({ email: { $ne: null } })).toThrow(expect.objectContaining(coded('INVALID_OPTIONS')));
  });

  test.for([
    [{ totl: 1 }, 'totl'],
    [{ $or: [{ totl: 1 }] }, 'totl'],
    [{ $or: [{ total: 1, totl: 1 }, { total: 2 }] }, 'totl'],
    [{ $and: [{ $nor: [{ totl: 1 }, { total: 2 }] }] }, 'totl'],
    [{ 'address.street': 'x' }, 'address.street'],
    [{ lines: { $elemMatch: { qty: 1, size: 2 } } }, 'lines.size'],
  ])('the condition that strictQuery would drop from %j is refused', ([where, path]) => {
    const orders = fromModel(orderOn(mongooseOf(release), { strictQuery: true }));
    expect(() => orders.where(where)).toThrow(
      expect.objectContaining(coded('INVALID_OPTIONS', new RegExp(`drop "${path as string}"`))),
    );
  });

  test('a query that cannot be cast is refused with a code', () => {
    const orders = fromModel(orderOn(mongooseOf(release), { strictQuery: 'throw' }));
    const cyclic = { $or: [] };
    cyclic.$or.push(cyclic);
    for (const [where, message] of [
      [{ customer: 'ann' }, /where does not fit the schema of the model "Order": Cast to ObjectId.*"customer"/],
      [{ total: { $in: ['many'] } }, /Cast to Number/],
      [{ email: { $between: 1 } }, /\$between/],
      [{ totl: 1 }, /"totl" is not in schema/],
      [cyclic, /contains itself/],
      [HEX, /where must be a query/],
      [null, /where must be a query/],
      [[{ total: 1 }], /where must be a query/],
    ]) {
      expect(() => orders.where(where)).toThrow(expect.objectContaining(coded('INVALID_OPTIONS', message)));
    }
  });
});

describe.for(SETUPS)('with $release through $via', (setup) => {
  test('a snapshot, the stream, a backfill and a live query select what find does', async () => {
    const { mongoose, tailrace } = await shop(setup);
    const Order = orderOn(mongoose);
    const orders = fromModel(Order);
    const match = { customer: HEX, email: 'ANN@example.com', price: '1.10', token: UUID, gift: { sku: 'saw' } };
    const write = (total) =>
      Order.create([
        { ...match, total },
        { ...match, total: 0 },
        { ...match, total, customer: undefined },
      ]);
    const where = () => ({ ...match, total: { $gt: '0' } });
    const idsOf = (documents) => documents.map(({ _id }) => String(_id));
    const documentsOf = (changes) => changes.map(({ document }) => document);

    const [first] = await write(1);
    const { job, taken } = await follow(orders, tailrace, { start: 'snapshot', filter: { where: where() } });
    const scanned = await taken();
    const [second] = await write(2);
    const found = idsOf(await Order.find(where()).sort({ total: 1 }));
    expect(found).toEqual([first.id, second.id]);
    expect(idsOf(documentsOf([...scanned, ...(await taken())]))).toEqual(found);

    await job.backfill({ where: { total: '2' } });
    await job.backfill({ ids: [first.id] });
    await job.backfill({ ids: [second] });
    expect(idsOf(documentsOf(await taken()))).toEqual([second.id, first.id, second.id]);

    const page = await orders.liveQuery(tailrace, { where: where(), sort: { total: 1 } });
    expect(idsOf(page.current())).toEqual(found);

    for (const [options, message] of [
      [{ ids: ['ann'] }, /ids does not fit.*Cast to ObjectId/],
      [{ ids: first.id }, /ids must be a list/],
      [{ where: { total: 'many' } }, /Cast to Number/],
      [{ collection: 'other' }, /no option "collection"/],
    ]) {
      await expect(job.backfill(options)).rejects.toMatchObject(coded('INVALID_OPTIONS', message));
    }
  });
});

test('an empty $or, which Mongoose would drop, is refused', () => {
  const orders = fromModel(orderOn(mongooseOf('mongoose')));
  expect(() => orders.where({ $or: [] })).toThrow(expect.objectContaining(coded('INVALID_OPTIONS', /drop "\$or"/)));
});

test("the schema's collation applies although the collection has none, and a filter's own replaces it", async () => {
  const { model, tailrace } = await shop();
  const Order = model('Order', { city: String }, { collation: { locale: 'en', strength: 2 }, autoCreate: false });
  const orders = fromModel(Order);
  const where = { city: 'OSLO' };
  const inherited = await follow(orders, tailrace, { filter: { where } });
  const simple = await follow(orders, tailrace, { id: 'simple', filter: { where, collation: { locale: 'simple' } } });
  await Order.create({ city: 'Oslo' });
  expect(await Order.countDocuments(where)).toBe(1);
  expect(await inherited.taken()).toHaveLength(1);
  expect(await simple.taken()).toHaveLength(0);
  expect((await orders.liveQuery(tailrace, { where })).current()).toHaveLength(1);
});
