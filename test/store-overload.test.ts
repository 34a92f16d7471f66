import { setTimeout as sleep } from 'node:timers/promises';
import { Records } from '@tailrace/core/internal';
import { memoryStore, mongoStore } from '@tailrace/starter';
import { startReplicaSet, until } from '@tailrace/test-rig';
import { expect, onTestFinished, test } from 'vitest';
import { collect, range, scene } from './support/scene.ts';
import { virtualTime } from './simulation/virtual-time.ts';

/** A store that works on one call at a time, in the order of their arrival, as behind a pool of one connection. */
function slowStore(wait) {
  const inner = memoryStore();
  const load = { calls: 0, waiting: 0, mostWaiting: 0 };
  let last = Promise.resolve();
  async function inTurn(call) {
    load.calls++;
    load.mostWaiting = Math.max(load.mostWaiting, ++load.waiting);
    await (last = last.then(wait));
    load.waiting--;
    return call();
  }
  const store = {
    get: (key) => inTurn(() => inner.get(key)),
    put: (record, expected) => inTurn(() => inner.put(record, expected)),
    delete: (key, expected) => inTurn(() => inner.delete(key, expected)),
    async *list(prefix) {
      yield* await inTurn(() => inner.list(prefix));
    },
  };
  return { store, load };
}

test('500 subscriptions at once on a slow store are only slowed down', { timeout: 240_000 }, async () => {
  // Every write would wake 500 cursors, so the other tests' server is spared.
  const server = await startReplicaSet();
  onTestFinished(() => server.stop());
  const { open, db, noticesOf, fatal, cursors } = await scene(server.url());
  const { store, load } = slowStore(() => sleep(5));
  const tailrace = await open({ store });
  const all = await Promise.all(range(500).map((id) => collect(tailrace, { id: String(id) })));
  await db.collection('orders').insertOne({ _id: 1 });
  await until(() => all.every(({ ids }) => ids().length > 0), { timeout: 180_000 });
  expect([noticesOf('lease-lapsed'), noticesOf('expelled'), fatal]).toEqual([[], [], []]);
  expect(noticesOf('store-waiting').length).toBeGreaterThan(0);
  await tailrace.close();
  expect(load.mostWaiting).toBeLessThanOrEqual(24);
  await until(async () => (await cursors()).length === 0, { message: 'the cursors to go' });
});

const callerOf = (store, notices = [], urgent = false) =>
  new Records(store, { signal: new AbortController().signal, notify: (notice) => notices.push(notice), urgent }).store;

test.for([50, 700, 3000])(
  'calls to a store that takes %i ms for each are hardly ever repeated, and a heartbeat goes first',
  async (ms) => {
    using time = virtualTime(1);
    const { store, load } = slowStore(() => time.sleep(ms));
    const notices = [];
    let answered = 0;
    for (const key of range(200))
      void callerOf(store, notices)
        .get(String(key))
        .then(() => answered++);
    await time.advance(10 * ms);
    const before = answered;
    let ahead;
    void callerOf(store, [], true)
      .get('heartbeat')
      .then(() => (ahead = answered - before));
    await time.advance(200 * ms);
    expect(answered).toBe(200);
    expect(Math.max(ahead, load.mostWaiting)).toBeLessThanOrEqual(17);
    expect(load.calls).toBeLessThanOrEqual(210);
    const warnings = notices.filter(({ type, repeated }) => type === 'store-waiting' && !repeated);
    expect(warnings.length).toBeGreaterThan(0);
    expect(warnings.length).toBeLessThanOrEqual(1 + time.now / 10_000);
  },
);

test('calls that are never answered do not pile up, and do not hold the others up once the store is back', async () => {
  using time = virtualTime(1);
  let [isDown, calls, answered] = [true, 0, 0];
  const store = { ...memoryStore(), get: () => (calls++, isDown ? new Promise(() => {}) : time.sleep(1)) };
  for (const key of range(200))
    void callerOf(store)
      .get(String(key))
      .then(() => answered++);
  await time.advance(15_000);
  expect(calls).toBeLessThanOrEqual(12);
  isDown = false;
  await time.advance(3000);
  expect(answered).toBe(200);
});

test('callers that stop one after another send no burst, and their unanswered calls hold nobody up for long', async () => {
  using time = virtualTime(1);
  let [isDown, calls, answered] = [true, 0, false];
  const store = { ...memoryStore(), get: () => (calls++, isDown ? new Promise(() => {}) : time.sleep(1)) };
  const stops = range(200).map(() => new AbortController());
  for (const { signal } of stops) new Records(store, { signal, notify() {} }).store.get('key').catch(() => {});
  for (const stop of stops) {
    await time.advance(1);
    stop.abort();
  }
  expect(calls).toBe(4);
  isDown = false;
  void callerOf(store)
    .get('key')
    .then(() => (answered = true));
  await time.advance(2100);
  expect(answered).toBe(true);
});

test(
  '10,000 dead letters are not read to list the ids, and are forgotten however long that takes',
  { timeout: 180_000 },
  async () => {
    const { open, db, records } = await scene();
    const inner = mongoStore(db);
    let valuesRead = 0;
    let slowUntil = 0;
    const store = {
      ...inner,
      get: (key) => (valuesRead++, inner.get(key)),
      async *list(prefix) {
        for await (const record of inner.list(prefix)) yield (valuesRead++, record);
      },
      async delete(key, expected) {
        if (performance.now() < slowUntil) await sleep(1000);
        return inner.delete(key, expected);
      },
    };
    const tailrace = await open({ store });
    await (await collect(tailrace)).subscription.stop();
    const prefix = `subscriptions/${db.databaseName}/job/dead/letter/`;
    await records.insertMany(range(10_000).map((id) => ({ _id: prefix + id, revision: 'r', value: '{"format":1}' })));

    valuesRead = 0;
    // The root, and one record that shows that this wrapper keeps the keys.
    expect([await tailrace.storedIds(), valuesRead]).toEqual([['job'], 2]);
    // Longer than the deadline of an operation that has no answer.
    slowUntil = performance.now() + 21_000;
    await tailrace.admin('job').forget();
    expect([await records.countDocuments(), await tailrace.storedIds()]).toEqual([1, []]);
    expect(valuesRead).toBeLessThan(100);
  },
);
