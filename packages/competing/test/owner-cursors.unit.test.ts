import { readFileSync } from 'node:fs';
import { memoryStore } from '@tailrace/core';
import { Records } from '@tailrace/core/internal';
import { expect, onTestFinished, test, vi } from 'vitest';
import { memberKeysOf } from '../src/member-record.ts';
import { OwnRecord } from '../src/own-record.ts';
import { OwnerCursors } from '../src/owner-cursors.ts';
import { PeerList } from '../src/peer-list.ts';
import { withCursors } from '../src/published-cursors.ts';

const KEYS = memberKeysOf('shop');
const caller = { signal: new AbortController().signal, notify() {} };
const range = (length) => Array.from({ length }, (_, index) => index);
const [stored] = JSON.parse(
  readFileSync(new URL('../../../test/fixtures/member-cursors.json', import.meta.url), 'utf8'),
);
const value = JSON.parse(stored.value);
const HEAD = { id: 1, role: 'head', members: 5 };

/** Returns a function that gives the cursor of each partition of a subscription, as `describe()` would. */
function readerOf(store) {
  const cursors = new OwnerCursors(store, KEYS, 60_000);
  return async (id, count = 1, generation = 1) => {
    const partitions = range(count).map((index) => ({ index, owner: 'web:7' }));
    return (await cursors.addTo({ id, generation, partitions }, caller)).partitions.map(({ cursor }) => cursor);
  };
}

async function storeWith(changes = {}, ageMs = 0) {
  const clock = vi.spyOn(Date, 'now').mockReturnValue(value.sentAt + ageMs);
  onTestFinished(() => clock.mockRestore());
  const store = memoryStore();
  await store.put({ ...stored, value: JSON.stringify({ ...value, ...changes }) }, undefined);
  return store;
}

test('a stored record gives the cursor of each partition in its generation', async () => {
  const read = readerOf(await storeWith());
  expect(await read('plain', 2)).toMatchObject([HEAD, HEAD]);
  expect(await read('shared', 4, 2)).toMatchObject([
    HEAD,
    { id: 4, role: 'catch-up', members: 1 },
    { id: undefined, role: 'catch-up', members: 0 },
    undefined,
  ]);
  expect(await read('plain', 1, 2)).toEqual([undefined]);
});

test('a member that has been silent for its ttl shows no cursor', async () => {
  expect(await readerOf(await storeWith({}, value.ttlMs))('plain')).toEqual([undefined]);
});

test('a store that refuses to list the members still gives the description', async () => {
  const list = () => {
    throw Object.assign(new Error('refused'), { permanent: true });
  };
  expect(await readerOf({ ...(await storeWith()), list })('plain')).toEqual([undefined]);
});

test.for([
  ...[undefined, null, 7, {}, [], [null], [[1, 'tail', 5]], [[1, 'head', -1]]].map((cursors) => ({ cursors })),
  ...[undefined, 'now', {}].map((sentAt) => ({ sentAt })),
  ...[null, 1, 'left', [], [9], [{}]].map((on) => ({ subscriptions: [{ ...value.subscriptions[0], on }] })),
])('a record with %j shows no cursor, and holds what it says', async (damage) => {
  const store = await storeWith(damage);
  expect(await readerOf(store)('plain')).toEqual([undefined]);
  const peerList = new PeerList(new Records(store, caller), KEYS, 'self', { ttlMs: 10_000, heartbeatMs: 1000 });
  const holds = (id) => peerList.holds(stored.key.slice(KEYS.members.length), id, 0);
  expect([await holds('plain'), await holds('other')]).toEqual([true, false]);
});

/** A member with a thousand subscriptions, on a store that keeps count. */
function busyMember() {
  const inner = memoryStore();
  const [puts, reads] = [[], []];
  const store = {
    ...inner,
    put: (record, expected) => (puts.push(record), inner.put(record, expected)),
    get: (key) => (reads.push(key), inner.get(key)),
    list: (prefix) => (reads.push(prefix), inner.list(prefix)),
  };
  const entries = range(1000).map((n) => ({ id: `${n}`, generation: 1, partitions: 1, holds: [0], owns: [0] }));
  const record = new OwnRecord(KEYS, 'busy', 10_000);
  return {
    store,
    reads,
    beat: (cursorOf) => record.write(new Records(store, caller), withCursors(entries, cursorOf), true),
    written: (kind) => puts.flatMap(({ key, value }) => (key.startsWith(KEYS[kind]) ? value : [])),
  };
}

test('a shared cursor adds nothing to a long list, whatever its number of members', async () => {
  const { store, reads, beat, written } = busyMember();
  await beat(() => undefined);
  for (const members of [1000, 1001, 1002]) await beat(() => ({ ...HEAD, members }));
  expect(written('lists')).toHaveLength(1);
  expect(written('members').at(-1).length).toBeLessThan(150);

  await beat((id) => (id === '7' ? { id: undefined, role: 'catch-up', members: 0 } : { ...HEAD, members: 999 }));
  const [before, after] = written('lists');
  expect(after.length - before.length).toBeLessThan(20);

  reads.length = 0;
  const read = readerOf(store);
  const roles = [];
  for (const n of range(1000)) roles.push((await read(`${n}`))[0].role);
  expect(roles).toEqual(range(1000).map((n) => (n === 7 ? 'catch-up' : 'head')));
  expect(reads).toEqual([KEYS.members, `${KEYS.lists}busy`]);
});

test('a thousand cursors go into the list, so that a heartbeat stays small', async () => {
  const { store, beat, written } = busyMember();
  const own = (id) => ({ id: Number(id) + 1, role: 'own', members: 1 });
  await beat(own);
  await beat(own);
  expect(written('lists')).toHaveLength(1);
  expect(written('members').at(-1).length).toBeLessThan(150);
  expect(await readerOf(store)('500')).toEqual([{ ...own('500'), instance: 'busy' }]);
});
