// The user's code may do anything to what it is given, and throw anything.
import { blockingModel } from '@tailrace/blocking';
import { reactiveModel } from '@tailrace/reactive';
import { until } from '@tailrace/test-rig';
import { memoryFeed } from '@tailrace/testing';
import { Binary, ObjectId } from 'mongodb';
import { describe, expect, test } from 'vitest';
import { letterScene, nameOf, PARKING } from './support/letters.ts';
import { MODELS } from './support/models.ts';
import { coded, EAGER, scene } from './support/scene.ts';

/** Empties the value and all within it. */
function empty(value) {
  if (value instanceof Date) value.setTime(NaN);
  else if (value instanceof Uint8Array) value.fill(0);
  else if (typeof value === 'object' && value !== null) {
    for (const name of Object.keys(value)) empty([value[name], delete value[name]][0]);
  }
}

const ALTERATIONS = [
  (change) => Object.assign(change, { time: 'text', version: 5, position: 'x', type: 'other', collection: null }),
  empty,
  (change) => (empty(change), Object.freeze(change)),
];
const TWICE = { attempts: 2, min: 1, max: 1 };
const idOf = (n) => ({ n, at: new Date(n), of: new ObjectId(`${n}`.repeat(24)), bytes: new Binary(Buffer.from([7])) });
/** What a handler does inside a document stays. */
const textOf = (change) => JSON.stringify({ ...change, document: typeof change.document });

describe('a handler that alters its change', () => {
  test.for([
    ['plain', { onFailure: 'skip' }],
    ['parking', { onFailure: 'dead-letter', concurrency: 2 }],
    ['batches', { onFailure: 'dead-letter', batch: { size: 3, wait: '1s' } }],
  ])('spoils no retry, status, notice or dead letter (%s)', async ([name, options]) => {
    const at = await scene();
    const notices = [];
    function onNotice({ type, change }) {
      if (change) notices.push([type, textOf(change)]);
      empty(change);
    }
    const tailrace = await at.open({ ...EAGER, onNotice });
    const [seen, refs, shown] = [new Set(), new Set(), []];
    async function batchHandler(changes) {
      for (const change of changes) {
        const { database, collection, documentKey, time, position } = change;
        seen.add(textOf(change));
        refs.add(textOf({ database, collection, documentKey, time, position }));
        ALTERATIONS[change.id.n - 1](change);
      }
      const [{ waitingOn, lagMs }] = subscription.status().partitions;
      shown.push([textOf(waitingOn.change), lagMs]);
      empty(waitingOn);
      throw new Error('no');
    }
    const handlers = name === 'batches' ? { batchHandler } : { handler: (change) => batchHandler([change]) };
    const subscription = await tailrace.subscribe({
      id: 'job',
      collection: 'orders',
      retry: TWICE,
      ...options,
      ...handlers,
    });
    await at.orders.insertMany([1, 2, 3].map((n) => ({ _id: idOf(n), total: n })));
    await subscription.caughtUp();

    const givenUp = notices.filter(([type]) => type === 'skipped' || type === 'dead-lettered');
    expect([seen.size, new Set(givenUp.map(([, ref]) => ref))]).toEqual([3, refs]);
    expect(new Set(notices.map(([, ref]) => ref))).toEqual(refs);
    expect(shown.filter(([ref, lagMs]) => !refs.has(ref) || !(lagMs >= 0))).toEqual([]);
    if (name === 'plain') return;

    const lettered = async () => new Set((await subscription.deadLetters.list()).map(({ change }) => textOf(change)));
    expect(await lettered()).toEqual(seen);
    await subscription.deadLetters.retry();
    await until(() => notices.filter(([type]) => type === 'dead-letter-settled').length === 3);
    expect([await lettered(), new Set(notices.map(([, ref]) => ref)), seen.size, at.fatal]).toEqual([
      seen,
      refs,
      3,
      [],
    ]);
  });

  test("leaves a retry the same object, with the schema's output", async () => {
    const { subscribe, write } = letterScene();
    const validate = async ({ name }) => ({ value: `${name}!` });
    const calls = [];
    const subscription = await subscribe({
      retry: TWICE,
      schema: { '~standard': { version: 1, vendor: 'test', validate } },
      handler(change) {
        calls.push([change, change.document, change.id]);
        empty(change);
        if (calls.length === 1) throw new Error('no');
      },
    });
    write('a1');
    await subscription.caughtUp();
    expect(calls.map(([, ...fields]) => fields)).toEqual([
      ['a1!', 'a'],
      ['a1!', 'a'],
    ]);
    expect(calls[1][0]).toBe(calls[0][0]);
  });

  test('leaves a retry what a wrapper of the feed has done to the document', async () => {
    async function* masked(items) {
      for await (const item of items) {
        for (const change of item.changes ?? []) change.document.card = '****';
        yield item;
      }
    }
    const feed = memoryFeed();
    const run = (request, consume) =>
      feed.run(request, (reader) => consume({ ...reader, items: masked(reader.items) }));
    await using model = blockingModel({ ...feed, run });
    const seen = [];
    const handler = ({ document }) => seen.push(document.card) > 1 || Promise.reject(new Error('no'));
    await model.subscribe({ id: 'job', collection: 'orders', durable: false, retry: TWICE, handler });
    feed.insert('orders', { _id: 1, card: '4111' });
    await until(() => seen.length === 2);
    expect(seen).toEqual(['****', '****']);
  });

  test('spoils no later change of a failed batch that is parked behind the bad one', async () => {
    const { subscribe, write, parked } = letterScene();
    const subscription = await subscribe({
      handler: undefined,
      batch: { size: 3, wait: '1m' },
      batchHandler: (changes) => (empty(changes), Promise.reject(new Error('no'))),
    });
    write('a1', 'a2', 'a3');
    await subscription.caughtUp();
    expect(await parked()).toEqual(['a1', 'a2', 'a3']);
  });
});

