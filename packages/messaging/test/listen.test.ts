import { Cursors } from '@tailrace/starter';
import { until } from '@tailrace/test-rig';
import { Long } from 'mongodb';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { hear, services } from '../../../test/support/buses.ts';
import { coded, gate, range } from '../../../test/support/scene.ts';

const byText = (a, b) => a.localeCompare(b);
const QUICK = { lease: { ttl: '4s', heartbeat: 100 } };
const ownsOf = ({ subscription }) => subscription.status().partitions.length;

test('each group gets each message once, and shares it between its processes by key', async () => {
  const { join } = await services();
  const buses = await Promise.all([join({}, QUICK), join({}, QUICK)]);
  const mailers = await Promise.all(buses.map((bus) => hear(bus, 'paid', { group: 'mailer', partitions: 4 })));
  const audit = await hear(buses[0], 'paid', { group: 'audit' });
  await until(() => mailers.every((mailer) => ownsOf(mailer) === 2));
  await buses[1].publishMany('paid', range(400), { key: (n) => n % 40 });

  await mailers[0].subscription.caughtUp();
  expect(await audit.upTo(399)).toEqual(range(400));
  const shares = mailers.map(({ payloads }) => payloads());
  expect(shares.flat().toSorted((a, b) => a - b)).toEqual(range(400));
  for (const key of range(40)) {
    const ofKey = shares.map((share) => share.filter((n) => n % 40 === key)).filter(({ length }) => length > 0);
    expect(ofKey).toEqual([range(10).map((n) => n * 40 + key)]);
  }
  expect(shares.map(({ length }) => length > 0)).toEqual([true, true]);
});

test('a group gets what was sent while it was down, and a new one may begin with all that is kept', async () => {
  const { join } = await services();
  const [sender, first] = await Promise.all([join(), join()]);
  await sender.publish('paid', 'before');
  const before = await hear(first, 'paid', { group: 'mailer' });
  await sender.publish('paid', 'running');
  expect(await before.upTo('running')).toEqual(['running']);
  await first.close();

  await sender.publish('paid', 'down');
  const second = await join();
  const [after, fresh] = await Promise.all([
    hear(second, 'paid', { group: 'mailer' }),
    hear(second, 'paid', { group: 'archive', start: 'snapshot' }),
  ]);
  await sender.publish('paid', 'end');
  expect(await after.upTo('end')).toEqual(['down', 'end']);
  await fresh.subscription.caughtUp();
  expect(fresh.payloads()).toEqual(['before', 'running', 'down', 'end']);
});

test('without a group every listener of every process gets it, and nothing is left behind', async () => {
  const { db, records, join } = await services();
  const buses = await Promise.all([join(), join()]);
  const heard = await Promise.all([...buses, buses[0]].map((bus) => hear(bus, 'flush')));
  await buses[0].publish('flush', 'cache');
  expect(await Promise.all(heard.map(({ upTo }) => upTo('cache')))).toEqual([['cache'], ['cache'], ['cache']]);
  expect(await records.countDocuments()).toBe(0);

  await buses[0].close();
  await buses[1].tailrace.close();
  const names = (await db.listCollections().toArray()).map(({ name }) => name);
  const counts = await Promise.all(names.map(async (name) => [name, await db.collection(name).countDocuments()]));
  expect(counts.filter(([, count]) => count > 0)).toEqual([['tailrace_messages', 1]]);
});

test("a message with `to` reaches that process's listeners alone, whoever owns their group", async () => {
  const { join, noticesOf } = await services();
  const buses = await Promise.all(['a', 'b'].map((name) => join({ name })));
  const alone = await Promise.all(buses.map((bus) => hear(bus, 'job')));
  const grouped = await Promise.all(buses.map((bus) => hear(bus, 'job', { group: 'workers' })));
  const counted = await hear(buses[0], 'job', { group: 'counter', transactional: true });
  for (const to of ['a', 'b', 'nobody']) await buses[0].publish('job', to, { to });
  await Promise.all([...alone, ...grouped, counted].map(({ subscription }) => subscription.caughtUp()));
  expect([...alone, ...grouped, counted].map(({ payloads }) => payloads())).toEqual([['a'], ['b'], ['a'], ['b'], []]);
  expect(noticesOf('skipped')).toMatchObject([
    { error: { message: expect.stringContaining('transactional listener') } },
  ]);
});

