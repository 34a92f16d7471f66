// Calls that many subscriptions make at the same time go to the store together, and each keeps its own outcome.
import { blockingModel } from '@tailrace/blocking';
import { memoryStore, wrappable } from '@tailrace/core';
import { Records } from '@tailrace/core/internal';
import { durable } from '@tailrace/durable';
import { until } from '@tailrace/test-rig';
import { memoryFeed } from '@tailrace/testing';
import { expect, onTestFinished, test } from 'vitest';
import { virtualTime } from './simulation/virtual-time.ts';
import { coded, range } from './support/scene.ts';

/** A store with both bulk methods, each of whose calls passes through `around(keys, apply)`. */
function storeWith(around = (_keys, apply) => apply()) {
  const inner = memoryStore();
  const calls = [];
  const call = async (name, keys, apply) => (calls.push([name, keys.length]), around(keys, apply));
  const store = wrappable({
    ...inner,
    get: (key) => call('get', [key], () => inner.get(key)),
    put: (record, expected) => call('put', [record.key], () => inner.put(record, expected)),
    putMany: (writes) =>
      call(
        'putMany',
        writes.map(({ record }) => record.key),
        () => inner.putMany(writes),
      ),
    getCurrent: (keys) =>
      call('getCurrent', keys, async () => (await Promise.all(keys.map((key) => inner.get(key)))).filter(Boolean)),
  });
  return { store, inner, calls };
}

const callerOf = (store, { signal = new AbortController().signal, notify = () => {} } = {}) =>
  new Records(store, { signal, notify }).store;
const record = (key, revision = 'r1', value = 'v') => ({ key: String(key), revision, value });
const createAll = (store, keys) => keys.map((key) => callerOf(store).put(record(key), undefined));

test('1,000 writes take four calls, and so do 1,000 reads', async () => {
  const { store, calls } = storeWith();
  expect(await Promise.all(createAll(store, range(1000)))).toEqual(range(1000).map(() => true));
  const read = await Promise.all(range(1000, 1).map((key) => callerOf(store).get(String(key))));
  expect(read).toEqual([...range(999, 1).map((key) => record(key)), undefined]);
  expect(calls).toEqual(['putMany', 'getCurrent'].flatMap((name) => [256, 256, 256, 232].map((size) => [name, size])));
});

test('a batch has no key twice, and at most 1 MiB', async () => {
  const { store, calls } = storeWith();
  const large = 'x'.repeat(256 * 1024);
  const records = [record('a'), record('b'), record('a', 'r2', ''), ...range(6).map((key) => record(key, 'r1', large))];
  const answers = await Promise.all(records.map((each) => callerOf(store).put(each, undefined)));
  expect(answers).toEqual(records.map(({ revision }) => revision === 'r1'));
  expect(calls.filter(([name]) => name === 'putMany').map(([, size]) => size)).toEqual([2, 5, 2]);
});

test('a read never takes its answer from a call that was sent before it', async () => {
  using time = virtualTime(1);
  const { store, inner } = storeWith((_keys, apply) => apply().finally(() => time.sleep(10)));
  const early = Promise.all(['a', 'b'].map((key) => callerOf(store).get(key)));
  await time.advance(5);
  await inner.put(record('a'), undefined);
  const late = callerOf(store).get('a');
  await time.advance(20);
  expect([await early, await late]).toEqual([[undefined, undefined], record('a')]);
});

test.for(['fails', 'hangs'])('after a batch that is applied and then %s, each writer learns the truth', async (how) => {
  using time = virtualTime(1);
  let isFirst = true;
  const { store, inner } = storeWith(async (_keys, apply) => {
    const answer = await apply();
    if (!isFirst) return answer;
    isFirst = false;
    return how === 'fails' ? Promise.reject(new Error('connection lost')) : new Promise(() => {});
  });
  await inner.put(record('taken', 'other'), undefined);
  const notices = [];
  const watched = callerOf(store, { notify: ({ type }) => void notices.push(type) }).put(record('c'), undefined);
  const answers = Promise.all([watched, ...createAll(store, ['a', 'taken', 'b'])]);
  await time.advance(3000);
  expect([await answers, notices]).toEqual([
    [true, true, false, true],
    ['store-retrying', 'store-recovered'],
  ]);
});

