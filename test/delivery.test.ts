// Keys side by side, batches that fail and timeouts, in every model.
import { reactiveModel } from '@tailrace/reactive';
import { until } from '@tailrace/test-rig';
import { Decimal128, Long } from 'mongodb';
import { describe, expect, test } from 'vitest';
import { letterScene } from './support/letters.ts';
import { MODELS } from './support/models.ts';
import { coded, EAGER, gate, range, scene } from './support/scene.ts';

const AT_ONCE = { min: 1, max: 1 };
const BY_CUSTOMER = { keyBy: 'customer', filter: { operations: ['insert'] } };
const WINDOWS = [
  { limit: 'changes', count: 10_100, text: '', least: 9999, most: 9999 },
  // The window gets a quarter of what the cursor leaves of 256 MB.
  { limit: 'bytes', count: 18, text: 'x'.repeat(4 * 1024 * 1024), least: 13, most: 15 },
];

describe.for(MODELS)('the $name model', ({ name, modelOf, lift }) => {
  async function setUp(options) {
    const at = await scene();
    const tailrace = await at.open({ ...EAGER, ...options });
    const subscribe = ({ handler, batchHandler, ...rest }) =>
      modelOf(tailrace).subscribe({
        id: 'job',
        collection: 'orders',
        ...(handler ? { handler: lift(handler) } : { batchHandler: lift(batchHandler) }),
        ...rest,
      });
    const order = (...customers) => at.orders.insertMany(customers.map((customer, _id) => ({ _id, customer })));
    return { ...at, tailrace, subscribe, order };
  }

  describe('concurrency', () => {
    test('a slow key holds back its own changes and the position, and nothing else', async () => {
      const { subscribe, order, storedPosition } = await setUp();
      const slow = gate();
      const [begun, positions] = [[], []];
      const subscription = await subscribe({
        ...BY_CUSTOMER,
        concurrency: 4,
        handler({ id, position }) {
          begun.push(id);
          positions[id] = position;
          return id === 1 ? slow.opened : undefined;
        },
      });
      await order('a', 1, 'b', Long.fromNumber(1), 'a', new Decimal128('1.00'), 'c');
      await until(async () => begun.includes(6) && begun.includes(4) && (await storedPosition()) === positions[0]);
      await until(() => subscription.status().partitions[0].inFlight === 1);
      expect(begun.toSorted((a, b) => a - b)).toEqual([0, 1, 2, 4, 6]);
      expect(subscription.status().partitions[0]).toMatchObject({
        position: positions[0],
        inFlight: 1,
        waitingOn: { cause: 'handler', change: { documentKey: { _id: 1 } } },
      });
      slow.open();
      await subscription.caughtUp();
      expect(begun.slice(5)).toEqual([3, 5]);
      expect(subscription.status().partitions[0]).toMatchObject({ handled: 7, inFlight: 0, waitingOn: undefined });
    });

    // These are heavy, and no model has a part in the window.
    test.for(name === 'blocking' ? WINDOWS : [])(
      'the window is bounded in $limit, and the status then names the slow change',
      async ({ count, text, least, most }) => {
        const { subscribe, orders } = await setUp();
        const slow = gate();
        const subscription = await subscribe({
          concurrency: 8,
          handler: ({ id }) => (id === 0 ? slow.opened : undefined),
        });
        await orders.insertMany(range(count).map((_id) => ({ _id, text })));
        const partition = () => subscription.status().partitions[0];
        await until(() => partition().waitingOn?.cause === 'window' && partition().handled >= least);
        expect(subscription.status().reason).toMatch(/window is full.*\{ _id: 0 \} in "orders"/);
        expect(partition().handled).toBeLessThanOrEqual(most);
        slow.open();
        await subscription.caughtUp();
        expect(partition().handled).toBe(count);
      },
    );

    test('keys that wait for a retry leave their places to others, and each shows until it recovers', async () => {
      const { subscribe, insert } = await setUp();
      const broken = new Set([0, 1, 2]);
      const done = [];
      const subscription = await subscribe({
        concurrency: 2,
        retry: { min: 5, max: 5 },
        handler: ({ id }) => (broken.has(id) ? Promise.reject(new Error(`no ${id}`)) : done.push(id)),
      });
      await insert(...range(6));
      await until(() => done.length === 3);
      broken.delete(0);
      broken.delete(2);
      await until(() => done.length === 5);
      expect(subscription.status()).toMatchObject({ state: 'retrying', reason: expect.stringMatching(/no 1/) });
      broken.clear();
      await subscription.caughtUp();
      expect(subscription.status().state).toBe('live');
    });

    test('a stop finishes the changes that later ones have passed, so it repeats nothing', async () => {
      const { subscribe, order } = await setUp();
      const slow = gate();
      const done = [];
      const options = {
        ...BY_CUSTOMER,
        concurrency: 2,
        async handler({ id }) {
          if (id === 0) await slow.opened;
          done.push(id);
        },
      };
      const first = await subscribe(options);
      await order('a', 'a', 'a', 'b', 'a');
      await until(() => done.includes(3));
      const stopped = first.stop();
      slow.open();
      await stopped;
      expect(done).toEqual([3, 0, 1, 2]);
      await (await subscribe(options)).caughtUp();
      expect(done).toEqual([3, 0, 1, 2, 4]);
    });

    test('stop() awaited inside one of several calls does not deadlock', async () => {
      const { subscribe, insert } = await setUp();
      const both = gate();
      const subscription = await subscribe({
        concurrency: 2,
        async handler({ id }) {
          if (id === 1) return both.open();
          await both.opened;
          await subscription.stop();
        },
      });
      await insert(0, 1);
      expect(await subscription.closed).toBeUndefined();
    });

    test('a fatal failure lets the other calls end, and the position stays before it', async () => {
      const { subscribe, insert, noticesOf } = await setUp();
      const failed = gate();
      const done = [];
      const first = await subscribe({
        concurrency: 2,
        retry: { attempts: 1 },
        async handler({ id }) {
          if (id === 1) throw (setImmediate(() => failed.open()), new Error('bad'));
          await failed.opened;
          done.push(id);
        },
      });
      await insert(0, 1, 2);
      expect(await first.closed).toMatchObject(coded('HANDLER_FAILED', /_id: 1/));
      expect(noticesOf('abandoned')).toEqual([]);
      await (await subscribe({ handler: ({ id }) => done.push(id) })).caughtUp();
      expect(done).toEqual([0, 1, 2]);
    });
  });

  describe('a batch that keeps failing', () => {
    async function withBadChange(options) {
      const at = await setUp({ autoStart: false });
      const state = { bad: 2, done: [], alone: 0 };
      const subscription = await at.subscribe({
        ...BY_CUSTOMER,
        retry: AT_ONCE,
        batchHandler(changes) {
          const ids = changes.map(({ id }) => id);
          if (!ids.includes(state.bad)) return state.done.push(...ids);
          if (ids.length === 1) state.alone++;
          throw new Error('bad');
        },
        ...options,
      });
      await at.order('a', 'b', 'c', 'd', 'c', 'e', 'a', 'c');
      await at.tailrace.start();
      return { ...at, subscription, state };
    }

    test('is split until the bad change is alone, and only the later changes of its key wait', async () => {
      const { subscription, state } = await withBadChange();
      await until(() => state.done.includes(6));
      expect(state.done).toEqual([0, 1, 3, 5, 6]);
      expect(subscription.status()).toMatchObject({ state: 'retrying', reason: expect.stringMatching(/_id: 2/) });
      state.bad = undefined;
      await subscription.caughtUp();
      expect(state.done.slice(5)).toEqual([2, 4, 7]);
      expect(subscription.status().state).toBe('live');
    });

    test('lets nothing pass the bad change under batch.ordered', async () => {
      const { subscription, state } = await withBadChange({ batch: { ordered: true } });
      await until(() => state.alone > 10);
      state.bad = undefined;
      await subscription.caughtUp();
      expect(state.done).toEqual(range(8));
    });

    test('parks the bad change with the later ones of its key', async () => {
      const { subscription, state } = await withBadChange({
        retry: { ...AT_ONCE, attempts: 2 },
        onFailure: 'dead-letter',
      });
      await subscription.caughtUp();
      expect(state).toMatchObject({ done: [0, 1, 3, 5, 6], alone: 2 });
      const letters = await subscription.deadLetters.list();
      expect(letters.map(({ change, attempts }) => [change.id, attempts])).toEqual([
        [2, 2],
        [4, 0],
        [7, 0],
      ]);
    });

    test('fails by naming the bad change, with all before it handled', async () => {
      const { subscription, state } = await withBadChange({ retry: { ...AT_ONCE, attempts: 2 } });
      expect(await subscription.closed).toMatchObject(coded('HANDLER_FAILED', /handler for \{ _id: 2 \}/));
      expect(state.done).toEqual([0, 1]);
    });
  });

  describe('a timeout', () => {
    test('aborts the signal and counts as a failure', async () => {
      const { subscribe, insert, noticesOf } = await setUp();
      const signals = [];
      const subscription = await subscribe({
        timeout: '20ms',
        retry: AT_ONCE,
        handler: (_, { signal, attempt }) =>
          signals.push(signal) && attempt === 1 && new Promise((resolve) => signal.addEventListener('abort', resolve)),
      });
      await insert(0);
      await subscription.caughtUp();
      expect(signals.map(({ reason }) => reason?.code)).toEqual(['HANDLER_TIMEOUT', undefined]);
      expect(noticesOf('retrying').map(({ error }) => error.code)).toEqual(['HANDLER_TIMEOUT']);
    });

    // A promise, in both models. An Observable would be unsubscribed from, which ends its call.
    test.for([
      { next: 'its retry', options: { concurrency: 2, retry: AT_ONCE }, after: [0, 1] },
      { next: 'the next change', options: { retry: { attempts: 1 }, onFailure: 'skip' }, after: [1] },
    ])('keeps $next from beginning until the old call has settled', async ({ options, after }) => {
      const { tailrace, order } = await setUp();
      const late = gate();
      const begun = [];
      const subscription = await modelOf(tailrace).subscribe({
        id: 'job',
        collection: 'orders',
        ...BY_CUSTOMER,
        ...options,
        timeout: 20,
        handler: ({ id }) => (begun.push(id) === 1 ? late.opened : undefined),
      });
      await order('a', 'a', 'b');
      await until(() => begun.includes(2) && /timed out|took more/.test(subscription.status().reason));
      expect(begun).toEqual([0, 2]);
      late.open();
      await subscription.caughtUp();
      expect(begun.slice(2)).toEqual(after);
    });
  });

  test.for([
    [{ concurrency: 0 }, /concurrency must be a whole number/],
    [{ concurrency: 1e6 }, /at most 10000/],
    [{ timeout: 0 }, /above zero/],
    [{ timeout: '30' }, /unit/],
    [{ concurrency: 2, transactional: true }, /transactional: true needs concurrency: 1/],
    [{ concurrency: 2, batch: { ordered: true } }, /batch.ordered: true needs concurrency: 1/],
    [{ onFailure: 'dead-letter' }, /retries are endless/],
    [{ onFailure: 'dead-letter', retry: { attempts: 1 }, durable: false }, /needs the store/],
    [{ deadLetters: { maximum: 1 } }, /no option "maximum"/],
    [{ concurrency: 2, keyBy: 'a.b', filter: { operations: ['insert'], project: { c: 1 } } }, /leaves out "a.b"/],
    [{ concurrency: 2, keyBy: 'a', filter: { operations: ['insert'], project: { a: { b: 0 } } } }, /leaves out "a"/],
  ])('refuses %j', async ([options, message]) => {
    const model = letterScene().open(name === 'reactive' ? { modelOf: reactiveModel } : {});
    await expect(
      model.subscribe(Object.assign({ id: 'job', collection: 'orders', handler() {} }, options)),
    ).rejects.toMatchObject(coded('INVALID_OPTIONS', message));
  });
});
