// Runs under Jest. Its sandbox is another realm than Node's own modules, `structuredClone` and `fetch` are in.

import { EventEmitter, once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { blockingModel, type HandlerContext, type StandardSchema } from '@tailrace/blocking';
import { catchUp } from '@tailrace/catch-up';
import { competing } from '@tailrace/competing';
import { memoryStore, TailraceError, type Change, type CheckpointStore } from '@tailrace/core';
import { durable } from '@tailrace/durable';
import { toJson } from '@tailrace/sync';
import { checkpointStoreSuite, memoryFeed, testChange, testContext } from '@tailrace/testing';

interface Order {
  _id: string;
  total: number;
  tags?: string[];
  address?: { city: string };
  paidAt?: Date;
}

const ORDER: Order = { _id: 'a', total: 12, tags: ['gift'], address: { city: 'Oslo' }, paidAt: new Date(0) };
const ORDERS = { id: 'job', collection: 'orders' };

function stack() {
  const [feed, store] = [memoryFeed({ keepImages: true }), memoryStore()];
  return { feed, model: blockingModel(competing(durable(catchUp(feed), { store }), { store }), { onFatal() {} }) };
}

function recorder() {
  const documents: Order[] = [];
  return { documents, handler: (change: Change<Order>) => change.removed || documents.push(change.document) };
}

jest.setTimeout(30_000);
afterEach(() => jest.useRealTimers());

test('a handler is called as a function', () => {
  const describeCall = (change: Change<Order>, { attempt }: HandlerContext) => `${change.type} ${change.id} ${attempt}`;
  expect(describeCall(testChange({ document: ORDER }), testContext())).toBe('insert a 1');
  expect(describeCall(testChange<Order>({ type: 'delete', id: 'b' }), testContext({ attempt: 3 }))).toBe('delete b 3');
});

test('a mock gets a snapshot row and a change, and `await using` closes the model', async () => {
  const { feed, model } = stack();
  const handler = jest.fn<void, [Change<Order>]>();
  feed.insert('orders', ORDER);
  {
    await using closing = model;
    const job = await closing.subscribe<Order>({ ...ORDERS, start: 'snapshot', handler });
    await job.caughtUp();
    feed.update('orders', 'a', { $inc: { total: 1 } });
    await job.caughtUp();
  }
  expect(handler.mock.calls.map(([change]) => change.document)).toStrictEqual([ORDER, { ...ORDER, total: 13 }]);
  await expect(model.subscribe({ ...ORDERS, handler() {} })).rejects.toThrow(TailraceError);
});

test("an error's cause is typed, whatever the project's target", () => {
  expect(new TailraceError('UNEXPECTED', 'It broke.', { cause: 7 }).cause).toBe(7);
});

test("documents and options from Node's realm are read as the test's own", async () => {
  const { feed, model } = stack();
  await using _ = model;
  const { documents, handler } = recorder();
  const filter = { where: { 'address.city': /^O/, paidAt: { $lte: new Date(0) }, address: { city: 'Oslo' } } };
  const job = await model.subscribe<Order>({ ...structuredClone({ ...ORDERS, filter }), handler });
  feed.insert('orders', structuredClone(ORDER));
  feed.insert('orders', structuredClone({ ...ORDER, _id: 'b', address: { city: 'Rome' } }));
  await job.caughtUp();
  expect(documents).toStrictEqual([ORDER]);
});

test("a nested projection from Node's realm that drops the key is refused", async () => {
  await using model = stack().model;
  const filter = structuredClone({ project: { address: { city: 0 } } });
  const subscribing = model.subscribe({ ...ORDERS, filter, keyBy: 'address.city', concurrency: 2, handler() {} });
  await expect(subscribing).rejects.toMatchObject({ code: 'INVALID_OPTIONS' });
});

test("a row from Node's realm keeps its values in JSON", () => {
  const row = structuredClone({ tags: new Set(['gift']), sizes: new Map([['s', 1]]), at: new Date(0) });
  expect(toJson(row)).toBe('{"tags":["gift"],"sizes":{"s":1},"at":"1970-01-01T00:00:00.000Z"}');
});

test("a schema's promise from Node's realm is awaited", async () => {
  const { feed, model } = stack();
  await using _ = model;
  const { documents, handler } = recorder();
  const value = { _id: 'a', total: 0 };
  const schema: StandardSchema<Order> = {
    '~standard': { version: 1, vendor: 'test', validate: () => nextTurn({ value }) },
  };
  const job = await model.subscribe({ ...ORDERS, schema, handler });
  feed.insert('orders', ORDER);
  await job.caughtUp();
  expect(documents).toStrictEqual([value]);
});

test("an error from Node's realm is stored with its name and message", async () => {
  const { feed, model } = stack();
  await using _ = model;
  const handler = () => Promise.reject(structuredClone(new RangeError('too much')));
  const job = await model.subscribe({ ...ORDERS, retry: { attempts: 1 }, onFailure: 'dead-letter', handler });
  feed.insert('orders', ORDER);
  await job.caughtUp();
  const letters = await model.admin('job').deadLetters.list();
  expect(letters).toMatchObject([{ error: { name: 'RangeError', message: 'too much' } }]);
});

test('changes flow while the timers are fake and stand still', async () => {
  jest.useFakeTimers();
  const feed = memoryFeed();
  await using model = blockingModel(durable(catchUp(feed), { store: memoryStore() }));
  const [one, batch] = [recorder(), recorder()];
  feed.insert('orders', ORDER);
  const jobs = [
    await model.subscribe<Order>({ ...ORDERS, start: 'snapshot', handler: one.handler }),
    await model.subscribe<Order>({ ...ORDERS, id: 'batch', batchHandler: (changes) => changes.forEach(batch.handler) }),
  ];
  for (const job of jobs) await job.caughtUp();
  feed.insert('orders', { _id: 'b', total: 1 });
  for (const job of jobs) await job.caughtUp();
  expect([one, batch].map(({ documents }) => documents.map(({ _id }) => _id))).toEqual([['a', 'b'], ['b']]);
});

test('a backfill in a shared subscription ends when the fake timers advance by themselves', async () => {
  jest.useFakeTimers({ advanceTimers: true });
  const { feed, model } = stack();
  await using _ = model;
  const { documents, handler } = recorder();
  feed.insert('orders', ORDER);
  const job = await model.subscribe<Order>({ ...ORDERS, partitions: 2, handler });
  await job.backfill();
  await job.caughtUp();
  expect(documents).toEqual([ORDER]);
});

test('fake timers skip the wait for a retry', async () => {
  jest.useFakeTimers();
  const feed = memoryFeed();
  const notices = new EventEmitter();
  await using model = blockingModel(feed, { onNotice: ({ type }) => notices.emit(type) });
  const handler = jest.fn<Promise<void>, []>().mockRejectedValueOnce(new Error('down')).mockResolvedValue();
  const job = await model.subscribe({ ...ORDERS, durable: false, retry: { min: '1h', max: '1h' }, handler });
  feed.insert('orders', ORDER);
  await once(notices, 'retrying');
  expect(handler).toHaveBeenCalledTimes(1);
  await jest.advanceTimersByTimeAsync(3_600_000);
  await job.caughtUp();
  expect(handler).toHaveBeenCalledTimes(2);
});

describe("a store whose records are from Node's realm", () => {
  function cloningStore(): CheckpointStore {
    const store = memoryStore();
    return {
      get: async (key) => structuredClone(await store.get(key)),
      put: (record, expected) => store.put(structuredClone(record), expected),
      delete: (key, expected) => store.delete(key, expected),
      list: (prefix) => store.list(prefix),
    };
  }
  checkpointStoreSuite(cloningStore, { test });
});
