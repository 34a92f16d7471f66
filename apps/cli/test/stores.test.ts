import { mongoStore } from '@tailrace/starter';
import { expect, test } from 'vitest';
import { NAME, storesSuite } from './suites/stores.js';
import { run, shop } from './support/cli.js';

storesSuite({
  async MongoDB() {
    const { url, db } = await shop();
    return { url, store: mongoStore(db, { collection: NAME }) };
  },
});

test('mirror keeps its position in the store that is named, and verify finds it there', async () => {
  const [source, copy] = await Promise.all([shop(), shop()]);
  await source.orders.insertOne({ _id: 1 });
  const flags = ['orders', '--url', source.url, '--to', copy.url, '--store', copy.url, '--store-name', NAME];
  expect(await run(['mirror', '--once', ...flags])).toMatchObject({ code: 0 });
  expect(await source.db.collection('tailrace').countDocuments()).toBe(0);

  await copy.orders.deleteOne({ _id: 1 });
  const stderr = expect.stringMatching(/"mirror-orders-\w+" is not running/);
  expect(await run(['verify', ...flags])).toMatchObject({ code: 3, stderr });
});
