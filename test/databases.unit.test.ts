import { readFileSync } from 'node:fs';
import { blockingModel } from '@tailrace/blocking';
import { catchUp } from '@tailrace/catch-up';
import { memoryStore } from '@tailrace/core';
import { durable } from '@tailrace/durable';
import { mongoFeed } from '@tailrace/mongodb';
import { reactiveModel } from '@tailrace/reactive';
import { memoryFeed } from '@tailrace/testing';
import { MongoClient } from 'mongodb';
import { firstValueFrom } from 'rxjs';
import { expect, onTestFinished, test } from 'vitest';
import { letterScene } from './support/letters.ts';
import { coded, collect } from './support/scene.ts';

test.for([
  ['', /a name/],
  [[], /a list of names/],
  [null, /a list of names/],
  [['acme', /^tenant/], /a name/],
  ['shop.orders', /without/],
  ['my shop', /without/],
  [['acme', 'a$b'], /without/],
  ['é'.repeat(32), /at most 63 bytes/],
  ['mongodb://me:secret@host', /^(?!.*secret).*connection string/],
])('the database %o is refused', async ([database, message]) => {
  await expect(letterScene().subscribe({ database })).rejects.toMatchObject(coded('INVALID_OPTIONS', message));
});

test.for(['admin', 'config', ['acme', 'local']].map((each) => [each]))('%o is internal', async ([database]) => {
  await expect(letterScene().subscribe({ database })).rejects.toMatchObject(coded('UNSUPPORTED_SOURCE', /internal/));
});

test.for([
  [undefined, ['memory'], 'acme', 1],
  ['memory', undefined, /^memory$/, 1],
  [['b', 'a'], ['a', 'b', 'a'], ['a', 'b', 'c'], 2],
  [/^t/g, /^t/, undefined, 2],
])('an id that is stored for %o goes on with %o, and not with %o', async ([first, same, other, format]) => {
  const { subscribe, store } = letterScene();
  for (const database of [first, same]) await (await subscribe({ database })).stop();
  await expect(subscribe({ database: other })).rejects.toMatchObject(coded('DEFINITION_MISMATCH', /the database/));
  expect(JSON.parse((await store.get('subscriptions/memory/job/root')).value).format).toBe(format);
});

test('a reset and a repartition keep the databases', async () => {
  const { subscribe, feed, handled, admin } = letterScene();
  const subscription = await subscribe({ database: /^tenant/ });
  await subscription.pause();
  for (const name of ['tenant2', 'other', 'tenant1']) feed.db(name).insert('orders', { _id: 1, name });
  await admin.repartition(2);
  await admin.reset({ to: 'snapshot' });
  await subscription.resume();
  await subscription.caughtUp();
  expect([handled, (await admin.describe()).database]).toEqual([['tenant1', 'tenant2'], /^tenant/]);
});

test("with keyBy, one tenant's dead letter holds no other tenant's key", async () => {
  const { subscribe, feed, bad, handled, parked } = letterScene();
  const subscription = await subscribe({ database: ['a', 'b', 'memory'], keyBy: 'customer' });
  bad.add('a1');
  for (const name of ['a1', 'b1', 'memory1', 'a2']) feed.db(name.slice(0, -1)).insert('orders', { customer: 7, name });
  await subscription.caughtUp();
  expect([handled, await parked()]).toEqual([
    ['b1', 'memory1'],
    ['a1', 'a2'],
  ]);
});

test('a memory feed names its own database, and reports the drop of another', async () => {
  const feed = memoryFeed({ database: 'shop' });
  const model = blockingModel(feed);
  onTestFinished(() => model.close());
  const gaps = [];
  const options = { database: ['shop', 'acme'], durable: false, onDrop: 'skip', onGap: (gap) => void gaps.push(gap) };
  const { changes, upTo } = await collect(model, options);
  feed.db('acme').insert('orders', { _id: 1 });
  feed.db('acme').dropDatabase();
  feed.insert('orders', { _id: 2 });
  await upTo(2);
  expect(changes.map(({ database }) => database)).toEqual(['acme', 'shop']);
  expect(gaps).toEqual([{ reason: 'dropped', database: 'acme', collection: 'orders' }]);
});

test('observe takes databases too', async () => {
  const feed = memoryFeed();
  const model = reactiveModel(feed);
  onTestFinished(() => model.close());
  feed.db('acme').insert('orders', { _id: 1 });
  const changes = model.observe({ database: /^ac/, collection: 'orders', start: new Date(0) });
  expect(await firstValueFrom(changes)).toMatchObject({ database: 'acme', id: 1 });
});

test('the records of format 2 open whole', async () => {
  const { records } = JSON.parse(readFileSync(new URL('fixtures/format-2.json', import.meta.url), 'utf8'));
  const store = memoryStore();
  for (const record of records) await store.put(record, undefined);
  // The client never connects.
  const model = blockingModel(
    durable(catchUp(mongoFeed(new MongoClient('mongodb://127.0.0.1').db('shop'))), { store }),
  );
  onTestFinished(() => model.close());
  expect(await model.admin('listed').describe()).toMatchObject({ database: ['tenant_a', 'tenant_b'] });
  expect(await model.admin('matched').describe()).toMatchObject({ database: /^tenant_/, collection: 'orders' });
  const letters = await model.admin('matched').deadLetters.list();
  expect(letters.map(({ change }) => [change.type, change.database, change.id])).toEqual([
    ['snapshot', 'tenant_a', 1],
    ['snapshot', 'tenant_b', 1],
  ]);
});
