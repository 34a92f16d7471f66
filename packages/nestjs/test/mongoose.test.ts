import { Global, Module } from '@nestjs/common';
import { getConnectionToken, InjectConnection, InjectModel, MongooseModule } from '@nestjs/mongoose';
import { fromModel } from '@tailrace/mongoose';
import { Subscription, Tailrace, TailraceModule } from '@tailrace/nestjs';
import { until } from '@tailrace/test-rig';
import { MongoClient, ObjectId } from 'mongodb';
import mongoose from 'mongoose';
import { expect, test } from 'vitest';
import { gate, scene } from '../../../test/support/scene.ts';
import { application } from './application.ts';

const borrowing = (url) => [
  MongooseModule.forRoot(url),
  TailraceModule.forRootAsync({
    inject: [getConnectionToken()],
    useFactory: (connection) => ({ client: connection.getClient(), database: connection.name }),
  }),
];

test("a snapshot, changes, transactions and a live query work through Mongoose's own driver", async () => {
  const { url, orders, db } = await scene();
  const [first, second] = [new ObjectId(), new ObjectId()];
  await db.createCollection('totals');
  await orders.insertOne({ _id: first, total: 5 });

  class Totals {
    types = [];
    constructor(@InjectConnection() connection) {
      this.model = connection.model('Total', new mongoose.Schema({ _id: String, sum: Number }));
    }
    @Subscription({ id: 'log', collection: 'orders', start: 'snapshot' })
    log({ type, id }) {
      this.types.push([type, String(id)]);
    }
    @Subscription({ id: 'sum', collection: 'orders', transactional: true, retry: { min: 1 } })
    async add({ document }, { transaction: { session }, attempt }) {
      await this.model.updateOne({ _id: 'all' }, { $inc: { sum: document.total } }, { upsert: true, session });
      if (attempt === 1) throw new Error('rolled back');
    }
  }

  const { app, logs } = await application({ imports: borrowing(url), providers: [Totals] });
  await app.init();
  const client = app.get(getConnectionToken()).getClient();
  expect(client).toBeInstanceOf(mongoose.mongo.MongoClient);
  expect(client).not.toBeInstanceOf(MongoClient);

  const { types, model } = app.get(Totals);
  await until(() => types.length > 0);
  const filter = { _id: { $in: [first, second] } };
  const query = await app.get(Tailrace).liveQuery({ collection: 'orders', where: filter, sort: { total: -1 } });
  await orders.insertOne({ _id: second, total: 7 });
  await until(async () => types.length > 1 && query.current().length > 1 && (await model.findById('all')));
  expect(types).toEqual([
    ['snapshot', String(first)],
    ['insert', String(second)],
  ]);
  expect(query.current().map(({ total }) => total)).toEqual([7, 5]);
  expect((await model.findById('all')).sum).toBe(7);
  expect(logs('error')).toEqual([]);
});

test.for([false, true])(
  "the module takes Mongoose's connection, and a model is a source (lazy: %s)",
  async (lazyConnection) => {
    const { url, records } = await scene();
    const customer = String(new ObjectId());

    class Orders {
      constructor(@InjectModel('Order') orderModel, tailrace: Tailrace) {
        Object.assign(this, { orderModel, tailrace });
      }
      async onModuleInit() {
        this.job = await fromModel(this.orderModel, { hydrate: true }).subscribe(this.tailrace, {
          id: 'confirm',
          filter: { operations: ['insert'], where: { customer } },
          transactional: true,
          handler: ({ document }, { transaction: { session } }) => document.set({ status: 'seen' }).save({ session }),
        });
        // Delivery begins after the bootstrap, from the position that `subscribe` has stored.
        await this.orderModel.create([{ customer }, { customer: String(new ObjectId()) }], { ordered: true });
      }
    }

    const schema = new mongoose.Schema({ customer: 'ObjectId', status: { type: String, default: 'open' } });
    const imports = [
      MongooseModule.forRoot(url, { lazyConnection }),
      MongooseModule.forFeature([{ name: 'Order', schema }]),
      TailraceModule.forRootAsync({ inject: [getConnectionToken()], useFactory: (connection) => ({ connection }) }),
    ];
    const { app, logs } = await application({ imports, providers: [Orders] });
    await app.init();
    const { job, orderModel } = app.get(Orders);
    await job.caughtUp();
    expect(await orderModel.distinct('customer', { status: 'seen' })).toEqual([new mongoose.Types.ObjectId(customer)]);
    expect(await records.countDocuments()).toBeGreaterThan(0);
    expect([...logs('warn'), ...logs('error')]).toEqual([]);
  },
);

test.for(['before', 'after'])('shutdown drains before any teardown, with Mongoose imported %s', async (order) => {
  const { url, insert } = await scene();
  const steps = [];
  const closing = gate();
  const recorder = (name) =>
    class {
      onModuleDestroy = () => steps.push(`${name} destroyed`);
    };

  class Job extends recorder('feature') {
    constructor(@InjectConnection() connection) {
      super();
      this.connection = connection;
      connection.on('close', () => steps.push('database closed'));
    }
    @Subscription({ id: 'job', collection: 'orders' })
    async handle({ id }) {
      steps.push(`began ${id}`);
      await closing.opened;
      await this.connection.collection('done').insertOne({ _id: id });
      steps.push(`ended ${id}`);
    }
  }
  @Module({ providers: [Job] })
  class FeatureModule {}
  @Global()
  @Module({ providers: [recorder('global')] })
  class GlobalModule {}

  const imports = [GlobalModule, FeatureModule, ...(order === 'before' ? borrowing(url) : borrowing(url).toReversed())];
  const { app } = await application({ imports, providers: [recorder('root')] });
  await app.init();
  await insert(1);
  await until(() => steps.length > 0);
  const closed = app.close();
  await until(() => app.get(Tailrace).health().reasons.includes('Closing'));
  closing.open();
  await closed;
  expect(steps.splice(0)).toEqual([
    'began 1',
    'ended 1',
    'root destroyed',
    'feature destroyed',
    'global destroyed',
    'database closed',
  ]);

  // The last position was saved through the borrowed client, so nothing comes twice.
  await insert(2);
  await (await application({ imports })).app.init();
  await until(() => steps.includes('ended 2'));
  expect(steps).toEqual(['began 2', 'ended 2']);
});
