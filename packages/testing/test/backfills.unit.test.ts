import { blockingModel } from '@tailrace/blocking';
import { catchUp } from '@tailrace/catch-up';
import { competing } from '@tailrace/competing';
import { memoryStore, PageSource } from '@tailrace/core';
import { definitionOf } from '@tailrace/core/internal';
import { durable } from '@tailrace/durable';
import { memoryFeed } from '@tailrace/testing';
import { expect, onTestFinished, test } from 'vitest';
import { backfillOf, orderedCopy, rowIds, stopAtRow } from '../../../test/support/backfills.ts';
import { coded, collect, range } from '../../../test/support/scene.ts';

function feedWith(count) {
  const feed = memoryFeed({ keepImages: true });
  for (const _id of range(count)) feed.insert('orders', { _id, n: 0 });
  return feed;
}

function subscribe(feed, options) {
  const store = memoryStore();
  const model = blockingModel(competing(durable(catchUp(feed), { store }), { store }), { onFatal() {} });
  onTestFinished(() => model.close({ timeout: 0 }));
  return collect(model, { snapshot: { pageSize: 4 }, ...options });
}

test("a page has the documents as they were at the stream's position", async () => {
  const feed = feedWith(3);
  const { signal } = new AbortController();
  const definition = definitionOf({ id: 'job', collection: 'orders' });
  const request = await feed.prepare({ ...definition, draining: signal, signal, notify() {} });
  const pages = feed.capability(PageSource).open(request, { snapshotId: 'first' });
  const read = () => pages.read({ state: pages.initialState, mostRows: 10, next: undefined, signal });
  for (const n of [1, 2]) feed.update('orders', 0, { $set: { n } });
  feed.delete('orders', 1);
  feed.insert('orders', { _id: 3 });

  const documents = [];
  for await (const { changes } of (await read()).items(String)) documents.push(...changes.map((row) => row.document));
  expect(documents).toEqual(range(3).map((_id) => ({ _id, n: 0 })));
  feed.drop('orders');
  expect(await read()).toEqual({ kind: 'none' });
});

test('a backfill of three partitions ends although the stream never reaches the present', async () => {
  const feed = feedWith(60);
  const copy = orderedCopy();
  const rows = [];
  let writes = 0;
  const write = () => feed.update('orders', (++writes * 7) % 60, { $inc: { n: 1 } });
  async function handler(change) {
    copy.apply(change);
    if (change.type === 'snapshot') rows.push(change.id);
    else if (rows.length < 60) write();
    await new Promise(setImmediate);
  }
  const { subscription } = await subscribe(feed, { partitions: 3, handler });
  range(20).forEach(write);
  await subscription.backfill();
  await subscription.caughtUp();
  expect(rows.toSorted((a, b) => a - b)).toEqual(range(60));
  expect(copy.faults).toEqual([]);
  expect(writes).toBeGreaterThan(20);
});

test.for([
  ['a drop', (feed) => feed.drop('orders'), false],
  ['lost history', (feed) => feed.loseHistory(), true],
])('a backfill goes on after %s that is skipped', async ([, cause, keepsDocuments]) => {
  const feed = feedWith(20);
  const { changes, handler, reached, release } = stopAtRow(0);
  const { subscription } = await subscribe(feed, { handler, onDrop: 'skip', onHistoryLost: 'skip' });
  const id = await subscription.backfill();
  await reached;
  cause(feed);
  release();
  await subscription.caughtUp();
  expect(await backfillOf(subscription, id)).toMatchObject({ state: 'done' });
  expect(rowIds(changes).includes(19)).toBe(keepsDocuments);
});

test('a query that needs a server is refused, or else fails the subscription', async () => {
  const feed = feedWith(1);
  const { subscription } = await subscribe(feed);
  await expect(subscription.backfill({ where: { n: { $mod: [2, 0] } } })).rejects.toMatchObject(
    coded('UNSUPPORTED_SOURCE', /\$mod in a backfill's where/),
  );
  await subscription.backfill({ where: { n: { $type: 'int' } } });
  expect(await subscription.closed).toMatchObject(coded('UNSUPPORTED_SOURCE'));
});

test('batch.wholeTransactions takes each write for a transaction of its own', async () => {
  const feed = feedWith(0);
  const batches = [];
  const batchHandler = (changes) => void batches.push(changes.map(({ id }) => id));
  const batch = { size: 2, wholeTransactions: true };
  const { subscription } = await subscribe(feed, { handler: undefined, batchHandler, batch });
  for (const _id of range(3)) feed.insert('orders', { _id });
  await subscription.caughtUp();
  expect(batches).toEqual([[0, 1], [2]]);
});
