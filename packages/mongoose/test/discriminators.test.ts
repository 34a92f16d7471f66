import { fromModel } from '@tailrace/mongoose';
import { describe, expect, test } from 'vitest';
import { coded } from '../../../test/support/scene.ts';
import { follow, nextOf, RELEASES, SETUPS, shop } from './support/shop.ts';

async function kinds(setup) {
  const stage = await shop(setup);
  const { Schema } = stage.mongoose;
  const Order = stage.model('Order', { _id: Number, status: String }, { discriminatorKey: 'kind' });
  const Rush = Order.discriminator('Rush', new Schema({ due: Date }, { _id: false }), 'rush');
  const Gift = Order.discriminator('Gift', new Schema({ note: String }, { _id: false }));
  return { ...stage, Order, Rush, Gift };
}

const summaryOf = (changes) => changes.map(({ type, id, document }) => [type, id, document?.kind]);

describe.for(SETUPS)('with $release through $via', (setup) => {
  test('a discriminator gets only its own documents, whose fields are cast by its own schema', async () => {
    const { Order, Rush, Gift, tailrace } = await kinds(setup);
    const due = '2030-01-01';
    const write = async (_id) => {
      await Order.create({ _id });
      await Rush.create({ _id: _id + 1, due });
      await Gift.create({ _id: _id + 2 });
    };
    await write(0);
    const rush = fromModel(Rush);
    const { job, taken } = await follow(rush, tailrace, { start: 'snapshot' });
    const scanned = await taken();
    await write(10);
    expect(summaryOf([...scanned, ...(await taken())])).toEqual([
      ['snapshot', 1, 'rush'],
      ['insert', 11, 'rush'],
    ]);
    await job.backfill({ ids: ['10', '11', '12'] });
    expect(summaryOf(await taken())).toEqual([['snapshot', 11, 'rush']]);
    expect(rush.where({ due })).toEqual({ due: new Date(due), kind: 'rush' });
    expect(fromModel(Order).where({ kind: 'rush', due })).toEqual({ kind: 'rush', due: new Date(due) });
    expect((await rush.liveQuery(tailrace, { where: { due } })).current().map(({ _id }) => _id)).toEqual([1, 11]);
  });

  test('the base model hydrates each document as its own discriminator, under any projection', async () => {
    const { Order, Rush, Gift, tailrace } = await kinds(setup);
    const orders = fromModel(Order, { hydrate: true });
    const projects = [undefined, { status: 1 }, { kind: 0 }];
    const jobs = await Promise.all(
      projects.map((project, id) => follow(orders, tailrace, { id: `${id}`, filter: { project } })),
    );
    for (const [_id, Model] of [Order, Rush, Gift].entries()) await Model.create({ _id });
    const namesOf = (documents) => documents.map(({ constructor, _id }) => [constructor.modelName, _id]);
    const expected = [
      ['Order', 0],
      ['Rush', 1],
      ['Gift', 2],
    ];
    for (const { taken } of jobs) expect(namesOf((await taken()).map(({ document }) => document))).toEqual(expected);

    const query = await orders.liveQuery(tailrace);
    expect(namesOf(query.current())).toEqual(expected);
    const events = query[Symbol.asyncIterator]();
    await Rush.collection.updateOne({ _id: 1 }, { $set: { due: '2030-01-01' } });
    expect((await nextOf(events, 'changed')).fields).toEqual({ due: new Date('2030-01-01') });
  });
});

test.for(['handler', 'batchHandler'])("without images, a %s never sees another model's document", async (name) => {
  const { Rush, Gift, orders, tailrace } = await kinds();
  const changes = [];
  const job = await fromModel(Rush).subscribe(tailrace, {
    id: 'job',
    filter: { where: { status: 'open' }, project: { kind: 0 } },
    [name]: (given) => void changes.push(given),
  });
  const step = async (writing) => {
    await writing;
    await job.caughtUp();
    expect(changes).not.toContainEqual([]);
    return summaryOf(changes.splice(0).flat());
  };
  expect(await step(Gift.create({ _id: 1, status: 'open' }))).toEqual([]);
  expect(await step(Gift.updateOne({ _id: 1 }, { status: 'sent' }))).toEqual([]);
  expect(await step(orders.replaceOne({ _id: 1 }, { kind: 'Gift' }))).toEqual([['leave', 1, undefined]]);
  expect(await step(Gift.deleteOne({ _id: 1 }))).toEqual([['delete', 1, undefined]]);

  expect(await step(Rush.create([2, 3].map((_id) => ({ _id, status: 'open' }))))).toHaveLength(2);
  expect(await step(Rush.updateOne({ _id: 2 }, { status: 'sent' }))).toEqual([['leave', 2, 'rush']]);
  expect(await step(orders.updateOne({ _id: 3 }, { $set: { kind: 'Gift' } }))).toEqual([['leave', 3, undefined]]);
});

