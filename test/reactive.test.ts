import { reactiveModel } from '@tailrace/reactive';
import { until } from '@tailrace/test-rig';
import { memoryFeed } from '@tailrace/testing';
import {
  bufferCount,
  concatMap,
  delay,
  EMPTY,
  filter,
  firstValueFrom,
  lastValueFrom,
  Observable,
  of,
  take,
  tap,
  toArray,
} from 'rxjs';
import { describe, expect, test } from 'vitest';
import { coded, collect, EAGER, range, scene } from './support/scene.ts';

async function setUp(options) {
  const at = await scene();
  const tailrace = await at.open(options);
  return { ...at, tailrace, reactive: tailrace.use(reactiveModel) };
}

const JOB = { id: 'job', collection: 'orders' };

test.for([
  ['returns', () => EMPTY],
  ['resolves to', async () => EMPTY],
])('the blocking model refuses a handler that %s an Observable, and skips nothing', async ([, handler]) => {
  const { tailrace, insert } = await setUp();
  const { subscription } = await collect(tailrace, { handler, onFailure: 'skip', retry: { attempts: 1 } });
  await insert(1);
  expect(await subscription.closed).toMatchObject(coded('INVALID_OPTIONS', /reactiveModel/));
  expect(await (await collect(tailrace)).upTo(1)).toEqual([1]);
});

test("a handler's Observable is unsubscribed at the deadline", async () => {
  const { reactive, insert } = await setUp({ stopTimeout: 10 });
  const log = [];
  const handler = () => new Observable(() => log.push('subscribed') && (() => log.push('unsubscribed')));
  const subscription = await reactive.subscribe({ ...JOB, handler });
  await insert(1);
  await until(() => log.length > 0);
  await subscription.stop();
  expect(log).toEqual(['subscribed', 'unsubscribed']);
});

test('status$ follows the states and completes', async () => {
  const { reactive, tailrace } = await setUp({ autoStart: false });
  const all = lastValueFrom(reactive.status$.pipe(toArray()));
  const subscription = await reactive.subscribe({ ...JOB, handler: () => EMPTY });
  const statuses = lastValueFrom(subscription.status$.pipe(toArray()));
  await tailrace.start();
  await until(() => subscription.status().state === 'live');
  await subscription.pause();
  await tailrace.close();
  expect([...new Set((await statuses).map(({ state }) => state))]).toEqual(['starting', 'live', 'paused', 'stopped']);
  expect((await all).some(([status]) => status?.state === 'live')).toBe(true);
  expect((await all).at(-1)).toEqual([]);
});

describe.for([
  [
    'subscribe',
    (reactive, options, note) =>
      reactive.subscribe({ ...options, handler: (change) => of(change).pipe(delay(0), tap(note)) }),
  ],
  [
    'open',
    async (reactive, options, note) => {
      const subscription = await reactive.open({ ...options, window: 3 });
      subscription.changes$.pipe(delay(0)).subscribe(({ change, ack }) => (note(change), ack()));
      return subscription;
    },
  ],
])('through %s', ([, subscribe]) => {
  async function run(reactive, options) {
    const seen = [];
    const subscription = await subscribe(reactive, { ...JOB, ...options }, ({ type, id }) =>
      seen.push(`${type} ${id}`),
    );
    return { subscription, seen };
  }
  const rows = (...ids) => ids.map((id) => `snapshot ${id}`);

  test('an interleaved snapshot, a backfill and a wider definition each deliver their rows', async () => {
    const { reactive, insert } = await setUp();
    await insert(...range(12));
    const options = { start: 'snapshot', snapshot: { mode: 'interleaved', pageSize: 4 }, onRedefine: 'backfill' };
    const first = await run(reactive, { ...options, filter: { where: { _id: { $lt: 10 } } } });
    await first.subscription.backfill({ ids: [3, 4] });
    expect(await first.subscription.drain()).toEqual({ done: true, handled: 12, reason: undefined });
    expect(first.seen).toEqual(rows(...range(10), 3, 4));

    const second = await run(reactive, options);
    expect(await reactive.drain({ within: '30s' })).toMatchObject({ done: true, handled: 2 });
    expect(second.seen).toEqual(rows(10, 11));
  });

  test('a stored pause holds the changes back until it is lifted', async () => {
    const { reactive, open, insert } = await setUp();
    const { subscription, seen } = await run(reactive);
    const admin = (await open()).admin('job');
    await admin.pause();
    await firstValueFrom(subscription.status$.pipe(filter(({ state }) => state === 'paused')));
    await insert(1);
    await subscription.backfill();
    expect(seen).toEqual([]);
    await admin.resume();
    await subscription.caughtUp();
    expect(seen).toEqual(['insert 1', 'snapshot 1']);
  });
});