test('with concurrency, a slow key holds back only its own messages, and messages without a key hold back none', async () => {
  const bus = await (await services()).join();
  const slow = gate();
  const done = [];
  const handler = async ({ payload }) => {
    if (payload.startsWith('slow')) await slow.opened;
    done.push(payload);
  };
  await bus.listen('job', handler, { group: 'workers', concurrency: 8 });
  await bus.publishMany('job', ['slow a', 'next a'], { key: 'a' });
  await bus.publishMany('job', ['slow', 'free']);
  await bus.publish('job', 'only b', { key: 'b' });
  await until(() => done.length === 2);
  expect(done).toEqual(['free', 'only b']);
  slow.open();
  await until(() => done.length === 5);
  expect(done.filter((payload) => payload.endsWith(' a'))).toEqual(['slow a', 'next a']);
});

test('with batch, the handler gets lists', async () => {
  const bus = await (await services()).join();
  const batches = [];
  const handler = (messages) => void batches.push(messages.map(({ payload }) => payload));
  await bus.listen('count', handler, { group: 'loader', batch: { size: 4, wait: '30s' } });
  await bus.publishMany('count', range(8));
  await until(() => batches.length === 2);
  expect(batches).toEqual([range(4), range(4, 4)]);
});

test('a schema checks the payload, and dead letters hold back their key until they are retried', async () => {
  const bus = await (await services()).join();
  let isBroken = true;
  const done = [];
  const handler = ({ payload, headers }) => {
    if (isBroken && payload.n === 1) throw new Error('The mail service is down');
    done.push([payload.n, payload.size, headers.$h]);
  };
  const schema = z.object({ n: z.coerce.number(), size: z.instanceof(Long) }).refine(async () => true);
  const options = { group: 'mailer', schema, retry: { attempts: 2, min: 1 }, onFailure: 'dead-letter' };
  const subscription = await bus.listen('paid', handler, options);
  const size = Long.fromInt(9);
  for (const [n, key] of [
    ['1', 'a'],
    ['2', 'a'],
    ['x', 'b'],
    ['4', 'c'],
  ]) {
    await bus.publish('paid', { n, size }, { key, headers: { $h: n } });
  }
  await subscription.caughtUp();
  expect(done).toEqual([[4, size, '4']]);
  const letters = await subscription.deadLetters.list();
  expect(Object.fromEntries(letters.map(({ change, error }) => [change.document.payload.n, error?.message]))).toEqual({
    1: 'The mail service is down',
    2: undefined,
    x: expect.stringMatching(/INVALID_DOCUMENT.*"n"/),
  });

  isBroken = false;
  await subscription.deadLetters.retry();
  await until(() => done.length === 3);
  expect(done.slice(1)).toEqual([
    [1, size, '1'],
    [2, size, '2'],
  ]);
});

test('an expired message is reported and not delivered, also if it expires between two attempts', async () => {
  const { join, noticesOf, stored } = await services();
  const bus = await join();
  const schema = z.string();
  await (await hear(bus, 'code', { group: 'sms', schema })).subscription.stop();
  const ids = await bus.publishMany('code', ['stale', 7], { ttl: 1 });
  await bus.publish('code', 'fresh', { ttl: '1h' });
  const { upTo } = await hear(bus, 'code', { group: 'sms', schema, batch: { size: 10 } });
  expect(await upTo('fresh')).toEqual(['fresh']);
  const expected = { id: 'tailrace_messages/code/group/sms', topic: 'code', expiredAt: expect.any(Date) };
  expect(noticesOf('message-expired')).toMatchObject([
    { ...expected, messageId: ids[0], repeated: false },
    { ...expected, messageId: ids[1], repeated: true },
  ]);
  // They are kept, so that a group which has lost the oplog can still report them.
  expect(await stored.countDocuments({ deleteAt: { $exists: false } })).toBe(3);

  let calls = 0;
  const failing = await bus.listen('retried', () => Promise.reject(new Error(`Attempt ${++calls}`)), {
    retry: { min: 20, max: 50 },
  });
  await failing.caughtUp();
  const id = await bus.publish('retried', 1, { ttl: '2s' });
  await until(() => noticesOf('message-expired').some(({ messageId }) => messageId === id));
  expect(calls).toBeGreaterThan(0);
});

