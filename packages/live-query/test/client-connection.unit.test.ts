import { ClientError, connect } from '@tailrace/live-query/client';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { connectToFake, END_OF_STEP, frame, removed, resultOf, settle } from './support/fake-server.ts';

const RESULT = resultOf({ a: {}, b: {} });
const JSON_TYPE = { 'Content-Type': 'application/json' };
const HTML_TYPE = { 'Content-Type': 'text/html' };
const FAILED = { type: 'failed', code: 'RESULT_TOO_LARGE' };

/** Expects the next request after exactly this many milliseconds. */
async function expectRequestAfter({ requests, pass }, ms) {
  const before = requests.length;
  await pass(ms - 1);
  expect(requests).toHaveLength(before);
  await pass(1);
  expect(requests).toHaveLength(before + 1);
}

function expectNothingOpen({ requests }) {
  expect(requests.filter(({ signal }) => !signal.aborted)).toEqual([]);
  expect(vi.getTimerCount()).toBe(0);
}

describe('backoff', () => {
  test('the wait doubles up to its limit, and a repeated failure is one snapshot', async () => {
    const client = await connectToFake();
    for (const ms of [500, 1000, 2000, 4000, 8000, 15_000, 15_000]) {
      await client.refuse();
      await expectRequestAfter(client, ms);
    }
    const error = { code: 'DISCONNECTED', cause: { message: 'fetch failed' } };
    expect(client.snapshots).toMatchObject([{ status: 'offline', loaded: false, error }]);

    await client.send(RESULT);
    await client.end();
    await expectRequestAfter(client, 500);
  });

  test('jitter takes off up to half', async () => {
    const client = await connectToFake({ retry: { min: 100, max: 120 } });
    client.random.mockReturnValue(0.5);
    await client.refuse();
    await expectRequestAfter(client, 75);
    client.random.mockReturnValue(1);
    await client.refuse();
    await expectRequestAfter(client, 60);
    expect(client.random).toHaveBeenCalledTimes(2);
  });

  test('a query that fails after each ready keeps backing off', async () => {
    const client = await connectToFake();
    for (const ms of [500, 1000, 2000]) {
      await client.send(RESULT + frame(FAILED));
      expect(client.now()).toMatchObject({ status: 'offline', loaded: true, error: { code: FAILED.code } });
      await expectRequestAfter(client, ms);
    }
  });

  test.for([
    ['3', 3500],
    ['99999999999', 300_500],
    ['Fri, 01 Jan 2100 00:00:00 GMT', 500],
  ])('a Retry-After of %s makes the wait %i ms', async ([header, ms]) => {
    const client = await connectToFake();
    await client.answer(503, '', { 'Retry-After': header });
    expect(client.now().status).toBe('offline');
    await expectRequestAfter(client, ms);
  });
});

describe('a response that is no event stream', () => {
  test.for([
    [500, 'RESULT_TOO_LARGE', 'offline', 'offline', JSON.stringify(FAILED), JSON_TYPE],
    [502, 'HTTP_ERROR', 'offline', 'offline', '<h1>Bad Gateway</h1>', HTML_TYPE],
    [503, 'HTTP_ERROR', 'offline', 'offline', '{"code":', JSON_TYPE],
    [408, 'HTTP_ERROR', 'offline', 'offline'],
    [429, 'HTTP_ERROR', 'offline', 'offline'],
    [400, 'HTTP_ERROR', 'failed', 'failed'],
    [401, 'HTTP_ERROR', 'failed', 'failed'],
    [403, 'HTTP_ERROR', 'failed', 'failed'],
    [404, 'HTTP_ERROR', 'failed', 'offline'],
    [200, 'NOT_EVENT_STREAM', 'failed', 'offline', '<h1>Log in</h1>', HTML_TYPE],
    [204, 'HTTP_ERROR', 'closed', 'closed'],
  ])('%i gives %s, and leaves a new store %s and one that was live %s', async (row) => {
    const [httpStatus, code, atFirst, later, body, headers] = row;
    for (const status of [atFirst, later].entries()) await check(...status);

    async function check(timesLive, status) {
      const client = await connectToFake();
      if (timesLive > 0) {
        await client.send(RESULT);
        await client.end();
        await client.pass(500);
      }
      await client.answer(httpStatus, body, headers);
      expect(client.now()).toMatchObject({ status, error: { code, httpStatus } });
      expect(vi.getTimerCount()).toBe(status === 'offline' ? 1 : 0);
      client.store.close();
    }
  });

  test('reconnect() tries again after a 401, with fresh headers', async () => {
    let token = 'old';
    const headers = async () => ({ Authorization: token });
    const { store, requests, answer, send, snapshots } = await connectToFake({ headers, credentials: 'include' });
    await answer(401);
    token = 'new';
    store.reconnect();
    await settle();
    await send(RESULT);
    expect(snapshots.map(({ status }) => status)).toEqual(['failed', 'connecting', 'live']);
    expect(requests[1]).toMatchObject({ url: '/orders', credentials: 'include', cache: 'no-store' });
    expect(Object.fromEntries(requests[1].headers)).toEqual({ accept: 'text/event-stream', authorization: 'new' });
  });
});

