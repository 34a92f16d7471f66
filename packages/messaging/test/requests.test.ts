import { getEventListeners } from 'node:events';
import { until } from '@tailrace/test-rig';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { outcomeOf, services, toArray } from '../../../test/support/buses.ts';
import { recordingLogger } from '../../../test/support/logger.ts';
import { coded, gate, range } from '../../../test/support/scene.ts';

const byText = (a, b) => a.localeCompare(b);
const QUICK = { lease: { ttl: '4s', heartbeat: 100 } };
const aborted = (signal) => new Promise((resolve) => signal.addEventListener('abort', () => resolve(signal.reason)));

test('each request gets its own answer, from one of the answerers, although two requesters have one name', async () => {
  const { join } = await services();
  const [a, b, ...requesters] = await Promise.all(['a', 'b', 'web', 'web'].map((name) => join({ name }, QUICK)));
  const calls = { a: 0, b: 0 };
  const subscriptions = await Promise.all(
    [a, b].map((bus) => bus.answer('double', ({ payload }) => (calls[bus.name]++, payload * 2), { partitions: 4 })),
  );
  await until(() => subscriptions.every((each) => each.status().partitions.length === 2));
  const answers = await Promise.all(range(500).map((n) => requesters[n % 2].request('double', n)));
  expect(answers).toEqual(range(500).map((n) => n * 2));
  expect([calls.a + calls.b, calls.a > 0, calls.b > 0]).toEqual([500, true, true]);
});

test("the first request of a new bus is answered, and so is one from before the topic's first answerer", async () => {
  const { join, stored } = await services();
  const early = (await join()).request('ping', 'early', { headers: { tenant: 'acme' } });
  const { sentAt } = await until(() => stored.findOne({ kind: 'request' }));
  // A start counts in whole seconds, so the request must be from an earlier one.
  await until(() => Date.now() - sentAt > 1500);
  await (await join()).answer('ping', ({ payload, headers }) => [payload, headers.tenant]);
  expect(await early).toEqual(['early', 'acme']);
  expect(await (await join({}, { autoStart: false })).request('ping', 'first')).toEqual(['first', null]);
});

test.for([
  [
    Object.assign(new RangeError('No such SKU'), { code: 'NO_SKU' }),
    { name: 'RangeError', message: 'No such SKU', code: 'NO_SKU' },
  ],
  [Object.assign(new Error('Gone'), { code: 410 }), { message: 'Gone', code: 410 }],
  ['Only text', { name: 'Error', message: 'Only text' }],
  [undefined, { message: 'undefined' }],
  [new Error('At mongodb://app:secret@db\n'), { message: 'At mongodb://app:***@db\\u000a' }],
])("the other side's error is the answer: %o", async ([thrown, cause]) => {
  const { join, fatal, noticesOf } = await services();
  const { logger, linesOf } = recordingLogger();
  const bus = await join({ name: 'prices' }, { logger });
  let calls = 0;
  await bus.answer('price', () => (calls++, Promise.reject(thrown)));
  const error = await outcomeOf(bus.request('price', 1));
  expect(error).toMatchObject({ ...coded('REMOTE_ERROR', /"prices" has answered "price" with an error/), cause });
  expect(error.message).toContain(error.cause.message);
  expect(error.message).toContain(String(error.cause.code ?? ''));
  expect([calls, fatal]).toEqual([1, []]);
  expect(noticesOf('request-failed')).toMatchObject([{ topic: 'price', sender: 'prices', error: thrown }]);
  expect(linesOf('request-failed')).toMatchObject([{ level: 'warn' }]);
});

test('a payload that does not fit, a handler that is too slow and a result that cannot be sent are answers too', async () => {
  const bus = await (await services()).join();
  const results = { 1: 'x'.repeat(16 * 1024 * 1024), 2: new Set(), 3: new Promise(() => {}), 4: undefined, 5: 'five' };
  await bus.answer('get', ({ payload }) => results[payload.n], {
    schema: z.object({ n: z.coerce.number() }),
    timeout: 200,
  });
  const outcomes = await Promise.all(['x', 1, 2, 3, 4, '5'].map((n) => outcomeOf(bus.request('get', { n }))));
  expect(outcomes.map((outcome) => outcome?.cause?.code ?? outcome)).toEqual([
    'INVALID_DOCUMENT',
    'MESSAGE_TOO_LARGE',
    'INVALID_OPTIONS',
    'HANDLER_TIMEOUT',
    undefined,
    'five',
  ]);
});

