import { startReplicaSet, until } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { MongoClient as OlderClient, ObjectId as OlderObjectId } from 'mongodb-oldest';
import { expect, onTestFinished, test } from 'vitest';
import { hear, outcomeOf, services } from '../../../test/support/buses.ts';
import { coded, range } from '../../../test/support/scene.ts';

const inTransaction = (client, work) => client.withSession((session) => session.withTransaction(work));

test('a message exists only if its transaction commits, and only from then on', async () => {
  const { client, orders, join } = await services();
  const bus = await join();
  const { upTo } = await hear(bus, 'order.paid', { group: 'mailer' });

  const aborted = inTransaction(client, async (session) => {
    await bus.publish('order.paid', 'aborted', { session, key: 1 });
    throw new Error('The card is declined');
  });
  await expect(aborted).rejects.toThrow('declined');
  await inTransaction(client, async (session) => {
    await orders.insertOne({ _id: 1 }, { session });
    await bus.publishMany('order.paid', ['first', 'second'], { session, key: 1 });
    await bus.publish('order.paid', 'outside');
    expect(await upTo('outside')).toEqual(['outside']);
  });
  expect(await upTo('second')).toEqual(['outside', 'first', 'second']);
});

test('a publish that its transaction does not wait for is refused, and never written outside it', async () => {
  const { client, join, stored } = await services();
  const bus = await join();
  await using session = client.startSession();
  for (const next of [() => {}, () => session.startTransaction()]) {
    session.startTransaction();
    const publishing = outcomeOf(bus.publish('order.paid', 'late', { session, key: 1 }));
    await session.abortTransaction();
    next();
    expect(await publishing).toMatchObject(coded('INVALID_STATE', /transaction ended before/));
  }
  await session.commitTransaction();
  expect(await stored.countDocuments()).toBe(0);
});

test('a publish that the commit overtakes says so, and a session in place of the options is explained', async () => {
  const { client, orders, join, stored } = await services();
  const bus = await join();
  await using session = client.startSession();
  await expect(bus.publish('paid', 1, session)).rejects.toMatchObject(coded('INVALID_OPTIONS', /Write { session }/));
  session.startTransaction();
  await orders.insertOne({}, { session });
  // The session does not learn of this commit, as it would not of one that is still on its way.
  await client.db('admin').command({ commitTransaction: 1 }, { session });
  await expect(bus.publish('paid', 1, { session })).rejects.toMatchObject(coded('INVALID_STATE', /Await publish/));
  await session.commitTransaction();
  expect(await stored.countDocuments()).toBe(0);
});

test('publishes that run side by side in one transaction keep the order of the calls', async () => {
  const { client, join } = await services();
  const bus = await join();
  const { upTo } = await hear(bus, 'count');
  await inTransaction(client, (session) =>
    Promise.all(range(20).map((n) => bus.publish('count', n, { session, key: 'a' }))),
  );
  expect(await upTo(19)).toEqual(range(20));
});

test('transactions that conflict are run again, and their messages follow the order of the commits', async () => {
  const { client, orders, join, stored } = await services();
  const [one, other] = await Promise.all([join(), join()]);
  const { upTo } = await hear(one, 'count');
  await orders.insertOne({ _id: 1, n: 0 });
  const count = (bus) =>
    inTransaction(client, async (session) => {
      const { n } = await orders.findOne({ _id: 1 }, { session });
      await bus.publish('count', n, { session, key: 1 });
      await orders.updateOne({ _id: 1 }, { $set: { n: n + 1 } }, { session });
    });
  await Promise.all(range(12).map((n) => count(n % 2 ? one : other)));
  expect(await upTo(11)).toEqual(range(12));
  expect((await stored.find().sort({ _id: 1 }).toArray()).map(({ payload }) => payload)).toEqual(range(12));
});

test('a session of another major version of the driver works, with its own values', async () => {
  const { url, join } = await services();
  const bus = await join();
  const { messages } = await hear(bus, 'order.paid');
  const older = new OlderClient(url);
  onTestFinished(() => older.close());
  const id = new OlderObjectId();
  await inTransaction(older, (session) => bus.publish('order.paid', { id }, { session, key: id }));
  const [{ payload, key }] = await until(() => messages.length > 0 && messages);
  expect([String(payload.id), String(key)]).toEqual([String(id), String(id)]);
});

test('a session outside a transaction publishes at once, and one that has ended is refused', async () => {
  const { client, join } = await services();
  const bus = await join();
  const { upTo } = await hear(bus, 'data');
  const session = client.startSession();
  await bus.publish('data', 'now', { session, key: 1 });
  expect(await upTo('now')).toEqual(['now']);
  await session.endSession();
  await expect(bus.publish('data', 1, { session })).rejects.toMatchObject(coded('INVALID_STATE', /has ended/));
});

test('a session of another deployment is refused', async () => {
  const bus = await (await services()).join();
  await using elsewhere = await startReplicaSet();
  await using client = new MongoClient(elsewhere.url());
  await expect(inTransaction(client, (session) => bus.publish('data', 1, { session }))).rejects.toMatchObject(
    coded('INVALID_OPTIONS', /another deployment/),
  );
});

test('a transactional listener commits its writes, its own messages and its position together', async () => {
  const { db, join } = await services();
  const bus = await join();
  await db.createCollection('totals');
  const { upTo } = await hear(bus, 'invoiced');
  let hasFailed = false;
  await bus.listen(
    'order.paid',
    async ({ payload }, { transaction: { session, db } }) => {
      await db.collection('totals').updateOne({ _id: 'all' }, { $inc: { sum: payload } }, { session, upsert: true });
      await bus.publish('invoiced', payload, { session, key: 'all' });
      if (payload !== 2 || hasFailed) return;
      hasFailed = true;
      throw new Error('Once');
    },
    { group: 'invoices', transactional: true, retry: { min: 1 } },
  );
  await bus.publishMany('order.paid', [1, 2, 3]);
  expect(await upTo(3)).toEqual([1, 2, 3]);
  expect(await db.collection('totals').findOne()).toEqual({ _id: 'all', sum: 6 });
  expect(hasFailed).toBe(true);
});
