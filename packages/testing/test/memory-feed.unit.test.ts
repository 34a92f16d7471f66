import { blockingModel } from '@tailrace/blocking';
import { catchUp } from '@tailrace/catch-up';
import { competing } from '@tailrace/competing';
import { memoryStore, Positions } from '@tailrace/core';
import { durable } from '@tailrace/durable';
import { until } from '@tailrace/test-rig';
import { memoryFeed } from '@tailrace/testing';
import { expect, onTestFinished, test, vi } from 'vitest';

async function subscribe(feed, options = {}, store = memoryStore()) {
  const model = blockingModel(durable(catchUp(feed), { store }), { onFatal() {} });
  onTestFinished(() => model.close());
  const changes = [];
  const handler = (change) => void changes.push(change);
  const subscription = await model.subscribe({ id: 'job', collection: 'orders', handler, ...options });
  const seen = () => subscription.caughtUp().then(() => changes.map(({ type, id }) => `${type} ${id}`));
  return { subscription, changes, seen };
}

test('a document without an _id gets one', async () => {
  const feed = memoryFeed();
  const { seen, changes } = await subscribe(feed);
  const id = feed.insert('orders', { total: 1 });
  expect(await seen()).toEqual([`insert ${id}`]);
  expect(changes[0].document).toEqual({ _id: id, total: 1 });
});

test('neither the writer nor a handler can alter what is stored', async () => {
  const feed = memoryFeed();
  const first = await subscribe(feed, { handler: ({ document }) => document.tags.push('handler') });
  const order = { _id: 1, tags: ['a'] };
  feed.insert('orders', order);
  order.tags.push('writer');
  await first.seen();
  const second = await subscribe(feed, { start: 'snapshot' });
  await second.seen();
  expect(second.changes[0].document.tags).toEqual(['a']);
});

test('with one attempt, caughtUp rejects with what the handler threw', async () => {
  const feed = memoryFeed();
  const cause = new Error('no stock');
  const { seen } = await subscribe(feed, { retry: { attempts: 1 }, handler: () => Promise.reject(cause) });
  feed.insert('orders', {});
  await expect(seen()).rejects.toMatchObject({ code: 'HANDLER_FAILED', cause });
});

test('lost history fails a subscription, and also its next subscribe', async () => {
  const [feed, store] = [memoryFeed(), memoryStore()];
  const { subscription } = await subscribe(feed, {}, store);
  feed.loseHistory();
  expect(await subscription.closed).toMatchObject({ code: 'HISTORY_LOST' });
  await expect(subscribe(feed, {}, store)).rejects.toMatchObject({ code: 'HISTORY_LOST' });
});

test('skipping lost history keeps what was written after subscribe', async () => {
  const [feed, store] = [memoryFeed(), memoryStore()];
  await (await subscribe(feed, {}, store)).subscription.stop();
  feed.insert('orders', { _id: 'lost' });
  feed.loseHistory();
  const onGap = vi.fn();
  const { seen } = await subscribe(feed, { onHistoryLost: 'skip', onGap }, store);
  feed.insert('orders', { _id: 'kept' });
  expect(await seen()).toEqual(['insert kept']);
  expect(onGap.mock.calls.map(([{ reason }]) => reason)).toEqual(['history-lost']);
});

test('lost history is rebuilt from a snapshot', async () => {
  const feed = memoryFeed();
  const { seen } = await subscribe(feed, { onHistoryLost: 'snapshot' });
  feed.insert('orders', { _id: 1 });
  feed.loseHistory();
  expect(await seen()).toEqual(['snapshot 1']);
});

test('a drop under a scan does not pass for its end', async () => {
  const feed = memoryFeed();
  for (let _id = 0; _id < 5000; _id++) feed.insert('orders', { _id });
  const handler = ({ id }) => id === 0 && feed.drop('orders');
  const onSnapshot = vi.fn();
  const { subscription } = await subscribe(feed, {
    start: 'snapshot',
    snapshot: { pageSize: 10 },
    handler,
    onSnapshot,
  });
  expect(await subscription.closed).toMatchObject({ code: 'COLLECTION_DROPPED' });
  expect(onSnapshot.mock.calls.map(([{ phase }]) => phase)).toEqual(['begin']);
});

