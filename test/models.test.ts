// What holds for `subscribe` in every model.
import { Checkpoints, Codec, QuietPositions, Snapshots } from '@tailrace/starter';
import { until } from '@tailrace/test-rig';
import { describe, expect, test } from 'vitest';
import { MODELS } from './support/models.ts';
import { coded, collect, EAGER, gate, range, scene } from './support/scene.ts';

describe.for(MODELS)('the $name model', ({ modelOf, lift }) => {
  async function setUp(options) {
    const at = await scene();
    const tailrace = await at.open(options);
    const model = modelOf(tailrace);
    const subscribe = ({ handler, batchHandler, ...rest }) =>
      model.subscribe({
        id: 'job',
        collection: 'orders',
        ...(handler ? { handler: lift(handler) } : { batchHandler: lift(batchHandler) }),
        ...rest,
      });
    return { ...at, tailrace, model, subscribe };
  }

  describe('delivery', () => {
    test('makes one call at a time, in commit order, with a context', async () => {
      const { subscribe, insert } = await setUp();
      const log = [];
      let context;
      const subscription = await subscribe({
        async handler({ id }, given) {
          context = given;
          log.push(`begin ${id}`);
          await new Promise(setImmediate);
          log.push(`end ${id}`);
        },
      });
      await insert(...range(50));
      await subscription.caughtUp();
      expect(log).toEqual(range(50).flatMap((id) => [`begin ${id}`, `end ${id}`]));
      expect(context).toMatchObject({
        attempt: 1,
        partition: { index: 0, count: 1 },
        fence: 1,
        signal: { aborted: false },
      });
      expect(subscription.status()).toMatchObject({
        state: 'live',
        partitions: [{ lagMs: 0, inFlight: 0, handled: 50, waitingOn: undefined }],
      });
    });

    test('fills batches from a backlog up to their size', async () => {
      const { subscribe, insert, tailrace } = await setUp({ autoStart: false });
      const batches = [];
      const batchHandler = (changes) => void batches.push(changes.map(({ id }) => id));
      const subscription = await subscribe({ batchHandler, batch: { size: 400 } });
      await insert(...range(1000));
      await tailrace.start();
      await subscription.caughtUp();
      expect(batches).toEqual([range(400), range(400, 400), range(200, 800)]);
    });

    test('waits for a batch to fill, and leaves a short one to the next run', async () => {
      const { subscribe, insert, model } = await setUp();
      const batches = [];
      const batchHandler = (changes) => void batches.push(changes.map(({ id }) => id));
      const subscription = await subscribe({ batchHandler, batch: { size: 3, wait: '1h' } });
      for (const id of range(4)) await insert(id);
      await until(() => batches.length > 0);
      await subscription.stop();
      expect(batches).toEqual([[0, 1, 2]]);
      expect(await (await collect(model)).upTo(3)).toEqual([3]);
    });

    test('stores quiet positions, and finds capabilities through the wrappers', async () => {
      const { subscribe, db, storedPosition, model } = await setUp(EAGER);
      const subscription = await subscribe({ handler() {} });
      const first = await until(storedPosition);
      await db.collection('other').insertOne({});
      await until(async () => (await storedPosition()) > first);
      expect(model.capability(QuietPositions)).toBeDefined();
      expect(subscription.capability(Checkpoints)).toBeDefined();
    });
  });

  describe('a snapshot', () => {
    test('gives begin, the rows, end and then changes, all with one id, and is followed by quiet positions', async () => {
      const { subscribe, insert, orders, storedPosition, model } = await setUp(EAGER);
      await insert(3, 1, 2);
      const log = [];
      const ids = new Set();
      const subscription = await subscribe({
        start: 'snapshot',
        handler: ({ type, id }, { snapshotId }) => log.push(`${type} ${id}`) && ids.add(snapshotId),
        onSnapshot: lift(({ phase, snapshotId }) => log.push(phase) && ids.add(snapshotId)),
      });
      await subscription.caughtUp();
      await subscription.pause();
      await orders.deleteOne({ _id: 1 });
      await subscription.resume();
      await subscription.caughtUp();
      expect(log).toEqual(['begin', 'snapshot 1', 'snapshot 2', 'snapshot 3', 'end', 'delete 1']);
      expect([...ids]).toEqual([expect.any(String)]);
      expect(subscription.status()).toMatchObject({ state: 'live', partitions: [{ snapshotProgress: undefined }] });

      const { position } = subscription.status().partitions[0];
      await until(async () => (await storedPosition()).startsWith('m1.') && (await storedPosition()) > position);
      for (const key of [Snapshots, QuietPositions, Codec, Checkpoints]) expect(model.capability(key)).toBeDefined();
    });

    test('fills batches', async () => {
      const { subscribe, insert } = await setUp();
      await insert(...range(1500));
      const sizes = [];
      const batchHandler = (rows) => void sizes.push(rows.length);
      await (await subscribe({ start: 'snapshot', batchHandler, batch: { size: 1000 } })).caughtUp();
      expect(sizes).toEqual([1000, 500]);
    });

    test('is not over until its end hook has succeeded', async () => {
      const { subscribe, insert } = await setUp();
      await insert(1);
      const log = [];
      const options = { start: 'snapshot', retry: { attempts: 2, min: 1 }, handler: ({ id }) => void log.push(id) };
      const failing = await subscribe({
        ...options,
        onSnapshot: lift(({ phase }) => log.push(phase) && phase === 'end' && Promise.reject(new Error('no sweep'))),
      });
      expect(await failing.closed).toMatchObject(coded('HANDLER_FAILED', /onSnapshot.*no sweep/));
      await (await subscribe({ ...options, onSnapshot: lift(({ phase }) => void log.push(phase)) })).caughtUp();
      expect(log).toEqual(['begin', 1, 'end', 'end', 'end']);
    });
  });

  describe('failures', () => {
    test('are retried, while the status says why and later changes wait', async () => {
      const { subscribe, insert, noticesOf } = await setUp();
      const calls = [];
      let broken = true;
      const subscription = await subscribe({
        retry: { min: 1, max: 5 },
        handler({ id }, { attempt }) {
          calls.push([id, attempt]);
          if (broken) throw new Error('index is down');
        },
      });
      await insert(1, 2);
      await until(() => calls.length > 3);
      expect(subscription.status()).toMatchObject({
        state: 'retrying',
        reason: expect.stringMatching(/_id: 1.*index is down/),
        partitions: [{ inFlight: 1, waitingOn: { change: { documentKey: { _id: 1 } } } }],
      });
      broken = false;
      await subscription.caughtUp();
      expect(calls).toEqual([...range(calls.length - 1, 1).map((attempt) => [1, attempt]), [2, 1]]);
      expect(noticesOf('recovered')).toHaveLength(1);
      expect(subscription.status().state).toBe('live');
    });

    test('end the subscription when retries end, with the position just before the change', async () => {
      const { subscribe, insert, fatal, model, tailrace } = await setUp();
      const cause = new Error('no');
      let attempts = 0;
      const subscription = await subscribe({
        retry: { attempts: 3, min: 1 },
        handler({ id }) {
          if (id === 2 && ++attempts) throw cause;
        },
      });
      await insert(1, 2, 3);
      const failure = { ...coded('HANDLER_FAILED', /_id: 2.*3 attempts/), cause };
      await expect(subscription.caughtUp()).rejects.toMatchObject(failure);
      expect(await subscription.closed).toMatchObject(failure);
      expect([attempts, fatal.length]).toEqual([3, 1]);
      expect(tailrace.status()).toMatchObject([{ id: 'job', state: 'failed' }]);
      await expect(subscription.resume()).rejects.toMatchObject(coded('INVALID_STATE'));
      expect(await (await collect(model)).upTo(3)).toEqual([2, 3]);
    });

    test.for(['handler', 'batchHandler'])("with 'skip', a %s loses only the bad change", async (kind) => {
      const { subscribe, insert, noticesOf } = await setUp();
      const handled = [];
      const subscription = await subscribe({
        onFailure: 'skip',
        retry: { when: async (error) => !(error instanceof RangeError) },
        [kind](given) {
          const ids = [given].flat().map(({ id }) => id);
          if (Array.isArray(given)) given.length = 0;
          if (ids.includes(6)) throw new RangeError('bad');
          handled.push(...ids);
        },
      });
      await insert(...range(10));
      await subscription.caughtUp();
      expect(handled).toEqual([0, 1, 2, 3, 4, 5, 7, 8, 9]);
      expect(noticesOf('skipped')).toMatchObject([{ change: { documentKey: { _id: 6 } } }]);
      expect(noticesOf('retrying')).toEqual([]);
    });

    test('a stop cancels the wait for a retry, and the change comes again', async () => {
      const { subscribe, insert, model } = await setUp({ stopTimeout: '1h' });
      const subscription = await subscribe({ retry: { min: '1h' }, handler: () => Promise.reject(new Error('no')) });
      await insert(1);
      await until(() => subscription.status().partitions[0].waitingOn?.cause === 'retry');
      await subscription.stop();
      expect(await subscription.closed).toBeUndefined();
      expect(await (await collect(model)).upTo(1)).toEqual([1]);
    });

    test('onGap is retried, and later changes wait for it', async () => {
      const { subscribe, insert, orders } = await setUp();
      const log = [];
      const subscription = await subscribe({
        onDrop: 'skip',
        retry: { min: 1 },
        handler: ({ id }) => void log.push(id),
        onGap: lift(({ reason }, { attempt }) => {
          log.push(reason);
          if (attempt === 1) throw new Error('once');
        }),
      });
      await orders.drop();
      await insert(1);
      await subscription.caughtUp();
      expect(log).toEqual(['dropped', 'dropped', 1]);
    });
  });

  describe('the life cycle', () => {
    test.for([true, false])('pause and resume skip and repeat nothing (durable: %s)', async (durable) => {
      const { model, insert, cursors, records } = await setUp();
      const { subscription, upTo } = await collect(model, { durable });
      await insert(1);
      await upTo(1);
      await subscription.pause();
      expect(subscription.status().state).toBe('paused');
      await until(async () => (await cursors()).length === 0);
      await insert(2);
      await subscription.resume();
      expect(await upTo(2)).toEqual([1, 2]);
      expect(await records.countDocuments()).toBe(durable ? 3 : 0);
    });

    test('a resume right after a pause waits for the handler that is still running', async () => {
      const { subscribe, insert } = await setUp();
      const slow = gate();
      const log = [];
      const subscription = await subscribe({
        async handler({ id }) {
          log.push(`begin ${id}`);
          await slow.opened;
          log.push(`end ${id}`);
        },
      });
      await insert(1, 2);
      await until(() => log.length > 0);
      const paused = subscription.pause();
      await subscription.resume();
      await subscription.describe();
      slow.open();
      await paused;
      await subscription.caughtUp();
      expect(log).toEqual(['begin 1', 'end 1', 'begin 2', 'end 2']);
    });

    test.for(['stop', 'close', 'forget'])('%s() can be awaited inside the handler', async (method) => {
      const { subscribe, insert, tailrace, open, fatal } = await setUp({ stopTimeout: '1h' });
      const handled = [];
      const subscription = await subscribe({
        async handler({ id }) {
          await new Promise(setImmediate);
          await (method === 'close' ? tailrace : subscription)[method]();
          handled.push(id);
        },
      });
      await insert(1, 2);
      expect(await subscription.closed).toBeUndefined();
      await tailrace.close();
      expect([handled, fatal]).toEqual([[1], []]);
      const next = await collect(await open());
      await insert(3);
      expect(await next.upTo(3)).toEqual(method === 'forget' ? [3] : [2, 3]);
    });

    test('a stop from outside waits for the handler', async () => {
      const { subscribe, insert } = await setUp();
      const slow = gate();
      const log = [];
      const subscription = await subscribe({ handler: () => slow.opened.then(() => log.push('handled')) });
      await insert(1);
      await until(() => subscription.status().partitions[0].inFlight);
      const stopped = subscription.stop().then(() => log.push('stopped'));
      await subscription.describe();
      slow.open();
      await stopped;
      expect(log).toEqual(['handled', 'stopped']);
    });

    test('a handler that never returns is named, is given up at the deadline, and its change comes again', async () => {
      const { subscribe, insert, tailrace, open, noticesOf } = await setUp({ checkpoint: { every: '1h' } });
      let signal;
      const subscription = await subscribe({
        handler: ({ id }, context) => id === 2 && (signal = context.signal) && new Promise(() => {}),
      });
      await insert(1, 2, 3);
      await until(() => signal);
      expect(subscription.status().partitions[0].waitingOn).toMatchObject({
        cause: 'handler',
        change: { collection: 'orders', documentKey: { _id: 2 } },
      });
      await tailrace.close({ timeout: 50 });
      expect(signal.aborted).toBe(true);
      expect(noticesOf('abandoned')).toHaveLength(1);
      expect(await (await collect(await open())).upTo(3)).toEqual([2, 3]);
    });

    test('a backlog is read only a little ahead of a slow handler', async () => {
      const { subscribe, insert, cursors, tailrace } = await setUp({ autoStart: false });
      const slow = gate();
      const subscription = await subscribe({ handler: () => slow.opened });
      await insert(...range(40_000));
      await tailrace.start();
      const sent = await until(async () => {
        const [{ cursor } = {}] = await cursors();
        const idle = cursor && !cursor.operationUsingCursorId && Date.now() - cursor.lastAccessDate > 1000;
        return idle && cursor.nDocsReturned;
      });
      expect(sent).toBeLessThanOrEqual(10_000);
      slow.open();
      await subscription.caughtUp();
      expect(subscription.status().partitions[0].handled).toBe(40_000);
    });

    test('an id is subscribed once at a time, across models', async () => {
      const { model, tailrace } = await setUp();
      const [first, second] = await Promise.allSettled([collect(tailrace), collect(model)]);
      expect(second.reason).toMatchObject(coded('DUPLICATE_ID'));
      await first.value.subscription.stop();
      expect((await collect(model)).subscription.id).toBe('job');
    });
  });

  test.for([
    [{ colection: 'orders' }, /no option "colection". Did you mean "collection"/],
    [{ retry: { attemps: 3 } }, /retry has no option "attemps"/],
    [{ retry: { min: '30' } }, /retry.min.*no unit/],
    [{ retry: { min: '2s', max: '1s' } }, /retry.min/],
    [{ onFailure: 'skip' }, /retry.attempts or retry.when/],
    [{ batchHandler() {} }, /exactly one/],
    [{ handler: undefined }, /exactly one/],
    [{ *handler() {} }, /generator/],
    [{ batch: { size: 0 } }, /batch.size/],
    [{ id: '' }, /id must be/],
    [{ id: 'x'.repeat(201) }, /200 characters/],
    [{ collection: [] }, /collection must be/],
    [{ collection: 'tailrace' }, /store's own/],
    [{ snapshot: { readFrom: 'nearest' } }, /snapshot.readFrom/],
    [{ snapshot: { pagesize: 5 } }, /Did you mean "pageSize"/],
    [{ onDrop: 'snapshot', filter: { pipeline: [{ $match: {} }] } }, /pipeline.*snapshot/],
    [{ partitions: 1025 }, /partitions must be at most 1024/],
    [{ partitions: 2, durable: false }, /durable: false/],
    [{ images: 'full' }, /images must be one of/],
    [{ filter: { where: { status: undefined } } }, /status/],
    [{ filter: { where: { a: 1 } }, images: 'none' }, /none/],
  ])('refuses %o', async ([options, message]) => {
    const { model, records } = await setUp();
    await expect(collect(model, options)).rejects.toMatchObject(coded('INVALID_OPTIONS', message));
    expect([model.status(), await records.countDocuments()]).toEqual([[], 0]);
  });
});
