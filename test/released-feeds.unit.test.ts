import { blockingModel } from '@tailrace/blocking';
import { catchUp } from '@tailrace/catch-up';
import { competing } from '@tailrace/competing';
import { memoryStore } from '@tailrace/core';
import { durable } from '@tailrace/durable';
import { memoryFeed } from '@tailrace/testing';
import { expect, onTestFinished, test } from 'vitest';
import { forTenant, listFeed, readPartition, Recording, reporting } from './support/released-feeds.ts';

/** The whole stack, with `wrap(feed, place)` around the source and around each layer. */
function stackOn(source, wrap = (feed) => feed, store = memoryStore()) {
  const lease = { ttl: '5s', heartbeat: 25 };
  const stored = durable(wrap(catchUp(wrap(source, 'source')), 'catch-up'), { store, checkpoint: { every: 5 } });
  const model = blockingModel(wrap(competing(wrap(stored, 'durable'), { store, lease }), 'competing'));
  onTestFinished(() => model.close());
  return model;
}

async function subscribe(model, options = {}) {
  const handled = [];
  const handler = ({ type, id }) => void handled.push(`${type} ${id}`);
  return { handled, subscription: await model.subscribe({ id: 'job', collection: 'orders', handler, ...options }) };
}

const PLACES = ['source', 'catch-up', 'durable', 'competing'];

test('wrappers that take a request work between all layers, through a snapshot, a rebuild and a repartition', async () => {
  const feed = memoryFeed();
  const wrappers = {};
  const model = stackOn(feed, (inner, place) => (wrappers[place] = new Recording(inner)));
  for (const _id of [1, 2, 3]) feed.insert('orders', { _id });
  const ends = [];
  const onSnapshot = ({ phase }) => {
    if (phase === 'end') ends.push(phase);
  };
  const options = { start: 'snapshot', partitions: 2, onDrop: 'snapshot', onSnapshot };
  const { handled, subscription } = await subscribe(model, options);
  await subscription.caughtUp();
  expect(handled.splice(0).toSorted((a, b) => a.localeCompare(b))).toEqual(['snapshot 1', 'snapshot 2', 'snapshot 3']);
  expect(ends.length).toBeGreaterThan(0);

  await subscription.repartition(3);
  feed.insert('orders', { _id: 4 });
  await subscription.caughtUp();
  expect(handled.splice(0)).toEqual(['insert 4']);

  const { generation } = await subscription.describe();
  feed.drop('orders');
  await expect.poll(async () => (await subscription.describe()).generation).toBeGreaterThan(generation);
  feed.insert('orders', { _id: 5 });
  await subscription.caughtUp();
  expect(handled.map((text) => text.split(' ')[1])).toContain('5');
});

test('such a wrapper gets every field that a request had', async () => {
  const feed = memoryFeed();
  const wrappers = {};
  const model = stackOn(feed, (inner, place) => (wrappers[place] = new Recording(inner)));
  const { subscription } = await subscribe(model, { partitions: 2, keyBy: '_id' });
  await expect.poll(() => wrappers['catch-up'].runs.length).toBe(2);
  const { position } = (await subscription.describe()).partitions[0];

  const asked = {
    id: 'job',
    source: { collection: 'orders' },
    filter: {},
    durable: true,
    onHistoryLost: 'fail',
    onDrop: 'fail',
    snapshot: { readFrom: 'primary', pageSize: 2000 },
    keyBy: '_id',
    needs: { deadLetters: false, transactions: false },
    draining: expect.any(AbortSignal),
    signal: expect.any(AbortSignal),
    notify: expect.any(Function),
  };
  const first = { images: 'auto', start: 'now', partition: { index: 0, count: 2 }, fence: 0 };
  expect(wrappers['catch-up'].prepared).toEqual([{ ...asked, ...first }]);
  expect(wrappers['catch-up'].runs.find(({ partition }) => partition.index === 1)).toEqual({
    ...asked,
    images: 'latest',
    start: position,
    preparedAt: position,
    origin: position,
    generation: 1,
    fence: 1,
    partition: { index: 1, count: 2 },
    stopTimeoutMs: 10_000,
    lease: expect.objectContaining({ member: expect.any(String), ttlMs: 5000 }),
    startOver: expect.any(Function),
    meet: expect.any(Function),
    storeSoon: expect.any(Function),
    backfills: expect.any(Object),
  });
});

test.for(PLACES)('a wrapper around the %s layer can change the filter, and pass on a field of its own', async (at) => {
  const feed = memoryFeed();
  const source = new Recording(feed);
  const spreadable = { ...feed, prepare: source.prepare.bind(source), run: source.run.bind(source) };
  const { handled, subscription } = await subscribe(
    stackOn(spreadable, (inner, place) => (place === at ? forTenant(inner, 'acme') : inner)),
  );
  feed.insert('orders', { _id: 1, tenant: 'other' });
  feed.insert('orders', { _id: 2, tenant: 'acme' });
  await subscription.caughtUp();
  expect(handled).toEqual(['insert 2']);
  expect([source.prepared[0].tenant, source.runs[0].tenant]).toEqual(['acme', 'acme']);
});