test('headers that throw are asked for again', async () => {
  const cause = new Error('No token yet.');
  const client = await connectToFake({ headers: vi.fn(() => ({})).mockRejectedValueOnce(cause) });
  expect(client.now()).toMatchObject({ status: 'offline', error: { cause } });
  await expectRequestAfter(client, 500);
});

describe('silence', () => {
  test.for([
    ['the default keep-alive', {}, '', 31_000],
    ["the server's keep-alive", {}, ': keep-alive 60000\n\n', 121_000],
    ['the option', { timeout: 700 }, ': keep-alive 60000\n\n', 700],
  ])('is measured by %s, and any byte ends it', async ([, options, announcement, limit]) => {
    const client = await connectToFake(options);
    await client.send(RESULT);
    await client.send(announcement);
    await client.pass(limit - 1);
    await client.send(':');
    await client.pass(limit - 1);
    expect(client.now().status).toBe('live');
    await client.pass(1);
    expect(client.now()).toMatchObject({ status: 'offline', error: { code: 'TIMED_OUT' } });
    expect(client.requests[0].signal.aborted).toBe(true);
    await expectRequestAfter(client, 500);
  });

  test.for([
    ['a response', {}],
    ['headers', { headers: () => new Promise(() => {}) }],
  ])('ends the wait for %s too', async ([, options]) => {
    const { now, pass } = await connectToFake(options);
    await pass(31_000);
    expect(now()).toMatchObject({ status: 'offline', error: { code: 'TIMED_OUT' } });
  });
});

describe("the browser's events", () => {
  function fakeWindow() {
    const listeners = new Map();
    vi.stubGlobal('addEventListener', (type, listener) => listeners.set(listener, type));
    vi.stubGlobal('removeEventListener', (_, listener) => listeners.delete(listener));
    onTestFinished(() => void vi.unstubAllGlobals());
    function emit(wanted) {
      vi.stubGlobal('navigator', { onLine: wanted === 'online' });
      for (const [listener, type] of Array.from(listeners)) if (type === wanted) listener();
      return settle();
    }
    return { listeners, emit };
  }

  test('offline shows at once, and online ends the wait', async () => {
    const { emit, listeners } = fakeWindow();
    const client = await connectToFake();
    await client.send(RESULT);
    await emit('online');
    expect(client.requests).toHaveLength(1);

    await emit('offline');
    expect(client.now()).toMatchObject({ status: 'offline', error: { code: 'BROWSER_OFFLINE' } });
    expect(client.requests[0].signal.aborted).toBe(true);
    await expectRequestAfter(client, 500);
    await client.refuse();
    expect(client.now().error.code).toBe('BROWSER_OFFLINE');
    await emit('online');
    await client.send(RESULT);
    expect([client.now().status, client.requests.length]).toEqual(['live', 3]);

    client.store.close();
    expect(listeners.size).toBe(0);
    expectNothingOpen(client);
  });

  test('online does not repeat a request that was forbidden', async () => {
    const { emit } = fakeWindow();
    const { answer, requests, now } = await connectToFake();
    await answer(403);
    await emit('offline');
    await emit('online');
    expect([now().status, requests.length]).toEqual(['failed', 1]);
  });
});

describe('close()', () => {
  test.for([
    ['connecting', () => {}],
    ['live', ({ send }) => send(RESULT)],
    ['offline', ({ refuse }) => refuse()],
    ['failed', ({ answer }) => answer(401)],
  ])('while %s leaves no request or timer, and is final', async ([status, reach]) => {
    const client = await connectToFake();
    await reach(client);
    const before = client.now();
    client.snapshots.length = 0;
    const { close, reconnect, subscribe } = client.store;
    close();
    close();
    reconnect();
    subscribe(() => {});
    await settle();
    expect(before.status).toBe(status);
    expect(client.snapshots).toEqual([{ ...before, status: 'closed' }]);
    expectNothingOpen(client);
  });

  test.for(['live', 'offline'])('works in a listener that sees %s', async (status) => {
    const client = await connectToFake();
    client.store.subscribe(() => client.now().status === status && client.store.close());
    await client.send(RESULT + frame(FAILED));
    expect(client.now().status).toBe('closed');
    expectNothingOpen(client);
  });

  test('works in the function that gives the headers', async () => {
    const headers = vi.fn();
    const client = await connectToFake({ headers });
    headers.mockImplementation(client.store.close);
    client.store.reconnect();
    await settle();
    expect(client.requests).toHaveLength(1);
    expectNothingOpen(client);
  });
});

