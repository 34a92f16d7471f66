import { BSON, Long, ObjectId } from 'mongodb';
import { describe, expect, test, vi } from 'vitest';
import {
  added,
  changed,
  connectToFake,
  END_OF_STEP,
  frame,
  OPENING,
  READY,
  removed,
  resultOf,
  total,
} from './support/fake-server.ts';

const ABC = { a: { n: 1 }, b: { n: 2, tags: ['x'] }, c: { n: 3 } };

/** A store that is live with the rows a, b and c. */
async function live(options?) {
  const client = await connectToFake(options);
  await client.send(resultOf(ABC));
  const drop = () => client.end().then(() => client.pass(500));
  return { ...client, first: client.now(), drop };
}

test('nothing shows until the first result is whole, and then it is frozen', async () => {
  const { store, now, send, snapshots } = await connectToFake();
  await send(OPENING + added('a', ABC.b, null) + total(7));
  expect(now()).toEqual({ status: 'connecting', rows: [], total: undefined, loaded: false, error: undefined });
  expect(now()).toBe(store.getServerSnapshot());

  await send(READY);
  const row = { key: 'a', collection: 'orders', id: 'a', document: ABC.b };
  expect(snapshots).toEqual([{ status: 'live', rows: [row], total: 7, loaded: true, error: undefined }]);
  const [{ document }] = now().rows;
  expect([now(), now().rows, now().rows[0], document, document.tags].every(Object.isFrozen)).toBe(true);
  expect(store.getServerSnapshot()).toMatchObject({ status: 'connecting', rows: [] });
});

test('an empty result is loaded and live', async () => {
  const { now, send } = await connectToFake();
  await send(resultOf({}));
  expect(now()).toMatchObject({ status: 'live', rows: [], loaded: true });
});

test('a change replaces only its own row, and a move replaces none', async () => {
  const { first, now, keys, send } = await live();
  await send(changed('b', { m: 5 }, { cleared: ['n'] }) + END_OF_STEP);
  expect(now().rows.map((row, at) => row === first.rows[at])).toEqual([true, false, true]);
  expect(now().rows[1].document).toEqual({ m: 5, tags: ['x'] });
  expect(now().rows[1].document.tags).toBe(first.rows[1].document.tags);
  expect(first.rows[1].document).toEqual(ABC.b);

  await send(changed('c', {}, { after: null }) + changed('a', {}, { after: 'b' }) + END_OF_STEP);
  expect(keys()).toEqual(['c', 'b', 'a']);
  expect(now().rows[0]).toBe(first.rows[2]);
  expect(now().rows[2]).toBe(first.rows[0]);
});

test('a new total keeps the array of rows', async () => {
  const { first, now, send } = await live();
  await send(total(9) + END_OF_STEP);
  expect(now().total).toBe(9);
  expect(now().rows).toBe(first.rows);
});

test.for([
  ['a keep-alive comment', ':\n\n'],
  ['an unknown event', 'event: later\ndata: not JSON\n\ndata: unnamed\n\n'],
  ['a field that is the same in JSON', changed('a', { n: 1 })],
  ['a change that is undone', changed('a', { n: 5 }) + END_OF_STEP + changed('a', { n: 1 })],
  ['a row that leaves and returns', removed('a') + END_OF_STEP + added('a', ABC.a, null)],
])('%s changes nothing', async ([, text]) => {
  const { first, snapshots, send } = await live();
  await send(text + END_OF_STEP);
  expect(snapshots).toEqual([first]);
});

test('a step shows all at once, wherever the chunks end', async () => {
  const { snapshots, sendChunks } = await live();
  const step = added('é🌊', { n: 0 }, null) + removed('c') + total(4) + END_OF_STEP;
  await sendChunks(Array.from(Buffer.from(step + removed('a')), (byte) => Uint8Array.of(byte)));
  expect(snapshots.slice(1)).toMatchObject([{ total: 4, rows: [{ key: 'é🌊' }, { key: 'a' }, { key: 'b' }] }]);
});

test('half of a step never shows, even if it shares a chunk with a whole one and the response ends', async () => {
  const { now, keys, send, end } = await live();
  await send(removed('a') + END_OF_STEP + removed('b'));
  await end();
  expect([now().status, keys()]).toEqual(['offline', ['b', 'c']]);
});

test('if the server marks no steps, each chunk shows at once', async () => {
  const { snapshots, send } = await connectToFake();
  await send(frame({ type: 'reset' }) + added('a', {}, null) + READY);
  await send(added('b', {}, null) + removed('a'));
  expect(snapshots).toMatchObject([{ rows: [{ key: 'a' }] }, { rows: [{ key: 'b' }] }]);
});

test('a field named __proto__ stays a field, and any text can be a key', async () => {
  const { now, send } = await connectToFake();
  const withProto = (value) => JSON.parse(`{"__proto__":{"admin":${value}}}`);
  await send(OPENING + added('__proto__', {}, null) + added('', withProto(1), '__proto__') + READY);
  await send(changed('__proto__', withProto(2)) + changed('', { n: 1 }) + END_OF_STEP);
  const documents = () => now().rows.map(({ document }) => document);
  expect(JSON.stringify(documents())).toBe('[{"__proto__":{"admin":2}},{"__proto__":{"admin":1},"n":1}]');
  expect(documents().map(({ admin }) => admin)).toEqual([undefined, undefined]);
  await send(changed('', {}, { cleared: ['__proto__'] }) + END_OF_STEP);
  expect(Object.keys(documents()[1])).toEqual(['n']);
});

