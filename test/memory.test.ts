// The memory budget: what each holder counts, that it gives all of it back, and that none waits for another.
import { blockingModel } from '@tailrace/blocking';
import { capabilities, feedOf, layerOf, memoryStore, offer } from '@tailrace/core';
import { DEFAULT_BUDGET, Memory, MemoryAccount, MemoryBudget } from '@tailrace/core/internal';
import { durable } from '@tailrace/durable';
import { mongoFeed } from '@tailrace/mongodb';
import { reactiveModel } from '@tailrace/reactive';
import { memoryFeed } from '@tailrace/testing';
import { until } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { bufferCount } from 'rxjs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { coded, collect, gate, range, scene } from './support/scene.ts';

const KB = 1024;
const MB = 1024 * KB;
/** A little less than 32 KB with its event, so that 32 fit into a megabyte. */
const text = 'x'.repeat(31 * KB);
const JOB = { id: 'job', collection: 'orders' };
const PATIENTLY = { timeout: 20_000 };
const never = () => new Promise(() => {});
const causeOf = (subscription) => subscription.status().partitions[0]?.waitingOn?.cause;

/** Makes the budget remember the most that it has held. */
function withPeak(budget) {
  let { used } = budget;
  budget.peak = used;
  return Object.defineProperty(budget, 'used', {
    get: () => used,
    set(bytes) {
      used = bytes;
      budget.peak = Math.max(budget.peak, bytes);
    },
  });
}

/** Holds all of the budget, as stalled holders can. */
function exhaust(budget) {
  const account = new MemoryAccount(budget, 1);
  account.add(budget.bytes);
  return account;
}