test('a request times out, its handler is told, and the request is not delivered once it has expired', async () => {
  const { join, noticesOf, stored } = await services();
  const bus = await join();
  const seen = [];
  const handler = async ({ payload }, { signal }) => {
    seen.push(payload);
    if (payload === 'hangs') seen.push((await aborted(signal)).code);
    return payload;
  };
  const subscription = await bus.answer('ask', handler, { concurrency: 1 });
  await subscription.pause();
  await expect(bus.request('ask', 'expires', { timeout: 500 })).rejects.toMatchObject(
    coded('REQUEST_TIMEOUT', /"ask".*500 ms/),
  );
  await subscription.resume();
  expect(await bus.request('ask', 'warm')).toBe('warm');
  await expect(bus.request('ask', 'hangs', { timeout: '1s' })).rejects.toMatchObject(
    coded('REQUEST_TIMEOUT', /peers\(\)/),
  );
  expect(await bus.request('ask', 'next')).toBe('next');
  expect(seen).toEqual(['warm', 'hangs', 'REQUEST_TIMEOUT', 'next']);
  expect(noticesOf('message-expired')).toHaveLength(1);
  expect(await stored.countDocuments({ kind: 'answer' })).toBe(2);
  expect(await stored.countDocuments({ deleteAt: { $exists: false } })).toBe(0);
});

test('a signal ends the wait, the late answer is dropped, and no listener stays on the signal', async () => {
  const { join, stored, fatal } = await services();
  const bus = await join();
  const [begun, slow] = [gate(), gate()];
  await bus.answer('ask', ({ payload }) =>
    payload === 'slow' ? (begun.open(), slow.opened.then(() => 'late')) : payload,
  );
  const controller = new AbortController();
  const { signal } = controller;
  expect(await bus.request('ask', 'quick', { signal })).toBe('quick');
  expect(getEventListeners(signal, 'abort')).toEqual([]);

  const waiting = outcomeOf(bus.request('ask', 'slow', { signal }));
  await begun.opened;
  controller.abort('enough');
  expect(await waiting).toBe('enough');
  expect(await outcomeOf(bus.request('ask', 'never sent', { signal }))).toBe('enough');
  slow.open();
  await until(() => stored.findOne({ payload: 'late' }));
  expect(await bus.request('ask', 'after')).toBe('after');
  expect([await stored.countDocuments({ kind: 'request' }), fatal]).toEqual([3, []]);
});

test('one slow request does not hold up the rest, and a handler may make requests, also to its own topic', async () => {
  const bus = await (await services()).join();
  const slow = gate();
  await bus.answer('sum', async ({ payload: n }) =>
    n === 'slow' ? slow.opened : n && n + (await bus.request('sum', n - 1)),
  );
  const waiting = bus.request('sum', 'slow');
  expect(await bus.request('sum', 20)).toBe(210);
  const sums = [];
  await bus.listen('job', async ({ payload }) => void sums.push(await bus.request('sum', payload)));
  await bus.publish('job', 3);
  expect(await until(() => sums[0])).toBe(6);
  slow.open('done');
  expect(await waiting).toBe('done');
});

test('answers do not wait behind a stalled backlog of messages', async () => {
  const bus = await (await services()).join({}, { memory: '16MB' });
  const stalled = gate();
  let handled = 0;
  const subscription = await bus.listen('bulk', () => stalled.opened.then(() => handled++), { group: 'loader' });
  await bus.answer('ping', () => 'pong');
  await bus.publishMany(
    'bulk',
    range(10_000).map(() => 'x'.repeat(1000)),
  );
  expect([await bus.request('ping', null), handled]).toEqual(['pong', 0]);
  stalled.open();
  await subscription.caughtUp();
  expect(handled).toBe(10_000);
});

