import { memoryStore } from '@tailrace/core';
import { field, Records } from '@tailrace/core/internal';
import { expect, test } from 'vitest';

const NOTE = { version: 1, fields: { text: field.text } };
const LARGE = '"æ\\'.repeat(100_000);

function setUp(store = memoryStore()) {
  const records = new Records(store, { signal: new AbortController().signal, notify() {} });
  return { store, records, all: () => records.store.list('') };
}

test('a large value is stored in small ASCII chunks, which go when it is replaced or loses a race', async () => {
  const { records, all } = setUp();
  const large = await records.write('key', NOTE, { text: LARGE }, undefined);
  const stored = await all();
  expect(stored.every(({ value }) => /^[ -~]+$/.test(value) && value.length <= 256 * 1024)).toBe(true);
  expect((await records.read('key', NOTE)).value.text).toBe(LARGE);
  expect(await records.write('key', NOTE, { text: LARGE }, undefined)).toBeUndefined();
  expect(await all()).toEqual(stored);
  await records.write('key', NOTE, { text: 'small' }, large);
  expect(await all()).toHaveLength(1);
});

test('a reader whose chunks are replaced under it reads the new value', async () => {
  const { store, records } = setUp();
  const large = await records.write('key', NOTE, { text: LARGE }, undefined);
  let replaced;
  async function get(key) {
    if (key !== 'key') await (replaced ??= records.write('key', NOTE, { text: 'new' }, large));
    return store.get(key);
  }
  expect((await setUp({ ...store, get }).records.read('key', NOTE)).value).toEqual({ text: 'new' });
});

test('a missing chunk is an error', async () => {
  const { records, all } = setUp();
  await records.write('key', NOTE, { text: LARGE }, undefined);
  await records.store.delete((await all()).find(({ key }) => key.endsWith('/1')));
  await expect(records.read('key', NOTE)).rejects.toThrow(/CORRUPT_RECORD.*chunks is missing/);
});

test('a store whose put answers nothing is refused', async () => {
  const { records } = setUp({ ...memoryStore(), async put() {} });
  await expect(records.write('key', NOTE, { text: 'x' }, undefined)).rejects.toThrow(/STORE_FAILED.*true or false/);
});