describe('listeners', () => {
  test('one that throws is logged, and stops neither the others nor the store', async () => {
    const log = vi.spyOn(console, 'error').mockImplementation(() => {});
    const { store, send, keys } = await connectToFake();
    const error = new Error('A bug in the page.');
    const next = vi.fn();
    store.subscribe(() => {
      throw error;
    });
    store.subscribe(next);
    await send(RESULT);
    await send(removed('a') + END_OF_STEP);
    expect([keys(), next.mock.calls.length]).toEqual([['b'], 2]);
    expect(log.mock.calls.map((call) => call[1])).toEqual([error, error]);
  });

  test('each subscription counts by itself, and one that has ended is not called', async () => {
    const { store, send } = await connectToFake();
    const listener = vi.fn();
    store.subscribe(() => unsubscribe());
    const unsubscribe = store.subscribe(listener);
    store.subscribe(listener);
    await send(RESULT);
    expect(listener).toHaveBeenCalledTimes(1);
  });
});

describe('a lazy store', () => {
  test('does nothing until it has a subscriber', async () => {
    const client = await connectToFake({ lazy: true });
    client.store.reconnect();
    await settle();
    expect([client.now().status, client.requests]).toEqual(['connecting', []]);
    expectNothingOpen(client);
  });

  test('keeps its request if it is subscribed again at once', async () => {
    const { store, requests, send, now } = await connectToFake({ lazy: true });
    const unsubscribe = store.subscribe(() => {});
    await settle();
    await send(RESULT);
    unsubscribe();
    store.subscribe(() => {});
    await settle();
    expect([now().status, requests.length, requests[0].signal.aborted]).toEqual(['live', 1, false]);
  });

  test('is not live without a subscriber, and comes back with the same rows', async () => {
    const client = await connectToFake({ lazy: true });
    const unsubscribes = [client.store.subscribe(() => {}), client.store.subscribe(() => {})];
    await settle();
    await client.send(RESULT);
    const { rows } = client.now();
    for (const unsubscribe of unsubscribes) {
      expect(client.now().status).toBe('live');
      unsubscribe();
      await settle();
    }
    expect(client.now().status).toBe('connecting');
    expectNothingOpen(client);

    client.store.subscribe(() => {});
    await settle();
    await client.send(RESULT);
    expect(client.now().status).toBe('live');
    expect(client.now().rows).toBe(rows);
  });
});

describe('bad input', () => {
  const URL = 'http://127.0.0.1/orders';
  const fetch = () => Promise.reject(new Error('No request is expected.'));
  const refusal = (message) =>
    expect.objectContaining({ code: 'INVALID_OPTIONS', message: expect.stringContaining(message) });

  test.for([
    [undefined, {}, 'an http or https URL'],
    ['', {}, 'an http or https URL'],
    ['ws://127.0.0.1/orders', {}, 'an http or https URL'],
    ['http://', {}, 'an http or https URL'],
    ['http://ann:secret@127.0.0.1/', {}, 'must not hold credentials'],
    ['/orders', { fetch: undefined }, 'needs an absolute URL'],
    [URL, { lasy: true }, 'no option "lasy". It has lazy, '],
    [URL, { lazy: 1 }, 'lazy must be true or false'],
    [URL, { parse: 'json' }, 'parse must be a function'],
    [URL, { credentials: true }, 'credentials must be'],
    [URL, { headers: { Authorization: undefined } }, 'headers must be'],
    [URL, { headers: { Authorization: 'secret\nsecond: line' } }, 'headers must be'],
    [URL, { timeout: '5s' }, 'timeout must be a number of milliseconds'],
    [URL, { timeout: Infinity }, 'timeout must be a number of milliseconds'],
    [URL, { retry: 5 }, 'retry must be an object'],
    [URL, { retry: { min: 0 } }, 'retry.min must be'],
    [URL, { retry: { attempts: 1 } }, 'no option "retry.attempts"'],
    [URL, { retry: { min: 2, max: 1 } }, 'not be greater'],
  ])('%s with %o is refused', ([url, options, message]) => {
    const attempt = () => connect(url, { fetch, ...options });
    expect(attempt).toThrow(ClientError);
    expect(attempt).toThrow(refusal(message));
    expect(attempt).not.toThrow('secret');
  });

  test('options that are no object, and a listener that is no function, are refused', () => {
    expect(() => connect(URL, null)).toThrow(refusal('must be an object'));
    expect(() => connect('/orders', { lazy: true }).subscribe()).toThrow(refusal('needs a function'));
  });
});