test.for(PLACES)('a wrapper that spreads the %s layer and replaces its run is not bypassed', async (at) => {
  const reported = [];
  const wrap = (inner, place) => (place === at ? reporting(inner, (type) => reported.push(type)) : inner);
  const { subscription } = await subscribe(stackOn(memoryFeed(), wrap));
  await expect.poll(() => subscription.status().state).toBe('live');
  expect(reported).toContain('opened');
});

test('a source that takes a request gives its snapshot and its changes, and resumes', async () => {
  const [ids, store] = [[1], memoryStore()];
  const options = { start: 'snapshot', snapshot: { pageSize: 99 } };
  const first = await subscribe(stackOn(listFeed(ids), undefined, store), options);
  ids.push(2);
  await first.subscription.caughtUp();
  await first.subscription.stop();
  ids.push(3);
  const second = await subscribe(stackOn(listFeed(ids), undefined, store), options);
  await second.subscription.caughtUp();
  expect([first.handled, second.handled]).toEqual([['snapshot 99', 'insert 2'], ['insert 3']]);
});

test('a program that prepares and runs a feed by itself keeps its own partition and fence', async () => {
  const ids = Array.from({ length: 20 }, (_, id) => id);
  const [first, second] = await Promise.all(
    [0, 1].map((index) => {
      const feed = memoryFeed();
      const write = () => ids.forEach((_id) => feed.insert('orders', { _id }));
      return readPartition(durable(catchUp(feed), { store: memoryStore() }), index, 2, write);
    }),
  );
  expect([...first.ids, ...second.ids].toSorted((a, b) => a - b)).toEqual(ids);
  expect([first.ids.length > 0, second.ids.length > 0, second.fence]).toEqual([true, true, 7]);
});

test('what a wrapper sets in prepare reaches a source below the other layers', async () => {
  const source = new Recording(memoryFeed());
  const store = memoryStore();
  const inner = durable(catchUp(source), { store });
  const own = { partitions: 'its own', lease: { member: 'me', isHeldBy: async () => true, isAwaited: () => false } };
  const prepare = async (request) => ({ ...(await inner.prepare({ ...request, fence: 3, ...own })), ...own });
  const model = blockingModel({ ...inner, prepare });
  onTestFinished(() => model.close());
  await subscribe(model);
  expect(source.prepared).toMatchObject([{ ...own, fence: 3 }]);
  await expect.poll(() => source.runs).toMatchObject([own]);
});

test('a wrapper can open the next reader of a partition before it drains the last', async () => {
  const feed = memoryFeed();
  let handOver;
  const overlapping = {
    ...feed,
    async run(request, consume) {
      const first = new AbortController();
      let start = request.start;
      const ended = feed.run({ ...request, draining: first.signal }, (reader) =>
        consume({ ...reader, ack: (position) => (start = position) }),
      );
      await new Promise((resolve) => (handOver = resolve));
      const next = feed.run({ ...request, start }, (reader) => {
        const consumed = consume(reader);
        first.abort();
        return consumed;
      });
      await Promise.all([ended, next]);
    },
  };
  const model = blockingModel(overlapping);
  onTestFinished(() => model.close());
  const { handled, subscription } = await subscribe(model, { durable: false });
  feed.insert('orders', { _id: 1 });
  await subscription.caughtUp();
  handOver();
  await new Promise(setImmediate);
  feed.insert('orders', { _id: 2 });
  await expect.poll(() => handled).toEqual(['insert 1', 'insert 2']);
  expect(subscription.status().state).toBe('live');
});

test('a field that a wrapper has added under a symbol is still there when a frozen change is retried', async () => {
  const [feed, tag, seen] = [memoryFeed(), Symbol('tag'), []];
  async function* tagged(items) {
    for await (const item of items) {
      for (const change of item.changes) change[tag] = 'kept';
      yield item;
    }
  }
  const run = (request, consume) => feed.run(request, (reader) => consume({ ...reader, items: tagged(reader.items) }));
  const model = blockingModel({ ...feed, run });
  onTestFinished(() => model.close());
  const handler = (change) => {
    Object.freeze(change);
    if (seen.push(change[tag]) === 1) throw new Error('once');
  };
  const { subscription } = await subscribe(model, { durable: false, handler, retry: { min: 1 } });
  feed.insert('orders', { _id: 1 });
  await subscription.caughtUp();
  expect(seen).toEqual(['kept', 'kept']);
});