test('a listener that works through a backlog without I/O lets the event loop turn, and keeps its order', async () => {
  const bus = await (await services()).join();
  const handled = [];
  let [inTurn, mostInTurn] = [0, 0];
  const handler = ({ payload }) => {
    if (inTurn++ === 0) setImmediate(() => (inTurn = 0));
    mostInTurn = Math.max(mostInTurn, inTurn);
    for (const began = performance.now(); performance.now() - began < 0.5;);
    handled.push(payload);
  };
  await bus.listen('bulk', handler, { group: 'loader', concurrency: 50 });
  await bus.publishMany('bulk', range(500), { key: (n) => n % 100 });
  await until(() => handled.length === 500);
  expect(mostInTurn).toBeLessThan(10);
  expect(handled.filter((n) => n % 100 === 7)).toEqual([7, 107, 207, 307, 407]);
});

test('`to` addresses one process, and requestAll every one that answers', async () => {
  const { join } = await services();
  const [web, ...workers] = await Promise.all(['web', 'a', 'b', 'c'].map((name) => join({ name })));
  const calls = [];
  const handlerOf =
    (name) =>
    ({ payload }) => {
      calls.push(name);
      if (payload === name) throw new Error(`${name} is busy`);
      return name;
    };
  await Promise.all(workers.map((bus) => bus.answer('who', handlerOf(bus.name))));
  for (const to of ['c', 'a', 'b']) expect(await web.request('who', null, { to })).toBe(to);
  await expect(web.request('who', null, { to: 'd', timeout: 500 })).rejects.toMatchObject(coded('REQUEST_TIMEOUT'));
  expect(calls).toEqual(['c', 'a', 'b']);

  const all = async (options) => (await toArray(web.requestAll('who', null, options))).toSorted(byText);
  expect(await all({ count: 3, timeout: '1h' })).toEqual(['a', 'b', 'c']);
  expect(await all({ timeout: '2s' })).toEqual(['a', 'b', 'c']);
  expect(await all({ count: 2, timeout: '1h' })).toHaveLength(2);
  expect(await all({ count: 0, timeout: '1h' })).toEqual([]);
  expect(await toArray(web.requestAll('nobody', null, { timeout: '1s' }))).toEqual([]);

  const before = [];
  const iterating = (async () => {
    for await (const name of web.requestAll('who', 'b', { count: 3 })) before.push(name);
  })();
  await expect(iterating).rejects.toMatchObject(coded('REMOTE_ERROR', /b is busy/));
  expect(before.toSorted(byText)).toEqual(['a', 'c']);

  const controller = new AbortController();
  const { signal } = controller;
  for await (const _ of web.requestAll('who', null, { signal })) break;
  expect(getEventListeners(signal, 'abort')).toEqual([]);
  const waiting = outcomeOf(toArray(web.requestAll('nobody', null, { signal })));
  controller.abort('enough');
  expect(await waiting).toBe('enough');
});

test('an answerer that is stopped past its deadline hands its request on, and sends no error', async () => {
  const { join } = await services();
  const [web, first, second] = await Promise.all([join(), join({}, { ...QUICK, stopTimeout: 0 }), join({}, QUICK)]);
  const begun = gate();
  const handler = (_, { signal }) => (begun.open(), aborted(signal).then((reason) => Promise.reject(reason)));
  const stopping = await first.answer('ask', handler, { timeout: '20s' });
  const asking = web.request('ask', null);
  await begun.opened;
  await second.answer('ask', () => 'second');
  await stopping.stop();
  expect(await asking).toBe('second');
});

test.for([
  ['request', { timeout: 0 }, /timeout must be at least/],
  ['request', { timeout: '2' }, /unit/],
  ['request', { signal: true }, /AbortSignal/],
  ['request', { session: {} }, /no option "session"/],
  ['requestAll', { count: -1 }, /count must be/],
  ['requestAll', { to: 'a' }, /no option "to"/],
  ['answer', { group: 'a' }, /no option "group"/],
  ['answer', { concurrency: 0 }, /concurrency must be/],
])('%s refuses %o', async ([call, options, message]) => {
  const bus = await (await services()).join();
  const result = bus[call]('ask', call === 'answer' ? () => {} : null, options);
  await expect(call === 'requestAll' ? toArray(result) : result).rejects.toMatchObject(
    coded('INVALID_OPTIONS', message),
  );
});
