import { blockingModel } from '@tailrace/blocking';
import { messaging } from '@tailrace/messaging';
import { memoryFeed } from '@tailrace/testing';
import { until } from '@tailrace/test-rig';
import { expect, test } from 'vitest';
import { hear, outcomeOf, services } from '../../../test/support/buses.ts';
import { coded, gate, range } from '../../../test/support/scene.ts';

const ttlsOf = async (collection) =>
  Object.fromEntries((await collection.indexes()).map(({ name, expireAfterSeconds }) => [name, expireAfterSeconds]));

test('the retention is a TTL index of seven days, which only the option changes, and which outlasts a drop', async () => {
  const { join, stored } = await services();
  const [bus] = await Promise.all([join(), join()]);
  expect(await ttlsOf(stored)).toEqual({ retention: 7 * 86_400, deleteAt: 0 });
  await bus.close();
  await join({ retention: '30 days' });
  const later = await join();
  expect(await ttlsOf(stored)).toMatchObject({ retention: 30 * 86_400 });

  const { upTo } = await hear(later, 'data', { group: 'readers' });
  await later.publish('data', 'before');
  await stored.drop();
  await later.publish('data', 'after');
  expect(await upTo('after')).toEqual(['before', 'after']);
  await until(async () => (await ttlsOf(stored)).retention !== undefined);
});

test('buses with different retentions can start together', async () => {
  const { join, stored } = await services();
  await Promise.all(range(4, 1).map((days) => join({ retention: `${days}d` })));
  expect([1, 2, 3, 4]).toContain((await ttlsOf(stored)).retention / 86_400);
});

test('another collection is another bus, and one that holds other data is refused', async () => {
  const { join, orders, insert } = await services();
  const [usual, other] = await Promise.all([join(), join({ collection: 'jobs' })]);
  const { upTo } = await hear(other, 'data');
  await usual.publish('data', 'usual');
  await other.publish('data', 'other');
  expect(await upTo('other')).toEqual(['other']);
  expect(await other.peers()).toHaveLength(1);

  await insert(1);
  await expect(join({ collection: 'orders' })).rejects.toMatchObject(coded('INVALID_OPTIONS', /not messages/));
  expect(await orders.indexes()).toHaveLength(1);
});

test('messaging refuses a wrong host or option', async () => {
  const tailrace = await (await services()).open();
  await expect(messaging(Promise.resolve(tailrace))).rejects.toMatchObject(coded('INVALID_OPTIONS', /resolves with/));
  await expect(messaging(blockingModel(memoryFeed()))).rejects.toMatchObject(coded('MISSING_CAPABILITY'));
  for (const options of [
    { name: '' },
    { name: '*' },
    { collection: 'a$b' },
    { retention: 0 },
    { retention: '7' },
    { heartbeat: 0 },
    { retension: 1 },
  ]) {
    await expect(messaging(tailrace, options)).rejects.toMatchObject(
      coded('INVALID_OPTIONS', new RegExp(Object.keys(options)[0])),
    );
  }
  expect(tailrace.status()).toEqual([]);
});

test('peers() lists the running processes, with their topics and status', async () => {
  const { join } = await services();
  const [web, mailer] = await Promise.all([join({ name: 'web' }), join({ name: 'mailer', heartbeat: '1h' })]);
  await mailer.listen('paid', () => Promise.reject(new Error('No')), { group: 'mail', retry: { attempts: 1 } });
  const price = await mailer.answer('price', () => 1);
  const process_ = {
    host: expect.any(String),
    pid: process.pid,
    startedAt: expect.any(Date),
    seenAt: expect.any(Date),
  };
  const state = expect.any(String);
  expect(await web.peers()).toEqual([
    {
      ...process_,
      name: 'mailer',
      status: 'live',
      topics: ['paid', 'price'],
      subscriptions: [
        { topic: 'paid', role: 'listen', group: 'mail', state },
        { topic: 'price', role: 'answer', state },
      ],
    },
    { ...process_, name: 'web', status: 'live', topics: [], subscriptions: [] },
  ]);

  await price.stop();
  await web.publish('paid', 1);
  await until(async () =>
    (await web.peers()).some(({ status, topics }) => status === 'failed' && topics.join() === 'paid'),
  );
  await mailer.close();
  expect((await web.peers()).map(({ name }) => name)).toEqual(['web']);
});