test("a group's handle pauses, stops, drains and fails both of its subscriptions", async () => {
  const { join, fatal } = await services();
  const bus = await join({ name: 'me' });
  const states = () =>
    bus.tailrace
      .status()
      .filter(({ id }) => id.includes('/job/'))
      .map(({ state }) => state);
  const { subscription, payloads } = await hear(bus, 'job', { group: 'workers' });
  await expect(hear(bus, 'job', { group: 'workers' })).rejects.toMatchObject(coded('DUPLICATE_ID'));
  await subscription.pause();
  expect(states()).toEqual(['paused', 'paused']);
  await bus.publish('job', 'direct', { to: 'me' });
  await bus.publish('job', 'shared');
  await subscription.resume();
  expect(await subscription.drain()).toEqual({ done: true, handled: 2, reason: undefined });
  expect(payloads().toSorted(byText)).toEqual(['direct', 'shared']);
  expect([await subscription.closed, states()]).toEqual([undefined, []]);

  const again = await hear(bus, 'job', { group: 'workers' });
  await bus.tailrace.admin(again.subscription.id).forget();
  expect([await again.subscription.closed, states()]).toEqual([undefined, []]);

  const failing = await bus.listen('job', () => Promise.reject(new Error('No')), {
    group: 'workers',
    retry: { attempts: 1 },
  });
  await bus.publish('job', 1);
  expect(await failing.closed).toMatchObject(coded('HANDLER_FAILED'));
  expect(states()).toEqual(['failed']);
  expect(fatal).toHaveLength(1);
});

test.for([
  [{ partitions: 2 }, /partitions needs a group/],
  [{ transactional: true }, /transactional needs a group/],
  [{ onFailure: 'dead-letter', retry: { attempts: 1 } }, /'dead-letter' needs a group/],
  [{ group: '' }, /group must be/],
  [{ grup: 'a' }, /Did you mean "group"/],
  [{ group: 'a', batch: { wholeTransactions: true } }, /no option "wholeTransactions"/],
  [{ group: 'a', concurrency: 0 }, /concurrency must be/],
  [{ group: 'a', partitions: 0 }, /partitions must be/],
  [{ group: 'a', schema: {} }, /Standard Schema/],
  ['mailer', /object of options/],
])('listen refuses %o, and leaves nothing running', async ([options, message]) => {
  const bus = await (await services()).join();
  await expect(bus.listen('job', () => {}, options)).rejects.toMatchObject(coded('INVALID_OPTIONS', message));
  expect(bus.tailrace.status()).toHaveLength(1);
});

test("all topics, groups and answers share one cursor, with the process's other subscriptions", async () => {
  const { join, cursors } = await services();
  const bus = await join();
  const heard = await Promise.all(
    range(24).map((n) => hear(bus, `topic-${n}`, n % 2 ? { group: 'g', partitions: 2 } : {})),
  );
  await Promise.all(range(6).map((n) => bus.answer(`ask-${n}`, () => n)));
  await bus.tailrace.subscribe({ id: 'orders', collection: 'orders', handler() {} });
  await Promise.all(range(24).map((n) => bus.publish(`topic-${n}`, n)));
  expect(await Promise.all(heard.map(({ upTo }, n) => upTo(n)))).toEqual(range(24).map((n) => [n]));
  expect(await Promise.all(range(6).map((n) => bus.request(`ask-${n}`, null)))).toEqual(range(6));
  await until(async () => bus.tailrace.capability(Cursors).list().length === 1 && (await cursors()).length === 1);
});

test('a quiet topic is not taken for a dead connection', async () => {
  const { join, noticesOf } = await services();
  const bus = await join({ heartbeat: '1h' }, { watchdog: { timeout: '2s' } });
  const { subscription, upTo } = await hear(bus, 'quiet');
  await subscription.caughtUp();
  const quietSince = Date.now();
  const states = new Set();
  await until(() => states.add(subscription.status().state) && Date.now() - quietSince > 5000);
  await bus.publish('quiet', 'at last');
  await upTo('at last');
  expect([[...states], noticesOf('reopening')]).toEqual([['live'], []]);
});