test('a backfill goes on while a consumer holds rows back until more rows have come', async () => {
  const { reactive, insert } = await setUp();
  await insert(...range(560));
  const subscription = await reactive.open({ ...JOB, snapshot: { pageSize: 100 } });
  subscription.changes$.pipe(bufferCount(40)).subscribe((entries) => entries.forEach(({ ack }) => ack()));

  await subscription.backfill();

  expect(await subscription.drain({ within: '20s' })).toMatchObject({ done: true, handled: 560 });
});

test('a backfill is done only when its rows are acknowledged, and drain completes changes$', async () => {
  const { reactive, insert } = await setUp();
  await insert(1, 2, 3);
  const first = await reactive.open(JOB);
  const entries = [];
  const completed = lastValueFrom(first.changes$.pipe(tap((entry) => entries.push(entry))));
  await first.backfill();
  await until(() => entries.length === 3);
  for (const index of [0, 2]) entries[index].ack();
  expect(await first.drain({ within: 400 })).toMatchObject({
    done: false,
    reason: expect.stringMatching(/time ran out/),
  });
  await completed;

  const second = await reactive.open(JOB);
  const again = lastValueFrom(
    second.changes$.pipe(
      tap(({ ack }) => ack()),
      toArray(),
    ),
  );
  expect(await second.drain()).toMatchObject({ done: true });
  expect((await again).map(({ change }) => change.id)).toEqual([2, 3]);
  expect((await second.describe()).backfills).toMatchObject([{ state: 'done' }]);
});

describe('observe', () => {
  test('can begin with an interleaved snapshot, and has no definition to change', async () => {
    const { reactive, insert } = await setUp();
    await insert(1);
    const first = (options) => firstValueFrom(reactive.observe({ collection: 'orders', ...options }));
    expect(await first({ start: 'snapshot', snapshot: { mode: 'interleaved' } })).toMatchObject({
      type: 'snapshot',
      id: 1,
    });
    await expect(first({ onRedefine: 'backfill' })).rejects.toMatchObject(coded('INVALID_OPTIONS', /onRedefine/));
  });

  test('is cold, gives each subscriber every change, and leaves nothing behind', async () => {
    const { reactive, insert, records, cursors } = await setUp();
    const changes$ = reactive.observe({ collection: 'orders' });
    expect(reactive.status()).toEqual([]);
    const both = Promise.all(range(2).map(() => lastValueFrom(changes$.pipe(take(2), toArray()))));
    await until(() => reactive.status().filter(({ state }) => state === 'live').length === 2);
    await insert(1, 2, 3);
    expect((await both).map((changes) => changes.map(({ id }) => id))).toEqual([
      [1, 2],
      [1, 2],
    ]);
    changes$.subscribe().unsubscribe();
    await until(async () => reactive.status().length === 0 && (await cursors()).length === 0);
    expect(await records.countDocuments()).toBe(0);
  });

  test('can begin with a snapshot', async () => {
    const { reactive, insert } = await setUp();
    await insert(1);
    const change = await firstValueFrom(reactive.observe({ collection: 'orders', start: 'snapshot' }));
    expect(change).toMatchObject({ type: 'snapshot', id: 1 });
  });

  test('gives errors to its subscriber and not to onFatal', async () => {
    const { reactive, orders, fatal } = await setUp();
    await expect(firstValueFrom(reactive.observe({ collection: '' }))).rejects.toMatchObject(coded('INVALID_OPTIONS'));
    const failure = firstValueFrom(reactive.observe({ collection: 'orders' })).catch((error) => error);
    await until(() => reactive.status()[0]?.state === 'live');
    await orders.drop();
    expect(await failure).toMatchObject(coded('COLLECTION_DROPPED'));
    expect(fatal).toEqual([]);
  });
});