describe('after a reconnect', () => {
  test('the old rows stay, marked offline, until the new result replaces them at once', async () => {
    const { first, now, keys, send, drop, snapshots } = await live();
    await drop();
    await send(OPENING + added('d', {}, null) + added('b', { tags: ['x'], n: 2 }, 'd') + added('c', { n: 4 }, 'b'));
    expect(now()).toMatchObject({ status: 'offline', loaded: true, error: { code: 'DISCONNECTED' } });
    expect(now().rows).toBe(first.rows);

    await send(READY);
    expect(snapshots.map(({ status }) => status)).toEqual(['live', 'offline', 'live']);
    expect([keys(), now().error]).toEqual([['d', 'b', 'c'], undefined]);
    expect(now().rows[1]).toBe(first.rows[1]);
    expect(now().rows[2].document).toEqual({ n: 4 });
  });

  test('an equal result keeps its array, even if an attempt in between broke off', async () => {
    const { first, now, send, end, pass, drop } = await live();
    await drop();
    await send(OPENING + added('a', { n: 9 }, null) + END_OF_STEP);
    await end();
    await pass(1000);
    await send(resultOf(ABC));
    expect(now().status).toBe('live');
    expect(now().rows).toBe(first.rows);
  });

  test('a total that the server no longer sends is gone', async () => {
    const { now, send, drop } = await live();
    await send(total(3) + END_OF_STEP);
    await drop();
    await send(resultOf(ABC));
    expect(now()).toMatchObject({ status: 'live', total: undefined });
  });

  test('the rows of a merged query keep their order, and new ones follow', async () => {
    const { now, keys, send, end, pass } = await connectToFake();
    const unordered = (...some) => OPENING + some.map((key) => added(key, {})).join('') + READY;
    await send(unordered('a', 'b', 'c'));
    await send(changed('a', { n: 1 }) + changed('a', {}, { cleared: ['n'] }) + END_OF_STEP);
    const { rows } = now();
    for (const order of [unordered('c', 'b', 'a'), unordered('d', 'c', 'a')]) {
      expect(now().rows).toBe(rows);
      await end();
      await pass(500);
      await send(order);
    }
    expect(keys()).toEqual(['a', 'c', 'd']);
  });
});

test('a second reset on one connection ends the status live until the next ready', async () => {
  const { first, now, keys, send } = await live();
  await send(OPENING + added('z', {}, null) + END_OF_STEP);
  expect(now()).toEqual({ ...first, status: 'connecting' });
  await send(READY);
  expect([now().status, keys()]).toEqual(['live', ['z']]);
});

describe('with parse', () => {
  const extended = (event) => `event: ${event.type}\ndata: ${BSON.EJSON.stringify(event, { relaxed: false })}\n\n`;

  test('documents keep their types, and only the events of the query are parsed', async () => {
    const parse = vi.fn((data) => BSON.EJSON.parse(data, { relaxed: false }));
    const { now, send } = await connectToFake({ parse });
    const document = { _id: new ObjectId(), at: new Date(5), big: Long.MAX_VALUE };
    await send(
      OPENING + extended({ type: 'added', key: 'a', document }) + extended({ type: 'total', total: 1 }) + READY,
    );
    expect(now()).toMatchObject({ total: 1, rows: [{ document }] });
    await send(frame({ type: 'failed', code: 'UNREACHABLE' }));
    expect([now().error.code, parse.mock.calls.length]).toEqual(['UNREACHABLE', 2]);
  });

  class Secret {
    #value;
    constructor(value) {
      this.#value = value;
    }
    read() {
      return this.#value;
    }
  }

  test.for([
    ['a Date', (n) => new Date(n), true],
    ['an ObjectId', (n) => ObjectId.createFromTime(n), true],
    ['a Long', (n) => Long.fromNumber(n), true],
    ['a RegExp', (n) => new RegExp(`a{${n}}`), true],
    ['bytes', (n) => Uint8Array.of(n), true],
    ['a Map', (n) => new Map([['n', n]]), false],
    ['an instance with private state', (n) => new Secret(n), false],
  ])('a row with %s is replaced if that has changed during an outage', async ([, make, comparable]) => {
    const parse = (data) => JSON.parse(data, (name, value) => (name === 'n' ? make(value) : value));
    const { first, now, send, drop } = await live({ parse });
    await drop();
    await send(resultOf({ ...ABC, c: { n: 4 } }));
    expect(now().rows.map((row, at) => row === first.rows[at])).toEqual([comparable, comparable, false]);
  });
});

test.for([
  ['is not JSON', 'event: added\ndata: {\n\n'],
  ['is not an object', 'event: removed\ndata: null\n\n'],
  ['has no document', added('d', undefined, null)],
  ['has no number', total('many')],
  ['adds a row twice', added('b', {}, null)],
  ['changes an unknown row', changed('z', {})],
  ['removes an unknown row', removed('z')],
  ['follows an unknown row', added('d', {}, 'z')],
  ['puts a row after itself', changed('b', {}, { after: 'b' })],
  ['fails without a code', 'event: failed\ndata: {}\n\n'],
])('an event that %s shows nothing of its step, and the client starts afresh', async ([, text]) => {
  const { first, now, send, pass, requests } = await live();
  await send(removed('a') + text + END_OF_STEP);
  expect(now()).toMatchObject({ status: 'offline', error: { code: 'INVALID_EVENT' } });
  expect(requests[0].signal.aborted).toBe(true);
  await pass(500);
  await send(resultOf(ABC));
  expect(now().status).toBe('live');
  expect(now().rows).toBe(first.rows);
});
