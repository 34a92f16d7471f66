// Uses Tailrace with a client from one copy of the driver, while "mongodb" names another. It prints a line for each
// step that held, and fails at the first that does not.

import assert from 'node:assert/strict';
import { register } from 'node:module';

const { url, imported, borrowed } = JSON.parse(process.argv[2]);
const hook = `export const resolve = (name, context, next) => name === 'mongodb'
  ? next(${JSON.stringify(import.meta.resolve(imported))}, context)
  : next(name, context);`;
const copies = { own: await import(imported), theirs: await import(borrowed ?? imported) };
register(`data:text/javascript,${encodeURIComponent(hook)}`);
assert.equal((await import('mongodb')).MongoClient, copies.own.MongoClient);
const { createTailrace } = await import('@tailrace/starter');
const { mirror } = await import('@tailrace/mirror');
const { messaging } = await import('@tailrace/messaging');
const { sync, toJson } = await import('@tailrace/sync');
const { until } = await import('../../packages/test-rig/dist/tools/until.js');

const { MongoClient, ObjectId, Decimal128, Long, Timestamp, UUID } = copies.theirs;
const client = new MongoClient(url, { writeConcern: { w: 'majority' } });
const db = client.db();
const orders = db.collection('orders');
const connection = borrowed ? { client, database: db.databaseName } : { url };
const open = () => createTailrace({ ...connection, logger: false });

const customer = new ObjectId();
const order = () => ({
  _id: new ObjectId(),
  customer,
  price: new Decimal128('19.99'),
  serial: Long.fromString('9007199254740993'),
  stamp: new Timestamp({ t: 1, i: 2 }),
  token: new UUID(),
});
const insert = async (document = order()) => (await orders.insertOne(document), document);
/** Every value goes back through the client. */
const assertUsable = async (document) => assert.deepEqual(await orders.findOne(document), document);

async function subscribe(options) {
  const changes = [];
  const handler = (change) => void changes.push(change);
  const subscription = await tailrace.subscribe({ collection: 'orders', handler, ...options });
  return { subscription, changes, documents: () => changes.map(({ document }) => document) };
}

const existing = [await insert(), await insert(), await insert()];
await insert({ ...order(), customer: new ObjectId() });
let tailrace = await open();
const job = { id: 'job', start: 'snapshot', snapshot: { pageSize: 2 }, filter: { where: { customer } } };

const steps = {
  async 'snapshot and changes, filtered by an ObjectId'() {
    const { subscription, changes, documents } = await subscribe(job);
    await subscription.caughtUp();
    const added = await insert();
    await subscription.caughtUp();
    assert.deepEqual(documents(), [...existing, added]);
    for (const { id, document } of changes) {
      assert.deepEqual(await orders.findOne({ _id: id }), document);
      await assertUsable(document);
    }
  },

  async restart() {
    await tailrace.close();
    const missed = await insert();
    tailrace = await open();
    const { subscription, documents } = await subscribe(job);
    await subscription.caughtUp();
    assert.deepEqual(documents(), [missed]);
    await subscription.stop();
  },

  async 'dead letter'() {
    const handled = [];
    let broken = true;
    const handler = ({ document }) => (broken ? assert.fail('broken') : void handled.push(document));
    const { subscription } = await subscribe({
      id: 'parks',
      retry: { attempts: 1 },
      onFailure: 'dead-letter',
      handler,
    });
    const parked = await insert();
    const letter = await until(async () => (await subscription.deadLetters.list())[0]);
    await assertUsable(letter.change.document);
    broken = false;
    await subscription.deadLetters.retry();
    assert.deepEqual(await until(() => handled[0]), parked);
    await subscription.stop();
  },

  async transactional() {
    await db.createCollection('totals');
    const handler = async ({ id }, { transaction: { session, db: own } }) => {
      await own.collection('totals').updateOne({ _id: id }, { $inc: { calls: 1 } }, { session, upsert: true });
    };
    const { subscription } = await subscribe({ id: 'counts', transactional: true, handler });
    const { _id } = await insert();
    await subscription.caughtUp();
    assert.deepEqual(await db.collection('totals').find().toArray(), [{ _id, calls: 1 }]);
    await subscription.stop();
  },

  async 'live query'() {
    const query = await tailrace.liveQuery({ collection: 'orders', where: { customer }, sort: { _id: -1 }, limit: 2 });
    await assertUsable(query.current()[0]);
    const added = await insert();
    await until(() => query.current()[0]._id.equals(added._id));
    assert.deepEqual(query.current(), await orders.find({ customer }).sort({ _id: -1 }).limit(2).toArray());
    await query.close();
  },

  async 'mirror, to a client of the imported driver'() {
    const other = new copies.own.MongoClient(url);
    const copy = db.collection('copy');
    const running = await mirror(tailrace, { id: 'copy', collection: 'orders', to: other.db().collection('copy') });
    const { _id } = await insert();
    await running.caughtUp();
    await copy.deleteOne({ _id });
    const { sample, repaired } = await running.repair();
    assert.deepEqual([sample.map(({ id }) => id), repaired], [[_id], 1]);
    const all = (collection) => collection.find().sort({ _id: 1 }).toArray();
    assert.deepEqual(await all(copy), await all(orders));
    await running.stop();
    await other.close();
  },

  async messaging() {
    const bus = await messaging(tailrace);
    const payloads = [];
    await bus.answer('echo', ({ payload }) => payload);
    await bus.listen('paid', ({ payload }) => void payloads.push(payload), { group: 'mailer' });
    const paid = { ...(await insert()), small: Long.fromInt(1) };
    await bus.publish('paid', await bus.request('echo', paid), { key: paid._id });
    await client.withSession((session) => session.withTransaction(() => bus.publish('paid', paid, { session })));
    await until(() => payloads.length === 2);
    assert.deepEqual(payloads, [paid, paid]);
    await bus.close();
  },

  async 'sync, with a join and a sweep'() {
    const rows = new Map([[new ObjectId().toHexString(), '{}']]);
    const to = {
      async write(batch) {
        for (const { key, document } of batch) {
          if (document) rows.set(key, toJson(document));
          else rows.delete(key);
        }
      },
      keys: () => rows.keys(),
    };
    const [_id, categoryId] = [new UUID(), new ObjectId()];
    await db.collection('products').insertOne({ _id, categoryId });
    const join = { category: { from: 'categories', localField: 'categoryId' } };
    const running = await sync(tailrace, {
      id: 'sync',
      collection: 'products',
      join,
      map: (_, { category }) => ({ price: category?.price }),
      to,
    });
    await db.collection('categories').insertOne({ _id: categoryId, price: Decimal128.fromString('1.10') });
    await running.drain();
    assert.deepEqual([...rows], [[`$uuid:${_id.toHexString()}`, '{"price":1.10}']]);
  },
};

for (const [name, step] of Object.entries(steps)) {
  await step();
  console.log(name);
}
await tailrace.close();
await client.close();