describe('on a server', () => {
  async function setUp(memory, options) {
    const at = await scene();
    const tailrace = await at.open({ memory, stopTimeout: 50, ...options });
    const write = (count, first) => at.orders.insertMany(range(count, first).map((_id) => ({ _id, text })));
    return { ...at, tailrace, write, budget: withPeak(tailrace.capability(Memory)) };
  }

  test('createTailrace and mongoFeed take the option, and feeds without it share one budget', async () => {
    const { db, open, budget } = await setUp('0.5 GB');
    expect(budget.bytes).toBe(512 * MB);
    expect(mongoFeed(db, { memory: '33554432' }).capability(Memory).bytes).toBe(32 * MB);
    expect(mongoFeed(db).capability(Memory)).toBe((await open()).capability(Memory));
    await expect(open({ memory: 256 })).rejects.toMatchObject(coded('INVALID_OPTIONS', /memory must be at least/));
    expect(() => mongoFeed(db, { memory: 'lots' })).toThrow(/memory must be .* "256MB"/);
  });

  test('stalled subscriptions stay within the memory budget, and another goes on beside them', async () => {
    const { tailrace, write, budget } = await setUp('2MB');
    const stalled = [];
    for (const n of range(6)) {
      const handler = ({ id }) => (id === 0 ? never() : undefined);
      stalled.push(await tailrace.subscribe({ ...JOB, id: `stalled-${n}`, concurrency: 4, handler }));
    }
    const { upTo } = await collect(tailrace, { concurrency: 4 });
    for (const first of range(15)) await write(4, 4 * first);
    expect(await upTo(59)).toEqual(range(60));
    await until(() => stalled.every((subscription) => causeOf(subscription) === 'window'));
    const inWindows = stalled.reduce((sum, each) => sum + each.status().partitions[0].handled + 1, 0) * text.length;
    expect(inWindows).toBeLessThan(2 * MB);
    expect(budget.used).toBeGreaterThan(inWindows);
    await tailrace.close();
    await until(() => budget.used === 0);
  });

  const ENDINGS = {
    stop: ({ subscription }) => subscription.stop(),
    pause: ({ subscription }) => subscription.pause(),
    reset: ({ subscription }) => subscription.reset({ to: 'now' }),
    close: ({ tailrace }) => tailrace.close(),
    failure: ({ subscription, failing }) => (failing.open(), subscription.closed),
  };

  test.for(Object.keys(ENDINGS))('a %s gives all back, though a handler never returns', async (ending) => {
    const { tailrace, write, budget } = await setUp('4MB');
    await write(20);
    const failing = gate();
    const subscription = await tailrace.subscribe({
      ...JOB,
      start: 'snapshot',
      concurrency: 2,
      batch: { size: 2, wait: '1h' },
      retry: { attempts: 1 },
      batchHandler: ([{ id }]) => (id === 0 ? never() : failing.opened.then(() => Promise.reject(new Error('no')))),
    });
    await until(() => subscription.status().partitions[0].inFlight === 4 && budget.used > 8 * text.length);
    await ENDINGS[ending]({ tailrace, subscription, failing });
    await expect.poll(() => budget.used, PATIENTLY).toBe(0);
  });

  test('a handover gives all back, though a handler never returns', async () => {
    const lease = { ttl: '5s', heartbeat: 25 };
    const { tailrace, open, write, budget } = await setUp('4MB', { lease });
    const job = { ...JOB, partitions: 2, concurrency: 100 };
    const subscription = await tailrace.subscribe({ ...job, handler: never });
    await write(12);
    const inFlight = () => subscription.status().partitions.reduce((sum, each) => sum + each.inFlight, 0);
    await until(() => inFlight() === 12);
    const { ids } = await collect(await open({ lease }), job);
    await until(() => ids().length > 0 && inFlight() === 12 - ids().length);
    await expect.poll(() => Math.floor(budget.used / text.length), PATIENTLY).toBe(inFlight());
  });

  describe('a snapshot', () => {
    async function scanning(memory) {
      const at = await scene();
      const client = new MongoClient(at.url, { monitorCommands: true });
      onTestFinished(() => client.close());
      const replies = [];
      client.on('commandSucceeded', ({ reply }) => {
        const rows = reply.cursor?.firstBatch ?? reply.cursor?.nextBatch;
        if (reply.cursor?.ns?.endsWith('.orders') && rows?.[0]?.length > 20) replies.push(rows.length);
      });
      const tailrace = await at.open({ client, database: at.db.databaseName, memory });
      return { ...at, tailrace, replies, budget: withPeak(tailrace.capability(Memory)) };
    }

    test('asks for as many rows as fit into its share', async () => {
      const { tailrace, orders, budget, replies } = await scanning('2MB');
      await orders.insertMany(range(42).map((_id) => ({ _id, text })));
      const { upTo } = await collect(tailrace, { start: 'snapshot' });
      expect(await upTo(41)).toEqual(range(42));
      expect(replies).toEqual([1, 1, ...Array(10).fill(4)]);
      await until(() => budget.used === 0);
    });

    test.for([
      ['from the start, if a full reply fits', undefined, [100, 100, 100, 50]],
      ['once it has seen some, if a full reply does not fit', '128MB', [4, 96, 100, 100, 50]],
    ])('reads a page of small rows in one reply %s', async ([, memory, expected]) => {
      const { tailrace, orders, replies } = await scanning(memory);
      await orders.insertMany(range(350).map((_id) => ({ _id, text: 'a small document' })));
      await (await collect(tailrace, { start: 'snapshot', snapshot: { pageSize: 100 } })).upTo(349);
      expect(replies).toEqual(expected);
    });

    test('goes on row by row while others hold the whole budget', async () => {
      const { tailrace, orders, budget, replies } = await scanning('1MB');
      await orders.insertMany(range(7).map((_id) => ({ _id, text })));
      using _ = exhaust(budget);
      const { upTo } = await collect(tailrace, { start: 'snapshot', snapshot: { pageSize: 3 } });
      expect(await upTo(6)).toEqual(range(7));
      expect(replies).toEqual(Array(7).fill(1));
    });

    test('reports a drop that comes between two replies of a page', async () => {
      const { tailrace, orders, fatal } = await scanning('1MB');
      await orders.insertMany(range(20).map((_id) => ({ _id, text })));
      const handler = ({ id }) => (id === 0 ? orders.drop() : undefined);
      await (
        await tailrace.subscribe({ ...JOB, start: 'snapshot', onDrop: 'fail', handler })
      ).closed;
      expect(fatal).toMatchObject([{ code: 'COLLECTION_DROPPED' }]);
    });
  });
});

