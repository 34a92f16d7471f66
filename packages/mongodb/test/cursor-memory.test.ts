import { MemoryBudget } from '@tailrace/core/internal';
import { startReplicaSet, uniqueName, until } from '@tailrace/test-rig';
import { BSON, MongoClient } from 'mongodb';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { openCursor } from '../src/cursor/open-cursor.ts';
import { readSourceInfo } from '../src/server/source-info.ts';

const MB = 1024 * 1024;
const { signal } = new AbortController();

// A server of its own, to keep the shared oplog small.
let server;
beforeAll(async () => {
  server = await startReplicaSet();
});
afterAll(() => server?.stop());

/** Writes a document of each size. Cursors that are opened later begin before those. */
async function backlogOf(sizes, budgetBytes) {
  const client = new MongoClient(server.url(uniqueName('memory')), { writeConcern: { w: 'majority' } });
  const cursors = [];
  onTestFinished(() => Promise.all(cursors.map((cursor) => cursor.close())).then(() => client.close()));
  const orders = await client.db().createCollection('orders');
  const info = await readSourceInfo(client.db(), { collection: 'orders' }, signal);
  await orders.insertMany(sizes.map((size, _id) => ({ _id, text: 'x'.repeat(size) })));
  const memory = new MemoryBudget(budgetBytes);
  function open() {
    const opening = { from: info.deployment.lastWrite, splitsEvents: false, memory };
    cursors.push(openCursor(info, { stage: {}, pipeline: [], collation: undefined }, opening));
    return cursors.at(-1);
  }
  return { memory, open };
}

const repeat = (count, size) => Array.from({ length: count }, () => size);

/**
 * Reads like a slow consumer, which lets the cursor read as far ahead as it will. For each such moment it gives what the
 * budget has counted, and the bytes of the events that the cursor then really held.
 */
async function readSlowly(cursor, memory, count) {
  const [ids, moments] = [[], []];
  while (ids.length < count) {
    await until(() => cursor.isPaused || (cursor.replies > 1 && cursor.token !== undefined));
    const counted = memory.used;
    const events = (await cursor.take(signal, 'all')).filter((entry) => typeof entry !== 'string');
    moments.push({ counted, held: events.reduce((sum, { length }) => sum + length, 0) });
    ids.push(...events.map((event) => BSON.deserialize(event).documentKey._id));
  }
  expect(ids).toEqual([...Array(count).keys()]);
  return moments;
}

test('with documents of 1 MB a cursor holds no more than its share, and counts all that it holds', async () => {
  const { memory, open } = await backlogOf(repeat(24, MB), 64 * MB);
  const moments = await readSlowly(open(), memory, 24);
  expect(Math.max(...moments.map(({ counted }) => counted))).toBeLessThanOrEqual(8 * MB);
  expect(Math.max(...moments.map(({ held }) => held))).toBeGreaterThan(3 * MB);
  expect(moments.filter(({ counted, held }) => counted < held)).toEqual([]);
});

test('when documents suddenly grow, one reply of at most 16 MB passes the share, and no other', async () => {
  const { memory, open } = await backlogOf([...repeat(200, 10), ...repeat(36, MB)], 64 * MB);
  const moments = await readSlowly(open(), memory, 236);
  const over = moments.filter(({ counted }) => counted > 8 * MB);
  expect(over).toHaveLength(1);
  expect(over[0].counted).toBeLessThanOrEqual(8 * MB + 16 * MB);
  expect(over[0].counted).toBeGreaterThanOrEqual(over[0].held);
});

test('a change that is larger than the whole budget comes, alone', async () => {
  const { memory, open } = await backlogOf(repeat(3, 2 * MB), MB);
  const moments = await readSlowly(open(), memory, 3);
  expect(moments.map(({ held }) => Math.floor(held / MB)).filter(Boolean)).toEqual([2, 2, 2]);
});

test('eight stalled cursors stay within the budget together, and give it all back when they close', async () => {
  const { memory, open } = await backlogOf(repeat(12, MB), 32 * MB);
  const cursors = Array.from({ length: 8 }, open);
  await until(() => cursors.every(({ isPaused }) => isPaused));
  expect(memory.used).toBeGreaterThan(8 * MB);
  expect(memory.used).toBeLessThanOrEqual(32 * MB);
  await Promise.all(cursors.map((cursor) => cursor.close()));
  expect(memory.used).toBe(0);
});

test('a cursor holds nothing once it is idle, or if it is closed while a reply is on its way', async () => {
  const { memory, open } = await backlogOf(repeat(8, MB), 64 * MB);
  const cursor = open();
  await readSlowly(cursor, memory, 8);
  expect(await cursor.take(signal)).toEqual([expect.any(String)]);
  expect(memory.used).toBe(0);
  await Promise.all([cursor.close(), open().close()]);
  expect(memory.used).toBe(0);
});
