// BSON values of another major version than the client's are ordinary values, wherever a program can give one.

import { createRequire } from 'node:module';
import { blockingModel } from '@tailrace/blocking';
import { catchUp } from '@tailrace/catch-up';
import { durable } from '@tailrace/durable';
import { messaging } from '@tailrace/messaging';
import { mirror } from '@tailrace/mirror';
import { mongoFeed } from '@tailrace/mongodb';
import { memoryStore } from '@tailrace/starter';
import { sync } from '@tailrace/sync';
import { until } from '@tailrace/test-rig';
import { memoryFeed } from '@tailrace/testing';
import { describe, expect, onTestFinished, test } from 'vitest';
import { fingerprintOf } from '../packages/sync/src/fingerprint.ts';
import { everyClass, HEX } from './support/bson-values.ts';
import { collect, scene } from './support/scene.ts';

const require = createRequire(import.meta.url);
const [newer, older] = ['mongodb', 'mongodb-oldest'].map((name) => require(name));

/** A condition on each class, some of them deep inside the query. */
function whereIn({ BSON }) {
  const { oid, ...others } = everyClass(BSON);
  const conditions = Object.entries(others).map(([name, value]) => [name, { $eq: value }]);
  return { ...Object.fromEntries(conditions), $or: [{ oid: { $in: [oid] } }] };
}