test("a subscriber of open that empties a change spoils neither the status nor the next subscriber's", async () => {
  const { open, write } = letterScene();
  const { changes$, status } = await open({ modelOf: reactiveModel }).open({ id: 'job', collection: 'orders' });
  const seen = [];
  const spoil = ({ change }) => (seen.push(textOf(change)), empty(change));
  const first = changes$.subscribe(spoil);
  write('a1');
  await until(() => seen.length === 1);
  expect(status().partitions[0].waitingOn).toMatchObject({ cause: 'ack', change: { documentKey: { _id: 'a' } } });
  first.unsubscribe();
  changes$.subscribe(spoil);
  expect(seen).toEqual([seen[0], seen[0]]);
});

function revoked() {
  const { proxy, revoke } = Proxy.revocable({}, {});
  revoke();
  return proxy;
}

const throwing = (name) => () =>
  Object.defineProperty(new Error('no'), name, {
    get() {
      throw revoked();
    },
  });
const THROWN = [revoked, () => undefined, () => Symbol('no'), () => Object.create(null)].concat(
  ['message', 'stack', 'code', 'cause', 'name', 'then'].map(throwing),
);

describe.for(MODELS)('whatever is thrown in the $name model', ({ name, lift }) => {
  const modelOf = name === 'reactive' ? reactiveModel : undefined;
  const fail = (document) => {
    throw THROWN[document.name.split('-')[0]]();
  };
  const names = THROWN.map((_, index) => `${index}-1`);

  test.for([
    ['a handler', { handler: lift(({ document }) => fail(document)) }],
    ['a handler with a timeout', { handler: lift(async ({ document }) => fail(document)), timeout: '1m' }],
    ['a schema', { schema: { '~standard': { version: 1, vendor: 'test', validate: async (each) => fail(each) } } }],
  ])('by %s is parked, and kept when it comes again', async ([, options]) => {
    const at = letterScene();
    const subscription = await at.subscribe({ retry: TWICE, ...options }, at.open({ modelOf }));
    at.write(...names);
    await subscription.caughtUp();
    await at.letters.retry();
    await at.settled(names.length);
    expect((await at.letters.list()).map(({ change, error }) => [nameOf(change), typeof error.message])).toEqual(
      names.map((each) => [each, 'string']),
    );
    expect(subscription.status().state).toBe('live');
  });

  test("is the cause of HANDLER_FAILED under 'fail'", async () => {
    for (const each of names) {
      const at = letterScene();
      const options = { retry: TWICE, onFailure: 'fail', handler: lift(({ document }) => fail(document)) };
      const subscription = await at.subscribe(options, at.open({ modelOf }));
      at.write(each);
      const { code, message } = await subscription.closed;
      expect({ code, message }).toEqual(coded('HANDLER_FAILED', /after 2 attempts/));
    }
  });
});

test('whatever is thrown in a transaction is parked', async () => {
  const at = await scene();
  const subscription = await (
    await at.open(EAGER)
  ).subscribe({
    ...PARKING,
    transactional: true,
    batch: { size: 1 },
    handler: ({ id }) => Promise.reject(THROWN[id]()),
  });
  await at.insert(...THROWN.keys());
  await subscription.caughtUp();
  expect((await subscription.deadLetters.list()).map(({ change }) => change.id)).toEqual([...THROWN.keys()]);
});