test('two models share its partitions through a snapshot and a repartition', async () => {
  const [feed, store] = [memoryFeed(), memoryStore()];
  const ids = Array.from({ length: 90 }, (_, at) => at);
  const insert = (from, to) => ids.slice(from, to).forEach((_id) => feed.insert('orders', { _id }));
  const seen = [];
  const handler = ({ id }) => void seen.push(id);
  const checkpoint = { every: 10, quietEvery: 50 };
  const lease = { heartbeat: 100 };
  function join() {
    const model = blockingModel(competing(durable(catchUp(feed), { store, checkpoint }), { store, lease }));
    onTestFinished(() => model.close());
    return model.subscribe({ id: 'job', collection: 'orders', start: 'snapshot', partitions: 4, handler });
  }

  insert(0, 30);
  const [first, second] = [await join(), await join()];
  const positions = second.capability(Positions);
  await until(async () =>
    (await second.describe()).partitions.every(({ position }) => !positions.inSnapshot(position)),
  );
  insert(30, 60);
  await first.repartition(3);
  insert(60, 90);
  await first.caughtUp();
  expect(new Set(seen)).toEqual(new Set(ids));
});

test('a position from another feed is refused', async () => {
  const store = memoryStore();
  await (await subscribe(memoryFeed(), {}, store)).subscription.stop();
  await expect(subscribe(memoryFeed(), {}, store)).rejects.toMatchObject({ code: 'POSITION_MISMATCH' });
});

test.for([
  { pipeline: [{ $match: { operationType: 'insert' } }] },
  { where: { $or: [{ a: 1 }, { $expr: { $gt: ['$a', '$b'] } }] } },
  { where: { a: { $not: { $mod: [2, 0] } } } },
  { where: { $jsonSchema: { required: ['a'] } } },
])('a filter that needs a server is refused by subscribe: %j', async (filter) => {
  await expect(subscribe(memoryFeed(), { filter })).rejects.toMatchObject({ code: 'UNSUPPORTED_SOURCE' });
});

test.for(['now', 'snapshot'])('a document that only a server can judge ends a subscription from %s', async (start) => {
  const feed = memoryFeed();
  feed.insert('orders', { _id: 1, name: 'ADA' });
  const filter = { where: { name: 'ada' }, collation: { locale: 'en', strength: 2 } };
  const { subscription, changes } = await subscribe(feed, { start, filter });
  feed.insert('orders', { _id: 2, name: 'Ada' });
  expect(await subscription.closed).toMatchObject({ code: 'UNSUPPORTED_SOURCE' });
  expect(changes).toEqual([]);
});

test('a write that a server would refuse, or that finds nothing, throws and changes nothing', async () => {
  const feed = memoryFeed();
  feed.insert('orders', { _id: 1, total: 1, tags: [] });
  const { seen } = await subscribe(feed);
  const cycle = {};
  Object.assign(cycle, { cycle });
  const update = (operators) => () => feed.update('orders', 1, operators);
  expect(() => feed.insert('orders', { _id: 1 })).toThrow(/INVALID_STATE.*already/);
  expect(() => feed.insert('orders', [{ _id: 2 }])).toThrow(/one object/);
  expect(() => feed.insert({ _id: 2 }, {})).toThrow(/collection must be/);
  expect(() => feed.insert('orders', cycle)).toThrow(/no cycle/);
  expect(() => feed.delete('orders', '1')).toThrow(/INVALID_STATE.*no document/);
  expect(() => feed.replace('orders', 1, { _id: 2 })).toThrow(/_id must be/);
  expect(update({ total: 2 })).toThrow(/\$set/);
  expect(update({ $push: { tags: 'a' } })).toThrow(/no option "\$push"/);
  expect(update({ $set: { _id: 2 } })).toThrow(/change _id/);
  expect(update({ $set: { a: 1, 'total.net': 2 } })).toThrow(/cannot reach/);
  expect(update({ $set: { 'tags.length': 0 } })).toThrow(/cannot reach/);
  expect(update({ $set: { 'tags.$': 0 } })).toThrow(/names and indexes/);
  expect(update({ $set: { a: {} }, $unset: { 'a.b': 1 } })).toThrow(/overlap/);
  expect(update({ $inc: { tags: 1 } })).toThrow(/plain numbers/);
  expect(await seen()).toEqual([]);
});

test('delivery needs no timer, and a closed model leaves none', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const feed = memoryFeed();
  const model = blockingModel(feed);
  const handler = vi.fn();
  const subscription = await model.subscribe({ id: 'job', collection: 'orders', durable: false, handler });
  feed.insert('orders', {});
  await subscription.caughtUp();
  await model.close();
  expect(handler).toHaveBeenCalledOnce();
  expect(vi.getTimerCount()).toBe(0);
});