describe.for([
  ['6 on a client of 7', older, newer],
  ['7 on a client of 6', newer, older],
])('values of BSON %s', ([, theirs, ours]) => {
  const idIn = ({ ObjectId }, number) => new ObjectId(String(number).padStart(24, '0'));
  const numbersOf = (ids) => ids.map((id) => Number(String(id)));

  async function stage() {
    const { url, open, ...rest } = await scene();
    const client = new ours.MongoClient(url, { writeConcern: { w: 'majority' } });
    onTestFinished(() => client.close());
    const orders = client.db().collection('orders');
    const tailrace = await open({ client, database: client.db().databaseName });
    /** An odd number's document matches. */
    const documentOf = (number) => ({
      ...everyClass(ours.BSON),
      _id: idIn(ours, number),
      ...(number % 2 === 0 && { oid: 0 }),
    });
    const insert = (...numbers) => orders.insertMany(numbers.map(documentOf));
    return { ...rest, client, orders, insert, tailrace };
  }

  test.for([
    ['a shared cursor', {}],
    ['its own cursor', { cursor: 'own' }],
    ['an interleaved snapshot', { snapshot: { mode: 'interleaved' } }],
  ])('select in filter.where, with %s', async ([, options]) => {
    const { tailrace, insert, orders } = await stage();
    await insert(1, 2);
    const filter = { where: whereIn(theirs) };
    const { subscription, changes, ids } = await collect(tailrace, { start: 'snapshot', filter, ...options });
    await subscription.caughtUp();
    await insert(3, 4);
    await orders.updateOne({ _id: idIn(ours, 1) }, { $set: { decimal: 0 } });
    await subscription.caughtUp();
    expect(numbersOf(ids())).toEqual([1, 3, 1]);
    expect(changes.map(({ type }) => type)).toEqual(['snapshot', 'insert', 'leave']);
    expect(filter.where).toStrictEqual(whereIn(theirs));
  });

  test.for(['first', 'interleaved'])('select in a filter that a wrapper sets, with the snapshot %s', async (mode) => {
    const { client, insert } = await stage();
    const feed = catchUp(mongoFeed(client.db()));
    const narrow = (request) => ({ ...request, filter: { where: whereIn(theirs) } });
    await using model = blockingModel({ ...feed, run: (request, consume) => feed.run(narrow(request), consume) });
    await insert(1, 2);
    const { subscription, ids } = await collect(model, { durable: false, start: 'snapshot', snapshot: { mode } });
    await subscription.caughtUp();
    await insert(3, 4);
    await subscription.caughtUp();
    expect(numbersOf(ids())).toEqual([1, 3]);
  });

  test('select in filter.pipeline', async () => {
    const { tailrace, insert } = await stage();
    const pipeline = [{ $match: { 'fullDocument.oid': new theirs.ObjectId(HEX) } }];
    const { subscription, ids } = await collect(tailrace, { filter: { pipeline } });
    await insert(1, 2);
    await subscription.caughtUp();
    expect(numbersOf(ids())).toEqual([1]);
  });

  test('select in a backfill, also in one that admin stores for later', async () => {
    const { tailrace, insert } = await stage();
    await insert(1, 2, 3);
    const first = await collect(tailrace);
    await first.subscription.backfill({ where: whereIn(theirs) });
    await first.subscription.caughtUp();
    expect(numbersOf(first.ids())).toEqual([1, 3]);
    await first.subscription.stop();

    await tailrace.admin('job').backfill({ ids: [idIn(theirs, 2), idIn(ours, 3)] });
    const second = await collect(tailrace);
    await second.subscription.caughtUp();
    expect(numbersOf(second.ids())).toEqual([2, 3]);
  });

  test("are the same stored filter as the client's own", async () => {
    const { tailrace, noticesOf } = await stage();
    const filterIn = (driver) => ({
      where: whereIn(driver),
      pipeline: [{ $match: { a: { $ne: everyClass(driver.BSON) } } }],
    });
    for (const driver of [ours, theirs, ours]) {
      const { subscription } = await collect(tailrace, { filter: filterIn(driver), onRedefine: 'continue' });
      await subscription.stop();
    }
    expect(noticesOf('redefined')).toEqual([]);
    expect(fingerprintOf({ where: whereIn(theirs) }, [])).toBe(fingerprintOf({ where: whereIn(ours) }, []));
  });

  test.for([{}, { skip: 1, total: true }])('select in a live query with %j', async (options) => {
    const { tailrace, insert, orders } = await stage();
    await insert(1, 2, 3);
    const query = await tailrace.liveQuery({ collection: 'orders', where: whereIn(theirs), ...options });
    const numbers = () => numbersOf(query.current().map(({ _id }) => _id));
    expect(numbers()).toEqual([1, 3].slice(options.skip));
    await insert(4, 5);
    await orders.deleteOne({ _id: idIn(ours, 1) });
    await until(() => String(numbers()) === String([3, 5].slice(options.skip)));
  });

  test("select in a sync, and in a sync's and a mirror's backfills", async () => {
    const { tailrace, insert, client } = await stage();
    await insert(1, 2, 3);
    const keys = [];
    const to = { write: async (rows) => void keys.push(...rows.filter((row) => row.document).map(({ key }) => key)) };
    const running = await sync(tailrace, { id: 'sync', collection: 'orders', filter: { where: whereIn(theirs) }, to });
    await running.caughtUp();
    await running.backfill({ ids: [idIn(theirs, 3)] });
    await running.caughtUp();
    expect(numbersOf(keys)).toEqual([1, 3, 3]);

    const copy = client.db().collection('copy');
    const copying = await mirror(tailrace, { id: 'copy', collection: 'orders', to: copy });
    await copying.caughtUp();
    await copy.deleteMany({});
    await copying.backfill({ ids: [idIn(theirs, 2)] });
    await copying.caughtUp();
    expect(numbersOf(await copy.distinct('_id'))).toEqual([2]);
  });

  test("arrive as the client's own in a payload, a key, a request and an answer", async () => {
    const { tailrace } = await stage();
    const bus = await messaging(tailrace);
    onTestFinished(() => bus.close());
    const payloadIn = ({ BSON }) => ({ list: [everyClass(BSON)] });
    const keysIn = ({ ObjectId, UUID, Long }) => [new ObjectId(HEX), new UUID(Buffer.alloc(16, 1)), Long.MAX_VALUE];
    const messages = [];
    await bus.listen('data', ({ payload, key }) => void messages.push({ payload, key }));
    for (const key of keysIn(theirs)) await bus.publish('data', payloadIn(theirs), { key });
    await until(() => messages.length === 3);
    expect(messages).toStrictEqual(keysIn(ours).map((key) => ({ payload: payloadIn(ours), key })));
    await bus.answer('echo', ({ payload }) => [payload, payloadIn(theirs)]);
    expect(await bus.request('echo', payloadIn(theirs))).toStrictEqual([payloadIn(ours), payloadIn(ours)]);
  });

  test('select and name documents in a feed in memory', async () => {
    const feed = memoryFeed();
    await using model = blockingModel(durable(catchUp(feed), { store: memoryStore() }));
    const valuesIn = ({ BSON }) => {
      const { oid, long, decimal, stamp, uuid, binary } = everyClass(BSON);
      return { oid, long, decimal, stamp, uuid, binary };
    };
    const { subscription, ids } = await collect(model, { filter: { where: valuesIn(theirs) } });
    feed.insert('orders', { _id: idIn(ours, 1), ...valuesIn(ours) });
    feed.insert('orders', { _id: idIn(ours, 2) });
    feed.replace('orders', idIn(theirs, 1), valuesIn(ours));
    await subscription.backfill({ ids: [idIn(theirs, 1)] });
    await subscription.caughtUp();
    expect(numbersOf(ids())).toEqual([1, 1, 1]);
  });
});
