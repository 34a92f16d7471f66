// Run with --no-experimental-require-module, so that `require` loads the CommonJS build beside the ES build. The first
// argument names a case, whose result is printed.

import { createRequire } from 'node:module';
import { MongoClient } from 'mongodb';
import { firstValueFrom, ReplaySubject } from 'rxjs';

const [name, url] = process.argv.slice(2);
const require = createRequire(import.meta.url);
const buildsOf = async (name) => [await import(`@tailrace/${name}`), require(`@tailrace/${name}`)];

const client = new MongoClient(url);
const orders = client.db().collection('orders');
const [core, otherCore] = await buildsOf('core');
const [starter] = await buildsOf('starter');
if (core.TailraceError === otherCore.TailraceError) throw new Error('Only one build is loaded.');

const cases = {
  async errors() {
    const recognised = ({ TailraceError, isTailraceError }, error) =>
      error instanceof TailraceError && isTailraceError(error, 'INVALID_OPTIONS');
    const errors = (await buildsOf('starter')).map(({ createTailrace }) => createTailrace({ url: 1 }).catch((e) => e));
    return (await Promise.all(errors)).flatMap((error) => [core, otherCore].map((build) => recognised(build, error)));
  },

  /** Each layer is of the other build than the layer below it. */
  async stack() {
    const names = ['mongodb', 'catch-up', 'durable', 'competing', 'blocking', 'store-mongodb'];
    const layers = await Promise.all(names.map(async (name, index) => (await buildsOf(name))[index % 2]));
    const { mongoFeed, catchUp, durable, competing, blockingModel, mongoStore } = Object.assign({}, ...layers);
    const store = mongoStore(client.db());
    const seen = [];
    async function run(meanwhile) {
      const model = blockingModel(competing(durable(catchUp(mongoFeed(client.db())), { store }), { store }));
      const handler = ({ type, id }) => void seen.push(`${type} ${id}`);
      const options = { id: 'log', collection: 'orders', start: 'snapshot', partitions: 2, transactional: true };
      const subscription = await model.subscribe({ ...options, handler });
      await subscription.caughtUp();
      await meanwhile(subscription);
      await subscription.caughtUp();
      const heads = [core, otherCore].map(({ Head }) => model.capability(Head));
      await model.close();
      return heads[0] !== undefined && heads[0] === heads[1];
    }
    await run(() => orders.insertOne({ _id: 2 }));
    await orders.insertOne({ _id: 3 });
    return { hasCapability: await run((subscription) => subscription.backfill({ ids: [2] })), seen };
  },

  async models() {
    const tailrace = await starter.createTailrace({ url, logger: false });
    const reactive = tailrace.use(require('@tailrace/reactive').reactiveModel);
    const refusals = new ReplaySubject();
    const handler = () => subscribing.then((own) => own.caughtUp()).catch(({ code }) => refusals.next(code));
    const subscribing = reactive.subscribe({ id: 'log', collection: 'orders', start: 'snapshot', handler });
    const waitingForItself = await firstValueFrom(refusals);

    const heard = [];
    const buses = await Promise.all((await buildsOf('messaging')).map(({ messaging }) => messaging(tailrace)));
    const listeners = [];
    for (const bus of buses) listeners.push(await bus.listen('paid', ({ payload }) => void heard.push(payload)));
    await buses[0].publish('paid', 7);
    for (const listener of listeners) await listener.caughtUp();
    await tailrace.close();
    return { waitingForItself, heard };
  },

  async limits() {
    const [one, other] = await buildsOf('core/internal');
    const scope = new one.AbortScope();
    const realSetTimeout = setTimeout;
    let renewals = 0;
    globalThis.setTimeout = (...args) => Object.assign(realSetTimeout(...args), { refresh: () => renewals++ });
    await one.withDeadline('A call', scope, Boolean, async () => other.renewDeadline(scope.signal));
    globalThis.setTimeout = realSetTimeout;
    return { renewals, hasOneBudget: one.memoryBudgetOf() === other.memoryBudgetOf() };
  },

  /** The module and the client are of the ES build, and all that the application's classes use is of the other. */
  async nest() {
    const { Inject, Module } = await import('@nestjs/common');
    const { NestFactory } = await import('@nestjs/core');
    const [{ TailraceModule }, { Subscription, Tailrace, TailraceHealthIndicator }] = await buildsOf('nestjs');
    const [{ TailraceClient }, { TailraceRecord }] = await buildsOf('nestjs/transport');
    const changes = new ReplaySubject();
    class Orders {
      constructor(tailrace, health) {
        Object.assign(this, { tailrace, health });
      }
      onOrder(change) {
        changes.next(change.id);
      }
    }
    const decorate = Subscription({ id: 'log', collection: 'orders', start: 'snapshot' });
    decorate(Orders.prototype, 'onOrder', Object.getOwnPropertyDescriptor(Orders.prototype, 'onOrder'));
    for (const [index, token] of [Tailrace, TailraceHealthIndicator].entries()) Inject(token)(Orders, undefined, index);
    class App {}
    Module({ imports: [TailraceModule.forRoot({ url })], providers: [Orders] })(App);
    const app = await NestFactory.createApplicationContext(App, { logger: false, abortOnError: false });
    const { tailrace, health } = app.get(Orders);

    const proxy = new TailraceClient({ tailrace });
    const messages = new ReplaySubject();
    await (await proxy.connect()).listen('paid', ({ payload, headers }) => messages.next({ payload, headers }));
    await firstValueFrom(proxy.emit('paid', new TailraceRecord(7, { headers: { tenant: 'acme' } })));
    const [id, message] = await Promise.all([firstValueFrom(changes), firstValueFrom(messages)]);
    const { status } = health.isLive().tailrace;
    await app.close();
    return { id, message, status };
  },
};

console.log(JSON.stringify(await cases[name]()));
await client.close();