/** Nothing reads ahead on this feed, so the figures are exact. */
describe('in memory', () => {
  function setUp(bytes, modelOf = blockingModel) {
    const source = memoryFeed();
    const inner = layerOf(source);
    const budget = withPeak(new MemoryBudget(bytes));
    const offers = [offer(Memory, budget)];
    const feed = feedOf({
      ...inner,
      capability: capabilities(offers, inner),
      run: (definition, resumePoint, context, consume) =>
        inner.run(definition, resumePoint, context, (reader) =>
          consume({ ...reader, capability: capabilities(offers, reader) }),
        ),
    });
    const notices = [];
    const model = modelOf(durable(feed, { store: memoryStore(), checkpoint: { every: 10 } }), {
      onNotice: (notice) => notices.push(notice),
    });
    onTestFinished(() => model.close({ timeout: 0 }));
    const write = (count) => range(count).forEach((_id) => source.insert('orders', { _id, text }));
    return { model, budget, write, notices };
  }

  function useFakeTime() {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
    onTestFinished(() => void vi.useRealTimers());
  }

  test('a feed that has no budget uses the default one', async () => {
    const feed = memoryFeed();
    const model = blockingModel(feed);
    const before = DEFAULT_BUDGET.used;
    await model.subscribe({ ...JOB, durable: false, concurrency: 2, handler: never });
    feed.insert('orders', { text });
    await until(() => DEFAULT_BUDGET.used > before + text.length);
    await model.close({ timeout: 0 });
    expect(DEFAULT_BUDGET.used).toBe(before);
  });

  test('a batch that has used up its share does not wait to fill', async () => {
    const { model, write } = setUp(2 * MB);
    const sizes = [];
    const batchHandler = (changes) => void sizes.push(changes.length);
    await model.subscribe({ ...JOB, batch: { size: 100, wait: '1h' }, batchHandler });
    write(30);
    await until(() => sizes.reduce((a, b) => a + b, 0) >= 26);
    expect(Math.max(...sizes)).toBe(4);
  });

  test('a window takes one change while others hold the whole budget, and more when they give it back', async () => {
    const { model, budget, write } = setUp(MB);
    useFakeTime();
    const others = exhaust(budget);
    const begun = [];
    await model.subscribe({ ...JOB, concurrency: 100, handler: ({ id }) => (begun.push(id), never()) });
    write(20);
    await vi.waitFor(() => expect(begun).toEqual([0]));
    await vi.advanceTimersByTimeAsync(5000);
    expect(begun).toEqual([0]);
    others[Symbol.dispose]();
    await vi.advanceTimersByTimeAsync(1000);
    await vi.waitFor(() => expect(begun).toEqual(range(9)));
  });

  test('dead letters are written, listed and retried within their shares', async () => {
    const { model, budget, write } = setUp(2 * MB);
    const handled = [];
    let isMended = false;
    const subscription = await model.subscribe({
      ...JOB,
      onFailure: 'dead-letter',
      retry: { attempts: 1 },
      concurrency: 100,
      handler: ({ id }) => (isMended ? handled.push(id) : Promise.reject(new Error('no'))),
    });
    write(40);
    await subscription.caughtUp();
    expect(budget.peak).toBeLessThan((2 * MB * 5) / 16 + 2 * text.length);
    expect(await subscription.deadLetters.list()).toHaveLength(40);
    expect((await subscription.deadLetters.list({ truncate: true })).length).toBeLessThanOrEqual(16);

    [isMended, budget.peak] = [true, 0];
    await subscription.deadLetters.retry();
    await until(() => handled.length === 40 && budget.used === 0);
    expect(budget.peak).toBeGreaterThan(text.length);
    expect(budget.peak).toBeLessThan((2 * MB) / 16 + 2 * text.length);
  });

  test('open holds a subscriber that acknowledges to its share', async () => {
    const { model, budget, write } = setUp(MB, reactiveModel);
    const subscription = await model.open(JOB);
    const held = [];
    subscription.changes$.subscribe((entry) => held.push(entry));
    write(30);
    for (const id of range(20)) {
      await until(() => causeOf(subscription) === 'window');
      expect(held.map(({ change }) => change.id)).toEqual(range(9, id));
      held.shift().ack();
    }
    expect(budget.peak).toBe(MB / 4);
    await model.close({ timeout: 0 });
    expect(budget.used).toBe(0);
  });

  test('open goes past its share for a subscriber that acknowledges only in groups, and warns once', async () => {
    const { model, budget, write, notices } = setUp(MB, reactiveModel);
    useFakeTime();
    const subscription = await model.open(JOB);
    const groups = [];
    subscription.changes$.pipe(bufferCount(30)).subscribe((group) => {
      groups.push(group.length);
      for (const { ack } of group) ack();
    });
    write(90);
    for (const held of [9, 18]) {
      await vi.waitFor(() => expect(subscription.status().partitions[0].inFlight).toBe(held));
      await vi.advanceTimersByTimeAsync(2000);
    }
    vi.useRealTimers();
    await until(() => groups.length === 3, { timeout: 1500 });
    expect(notices.filter(({ type }) => type === 'setup-warning')).toMatchObject([{ message: /Set window/ }]);
    expect(budget.peak).toBe(MB / 4);
  });
});