describe('open', () => {
  test('never has more than its window outstanding, and shows a full one', async () => {
    const { reactive, insert } = await setUp();
    const handle = await reactive.open({ ...JOB, window: 3 });
    const entries = [];
    handle.changes$.subscribe((entry) => entries.push(entry));
    await insert(...range(10));
    await until(() => entries.length >= 3);
    expect(entries).toHaveLength(3);
    expect(handle.status()).toMatchObject({
      reason: expect.stringMatching(/window is full/),
      partitions: [{ inFlight: 3, waitingOn: { cause: 'window', change: { documentKey: { _id: 0 } } } }],
    });
    entries[1].ack();
    entries[1].ack();
    await until(() => entries.length >= 4);
    expect(entries).toHaveLength(4);
  });

  test('stores no position past a change that is not acknowledged', async () => {
    const { reactive, insert, tailrace, storedPosition } = await setUp({ ...EAGER, stopTimeout: 50 });
    const handle = await reactive.open(JOB);
    const entries = [];
    handle.changes$.subscribe((entry) => entries.push(entry));
    await insert(...range(5));
    await until(() => entries.length === 5);
    for (const index of [4, 1, 0, 3]) entries[index].ack();
    await handle.stop();
    entries[2].ack();
    expect(await storedPosition()).toBe(entries[1].change.position);
    expect(await (await collect(tailrace)).upTo(4)).toEqual([2, 3, 4]);
  });

  test('stores quiet positions once all is acknowledged', async () => {
    const { reactive, insert, storedPosition } = await setUp(EAGER);
    const handle = await reactive.open(JOB);
    await insert(1);
    const { change, ack } = await firstValueFrom(handle.changes$);
    ack();
    await handle.caughtUp();
    expect(await until(async () => (await storedPosition()) > change.position)).toBe(true);
  });

  test('completes on stop, so that a buffer is flushed and acknowledged', async () => {
    const { reactive, insert, tailrace } = await setUp({ stopTimeout: '1h' });
    const handle = await reactive.open(JOB);
    const acknowledge = tap((entries) => entries.forEach(({ ack }) => setImmediate(() => ack())));
    const done = lastValueFrom(handle.changes$.pipe(bufferCount(100), acknowledge));
    await insert(1, 2);
    await until(() => handle.status().partitions[0].inFlight === 2);
    await handle.stop();
    expect(await done).toHaveLength(2);
    await insert(3);
    expect(await (await collect(tailrace)).upTo(3)).toEqual([3]);
  });

  test('waits for a subscriber, takes one at a time, and gives the next what the last left', async () => {
    const { reactive, insert } = await setUp();
    const handle = await reactive.open(JOB);
    await insert(1, 2, 3);
    await until(() => /Nothing subscribes/.test(handle.status().reason));
    const [first] = await lastValueFrom(handle.changes$.pipe(take(2), toArray()));
    first.ack();
    const ids = [];
    handle.changes$.subscribe(({ change, ack }) => ids.push(change.id) && ack());
    await expect(firstValueFrom(handle.changes$)).rejects.toMatchObject(coded('INVALID_STATE', /share/));
    await handle.caughtUp();
    expect(ids).toEqual([2, 3]);
  });

  test("calls a snapshot's end hook only when every row is acknowledged", async () => {
    const { reactive, insert } = await setUp();
    await insert(1, 2);
    const log = [];
    const handle = await reactive.open({ ...JOB, start: 'snapshot', onSnapshot: ({ phase }) => void log.push(phase) });
    const entries = await firstValueFrom(handle.changes$.pipe(bufferCount(2)));
    entries[1].ack();
    await handle.describe();
    log.push('last ack');
    entries[0].ack();
    await handle.caughtUp();
    expect(log).toEqual(['begin', 'last ack', 'end']);
  });

  test('lets the changes before a failure be handled', async () => {
    const { reactive, insert, orders, tailrace } = await setUp({ autoStart: false });
    const handle = await reactive.open(JOB);
    await insert(1, 2, 3);
    await orders.drop();
    const ids = [];
    const slowly = concatMap(({ change, ack }) => handle.describe().then(() => ids.push(change.id) && ack()));
    const failure = lastValueFrom(handle.changes$.pipe(slowly)).catch((error) => error);
    await tailrace.start();
    expect([(await failure).code, ids]).toEqual(['COLLECTION_DROPPED', [1, 2, 3]]);
  });

  test('goes on through a pause, and errors on a failure', async () => {
    const { reactive, insert, orders } = await setUp();
    const handle = await reactive.open(JOB);
    const ids = [];
    const failure = lastValueFrom(handle.changes$.pipe(tap(({ change, ack }) => ids.push(change.id) && ack()))).catch(
      (error) => error,
    );
    await insert(1);
    await handle.caughtUp();
    await handle.pause();
    await insert(2);
    await handle.resume();
    await orders.drop();
    expect(await failure).toMatchObject(coded('COLLECTION_DROPPED'));
    expect(ids).toEqual([1, 2]);
  });
});

test('a subscriber may hold more bytes than a partition of the blocking model does', async () => {
  const feed = memoryFeed();
  await using model = reactiveModel(feed);
  const { changes$ } = await model.open({ ...JOB, durable: false });
  const buffer = firstValueFrom(changes$.pipe(bufferCount(80)));
  const text = 'x'.repeat(1024 * 1024);
  for (const _id of range(80)) feed.insert('orders', { _id, text });
  expect((await buffer).map(({ change }) => change.id)).toEqual(range(80));
});