test.for([
  ['is refused for good', () => Promise.reject(Object.assign(new Error('invalid'), { permanent: true })), 1],
  ['keeps failing', () => Promise.reject(new Error('busy')), 1000],
  ['is locked', () => new Promise(() => {}), 15_000],
] as const)(
  'a record that %s does not keep the others of its batch from being stored',
  async ([how, fault, withinMs]) => {
    using time = virtualTime(1);
    const { store } = storeWith((keys, apply) => (keys.includes('bad') ? fault() : apply()));
    const outcomes = [];
    createAll(store, ['bad', ...range(50)]).forEach((put, at) =>
      put.catch(({ code }) => code).then((outcome) => (outcomes[at] = outcome)),
    );
    await time.advance(withinMs);
    expect([...outcomes]).toEqual([
      how === 'is refused for good' ? 'STORE_FAILED' : undefined,
      ...range(50).map(() => true),
    ]);
  },
);

test('a caller that stops is left out of the batch, and the others are not', async () => {
  const { store, inner } = storeWith();
  const stop = new AbortController();
  const stopped = callerOf(store, stop).put(record('stopped'), undefined);
  const others = createAll(store, ['a', 'b']);
  stop.abort(new Error('stopped'));
  await expect(stopped).rejects.toThrow('stopped');
  expect([await Promise.all(others), await inner.get('stopped')]).toEqual([[true, true], undefined]);
});

test.for([[undefined], [[true]], [[1, 1]]])(
  'a putMany that answers two writes with %o is a coded error',
  async ([answer]) => {
    const store = { ...memoryStore(), putMany: async () => answer };
    const errors = await Promise.all(createAll(store, ['a', 'b']).map((put) => put.catch((error) => error)));
    expect(errors).toMatchObject(
      range(2).map(() => coded('STORE_FAILED', /putMany\(\) for each write.*true or false/)),
    );
  },
);

test.for([
  ['spreads a store', (wrapper) => wrapper],
  ['is itself wrappable', wrappable],
] as const)('a wrapper that %s gets every put and get', async ([, finish]) => {
  const { store: inner, calls } = storeWith();
  const seen = [];
  const store = finish({
    ...inner,
    put: (each, expected) => (seen.push(each.key), inner.put(each, expected)),
    get: (key) => (seen.push(key), inner.get(key)),
  });
  await Promise.all(createAll(store, ['a', 'b']));
  await Promise.all(['a', 'b'].map((key) => callerOf(store).get(key)));
  expect(seen).toEqual(['a', 'b', 'a', 'b']);
  // The inner store still has its batches.
  await Promise.all(createAll(inner, ['c', 'd']));
  expect(calls.at(-1)).toEqual(['putMany', 2]);
});

function stackOn(store, feed = memoryFeed()) {
  const fatal = [];
  const onFatal = ({ code }, id) => void fatal.push([id, code]);
  const model = blockingModel(durable(feed, { store, checkpoint: { every: 20 } }), { onFatal });
  onTestFinished(() => model.close({ timeout: 0 }));
  async function subscribe(ids, options = {}) {
    const all = await Promise.all(
      ids.map((id) => model.subscribe({ id, collection: 'orders', handler() {}, ...options })),
    );
    await until(() => all.every((subscription) => subscription.status().state === 'live'));
    return all;
  }
  return { feed, model, fatal, subscribe };
}

const idsOf = (keys) => keys.map((key) => key.split('/')[2]).join();

test('in a round of saves, a subscription that has been taken over fails alone', async () => {
  const batches = [];
  const { store, inner } = storeWith((keys, apply) => (batches.push(idsOf(keys)), apply()));
  const { feed, fatal, subscribe } = stackOn(store);
  const [first, , last] = await subscribe(['a', 'b', 'c']);
  await stackOn(inner, feed).subscribe(['b']);
  batches.length = 0;
  feed.insert('orders', {});
  await until(() => fatal.length > 0);
  expect([batches[0], fatal]).toEqual(['a,b,c', [['b', 'CHECKPOINT_CONFLICT']]]);
  for (const subscription of [first, last]) {
    const [stored] = (await subscription.describe()).partitions;
    expect(stored.position).toBe(subscription.status().partitions[0].position);
  }
});

test('a checkpoint that a transaction may have locked is never written in a batch', async () => {
  const batches = [];
  const { store } = storeWith((keys, apply) => (batches.push(idsOf(keys)), apply()));
  const transaction = (work) => work({}, (each, expected) => store.put(each, expected));
  const { model, subscribe } = stackOn({ ...store, transaction, isTransient: () => false });
  await subscribe(['a', 'b']);
  await subscribe(['x', 'y'], { transactional: true });
  batches.length = 0;
  await model.close();
  expect(new Set(batches)).toEqual(new Set(['a,b', 'x', 'y']));
});