test('with exact images, only its own deletes come, and an image of another model is left out', async () => {
  const { Rush, Gift, orders, tailrace, keepImages } = await kinds();
  await keepImages();
  const { taken } = await follow(fromModel(Rush, { hydrate: true }), tailrace);
  await Gift.create([{ _id: 1 }, { _id: 2 }]);
  await orders.updateOne({ _id: 2 }, { $set: { kind: 'rush' } });
  await orders.deleteMany({});
  expect((await taken()).map(({ type, id, before }) => [type, id, before?.constructor.modelName])).toEqual([
    ['update', 2, undefined],
    ['delete', 2, 'Rush'],
  ]);
});

test('the condition that a plugin adds by replacing find applies, and is not taken for a discriminator', async () => {
  const { mongoose, model, tailrace } = await shop();
  function find(...args) {
    return mongoose.Model.find.apply(this, args).where('deleted').ne(true);
  }
  const Order = model('Order', { _id: Number, deleted: Boolean }, { statics: { find } });
  const { job, taken } = await follow(fromModel(Order), tailrace);
  await Order.create([{ _id: 1 }, { _id: 2, deleted: true }]);
  await job.caughtUp();
  await Order.updateOne({ _id: 1 }, { deleted: true });
  expect(await taken()).toMatchObject([
    { type: 'insert', id: 1 },
    { type: 'leave', document: { deleted: true } },
  ]);
});

test("a discriminator needs an update's document", async () => {
  const { Rush, tailrace } = await kinds();
  const subscribing = follow(fromModel(Rush), tailrace, { images: 'none' });
  await expect(subscribing).rejects.toMatchObject(coded('INVALID_OPTIONS', /belongs to the model "Rush"/));
  const { taken } = await follow(fromModel(Rush), tailrace, { images: 'none', filter: { operations: ['insert'] } });
  await Rush.create({ _id: 1 });
  expect(summaryOf(await taken())).toEqual([['insert', 1, 'rush']]);
});

test.for(RELEASES)("with %s, a discriminator does not get another's hidden fields", async (release) => {
  const { Order, Rush, orders, mongoose, tailrace } = await kinds({ release, via: 'url' });
  const hidden = { type: String, select: false };
  Order.discriminator('Secret', new mongoose.Schema({ token: hidden, due: hidden }, { _id: false }));
  const { taken } = await follow(fromModel(Rush), tailrace);
  await Rush.create({ _id: 1, due: 0 });
  expect((await taken())[0].document.due).toEqual(new Date(0));
  await orders.updateOne({ _id: 1 }, { $set: { kind: 'Secret', token: 'secret' } });
  expect((await taken()).map(({ type, update }) => [type, update.updatedFields])).toEqual([
    ['leave', { kind: 'Secret' }],
  ]);
});

test('a discriminator key may be a path', async () => {
  const { model, mongoose, orders, tailrace } = await shop();
  const Order = model('Order', { _id: Number, status: String }, { discriminatorKey: 'meta.kind' });
  const Rush = Order.discriminator('Rush', new mongoose.Schema({}, { _id: false }));
  const { taken } = await follow(fromModel(Rush), tailrace, { filter: { where: { status: 'open' } } });
  await Rush.create([1, 2].map((_id) => ({ _id, status: 'open' })));
  expect(await taken()).toHaveLength(2);
  await orders.updateOne({ _id: 1 }, { $set: { status: 'sent' } });
  await orders.updateOne({ _id: 2 }, { $unset: { meta: 1 } });
  expect((await taken()).map(({ type, id, document }) => [type, id, document?.status])).toEqual([
    ['leave', 1, 'sent'],
    ['leave', 2, undefined],
  ]);
});