test.for(['close of the bus', 'close', 'drain'])('during a %s, a handler can still ask and publish', async (how) => {
  const { join, db } = await services();
  const [bus, other] = await Promise.all([join(), join()]);
  const [begun, closing] = [gate(), gate()];
  await other.answer('price', () => 7);
  const { upTo } = await hear(other, 'priced');
  const handler = async () => {
    begun.open();
    await closing.opened;
    await bus.publish('priced', await bus.request('price', null));
  };
  const subscription = await bus.listen('job', handler, { group: 'workers' });
  await other.publish('job', 1);
  await begun.opened;
  const unanswered = outcomeOf(bus.request('nobody', null));
  const idle = await bus.listen('idle', () => {});
  const closed = how === 'close of the bus' ? bus.close() : bus.tailrace[how]();
  await idle.closed;
  closing.open();
  await closed;

  expect(await upTo(7)).toEqual([7]);
  expect(await subscription.closed).toBeUndefined();
  expect(await unanswered).toMatchObject(coded('INVALID_STATE', /closed/));
  expect(bus.tailrace.status()).toEqual([]);
  expect(await db.collection('tailrace_messages.peers').countDocuments()).toBe(1);
  for (const call of [
    bus.publish('a', 1),
    bus.request('a', 1),
    bus.listen('a', () => {}),
    bus.answer('a', () => {}),
    bus.peers(),
  ].map(outcomeOf)) {
    expect(await call).toMatchObject(coded('INVALID_STATE'));
  }
  await bus.close();
});

test.for(['bus', 'tailrace'])('closing the %s finishes the publishes that nobody has awaited', async (which) => {
  const { join, stored } = await services();
  const bus = await join();
  const publishing = Promise.all(range(2500).map((n) => bus.publish('count', n)));
  await (which === 'bus' ? bus : bus.tailrace).close();
  expect(await stored.countDocuments()).toBe(2500);
  expect(await publishing).toHaveLength(2500);
});

test('a handler may close its own bus, and its answer is still sent', async () => {
  const { join } = await services();
  const [web, worker] = await Promise.all([join(), join()]);
  await worker.answer('quit', () => worker.close().then(() => 'bye'));
  expect(await web.request('quit', null)).toBe('bye');
  await until(() => worker.tailrace.status().length === 0);
});

test('a close takes along a listener that is still starting, and leaves other subscriptions alone', async () => {
  const bus = await (await services()).join();
  await bus.tailrace.subscribe({ id: 'orders', collection: 'orders', handler() {} });
  const listening = bus.listen('job', () => {}, { group: 'workers' });
  await bus.close();
  expect(await (await listening).closed).toBeUndefined();
  expect(bus.tailrace.status().map(({ id }) => id)).toEqual(['orders']);
});

test('two handlers may close their bus at once', async () => {
  const bus = await (await services()).join({}, { stopTimeout: '1h' });
  const both = gate();
  let calls = 0;
  const handler = async () => {
    if (++calls === 2) both.open();
    await both.opened;
    await bus.close();
  };
  await Promise.all([bus.listen('quit', handler), bus.listen('quit', handler, { group: 'workers' })]);
  await bus.publish('quit', null);
  await until(() => bus.tailrace.status().length === 0);
  expect(calls).toBe(2);
});

test('listening again replaces a failed listener, so the process is healthy again', async () => {
  const bus = await (await services()).join();
  const failing = await bus.listen('job', () => Promise.reject(new Error('No')), { retry: { attempts: 1 } });
  await bus.publish('job', 1);
  await failing.closed;
  expect(bus.tailrace.health().live).toBe(false);
  const again = await Promise.all([hear(bus, 'job'), hear(bus, 'job')]);
  expect(again.map(({ subscription }) => subscription.id)).toEqual([failing.id, 'tailrace_messages/job/local/2']);
  expect([bus.tailrace.health().live, (await bus.peers())[0].status]).toEqual([true, 'live']);
});

test('documents that no bus has written hold up neither the requests nor peers()', async () => {
  const { db, join, stored, noticesOf } = await services();
  const bus = await join();
  const subscription = await bus.answer('ask', () => 'yes');
  await stored.insertOne({ kind: 'request', topic: 'ask', to: '' });
  await db.collection('tailrace_messages.peers').insertOne({ deleteAt: new Date(Date.now() + 60_000) });
  await subscription.caughtUp();
  expect(noticesOf('skipped')).toMatchObject([{ error: coded('INVALID_DOCUMENT') }]);
  expect([await bus.request('ask', null), (await bus.peers()).length]).toEqual(['yes', 1]);
});
