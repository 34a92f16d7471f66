import { verify } from '@tailrace/mirror';
import { until } from '@tailrace/test-rig';
import { expect, test } from 'vitest';
import { enableImages } from '../../../test/support/backfills.ts';
import { coded, found, gate, intercepted, range, repeatedly, twins } from './support/twins.ts';

const INTERLEAVED = { snapshot: { mode: 'interleaved', pageSize: 10 } };

/** A target whose writes wait from a call of `hold` until `release`. `reached` resolves when the first one does. */
function holdable(copy) {
  const [reached, released] = [gate(), gate()];
  let isHeld = false;
  const to = intercepted(copy, () => (isHeld ? (reached.open(), released.opened) : undefined));
  return { to, hold: () => (isHeld = true), reached: reached.opened, release: released.open };
}

test('a backfill rewrites the damaged and missing rows that it selects, and deletes nothing', async () => {
  const { copy, fill, mirrored } = await twins();
  await fill(5);
  const handle = await mirrored();
  await copy.updateMany({ _id: { $in: [1, 2] } }, { $set: { n: 'damaged' } });
  await copy.deleteOne({ _id: 3 });
  await copy.insertOne({ _id: 'stray' });

  await handle.backfill({ ids: [1] });
  expect(found(await handle.verify())).toEqual(['different 2', 'extra stray', 'missing 3']);
  await handle.backfill();
  expect(found(await handle.verify())).toEqual(['extra stray']);
});

test("a backfill resolves unique values, and so deletes a stray row that holds one of the source's", async () => {
  const { orders, copy, mirrored, unlike } = await twins();
  await orders.insertMany(range(3).map((_id) => ({ _id, email: _id })));
  await orders.createIndex({ email: 1 }, { unique: true });
  const handle = await mirrored({ indexes: true });
  await copy.deleteMany({});
  await copy.insertMany([1, 0].map((email, _id) => ({ _id, email })).concat({ _id: 'stray', email: 2 }));
  await handle.backfill();
  await handle.caughtUp();
  expect(await unlike()).toEqual([]);
});

test('verify from another process waits for a backfill too', async () => {
  const { copy, fill, mirrored, open } = await twins();
  await fill(60);
  // Each page takes several round trips, so the stored position reaches the present long before the last row.
  await mirrored({ snapshot: { pageSize: 2 } });
  await copy.updateOne({ _id: 59 }, { $set: { n: 'damaged' } });
  const other = await open();
  await other.admin('copy').backfill();
  expect(await verify(other, { id: 'copy', collection: 'orders', to: copy })).toMatchObject({
    equal: true,
    mirror: 'running',
  });
});

test('a backfill that fails does not fail a verify that waits for it', async () => {
  const { orders, copy, fill, mirrored, tailrace } = await twins();
  await fill(30);
  await orders.updateMany({ _id: { $lt: 29 } }, { $set: { n: 1 } });
  const { to, hold, reached, release } = holdable(copy);
  const handle = await mirrored({ to, snapshot: { pageSize: 2 } });
  await copy.deleteOne({ _id: 29 });
  hold();
  await handle.backfill({ where: { $expr: { $divide: [1, '$n'] } } });
  await reached;
  const verifying = handle.verify();
  await until(() => tailrace.status().some(({ id, state }) => id.startsWith('verify-') && state === 'live'));
  release();
  expect(found(await verifying)).toEqual(['missing 29']);
  expect((await handle.describe()).backfills).toMatchObject([{ state: 'failed' }]);
});

test.for(['latest', 'exact'])(
  'with %s images, an interleaved copy and rebuild sweep and build indexes while unique values move',
  async (images) => {
    const { orders, copy, start, unlike, noticesOf } = await twins();
    await enableImages(orders);
    await orders.insertMany(range(100).map((_id) => ({ _id, email: _id })));
    await orders.createIndex({ email: 1 }, { unique: true });
    const emails = range(100);
    let free = 100;
    async function move(count) {
      const _id = (count * 37) % 100;
      if (count % 5 === 0) await orders.deleteOne({ _id });
      await orders.replaceOne({ _id }, { email: free }, { upsert: true });
      [emails[_id], free] = [free, emails[_id]];
    }

    let handle;
    const firstCopy = async () => (handle = await start({ ...INTERLEAVED, images, indexes: true }));
    for (const begin of [firstCopy, () => handle.rebuild()]) {
      await copy.insertOne({ _id: 'stray', email: 'stray' });
      const stop = repeatedly(move);
      await begin();
      await handle.caughtUp();
      expect(await stop()).toBeGreaterThan(0);
      expect(await handle.verify()).toMatchObject({ equal: true, checked: 100 });
      await handle.caughtUp();
      expect(await unlike()).toEqual([]);
    }
    expect(await copy.indexes()).toEqual(await orders.indexes());
    expect(noticesOf('setup-warning')).toEqual([]);
  },
);

test('an interleaved copy writes live changes before its last row, and goes on after a stop', async () => {
  const { orders, copy, fill, start, mirrored, unlike } = await twins();
  await fill(300);
  await copy.insertOne({ _id: 'stray' });
  let hasInserted;
  const to = intercepted(copy, async (writes) => {
    await (hasInserted ??= orders.insertOne({ _id: 'live' }));
    if (JSON.stringify(writes).includes('"live"')) void first.stop();
  });
  const first = await start({ ...INTERLEAVED, to });
  await first.closed;
  expect(await copy.findOne({ _id: 'live' })).not.toBeNull();
  expect(await copy.findOne({ _id: 299 })).toBeNull();
  const { generation } = await first.describe();

  await orders.deleteOne({ _id: 0 });
  const second = await mirrored(INTERLEAVED);
  expect(await unlike()).toEqual([]);
  expect(await second.describe()).toMatchObject({ generation });
});

test.for(['first', 'interleaved'])(
  "with the mode '%s', a sweep keeps a row that another partition copies between its look-up and its delete",
  async (mode) => {
    const { orders, copy, fill, mirrored, unlike } = await twins();
    await fill(4);
    const strays = range(20, 100);
    let hasReturned = false;
    const to = intercepted(copy, async (writes) => {
      if (hasReturned || !writes[0].deleteOne) return;
      hasReturned = true;
      await orders.insertMany(strays.map((_id) => ({ _id, isBack: true })));
      await until(() => copy.findOne({ isBack: true }));
    });
    const handle = await mirrored({ to, snapshot: { mode } });
    await handle.repartition(2);
    await copy.insertMany(strays.map((_id) => ({ _id })));
    await handle.rebuild();
    await handle.caughtUp();
    await handle.caughtUp();
    expect([hasReturned, await unlike()]).toEqual([true, []]);
  },
);

test.for([
  ['fail', 'COLLECTION_DROPPED', 50],
  ['snapshot', undefined, 0],
])("a drop during an interleaved rebuild follows onDrop: '%s'", async ([onDrop, code, left]) => {
  const { orders, copy, fill, mirrored } = await twins();
  await fill(50);
  const { to, hold, reached, release } = holdable(copy);
  const handle = await mirrored({ ...INTERLEAVED, to, onDrop });
  hold();
  await handle.rebuild();
  await reached;
  await orders.drop();
  release();
  expect(await handle.caughtUp().catch((error) => error.code)).toBe(code);
  expect(await copy.countDocuments()).toBe(left);
});

test('onRedefine is refused, with what to do instead', async () => {
  const { start, records } = await twins();
  await expect(start({ onRedefine: 'backfill' })).rejects.toMatchObject(coded('INVALID_OPTIONS', /new id/));
  expect(await records.countDocuments({ _id: /copy/ })).toBe(0);
});

test('drain finishes the copy with its sweep and indexes, and the next run copies only what is new', async () => {
  const { orders, copy, fill, insert, start, unlike } = await twins();
  await fill(20);
  await orders.createIndex({ n: 1 });
  await copy.insertOne({ _id: 'stray' });
  const first = await start({ indexes: true });
  expect(await first.drain()).toMatchObject({ done: true, handled: 20 });
  expect([await unlike(), await copy.indexes()]).toEqual([[], await orders.indexes()]);

  await insert('later');
  expect(await first.verify()).toMatchObject({ missing: 1, mirror: 'not-running' });
  expect(await (await start()).drain({ within: '30s' })).toMatchObject({ done: true, handled: 1 });
  expect(await unlike()).toEqual([]);
});

test('a stored pause holds changes and a rebuild back across a restart, and verify does not wait', async () => {
  const { copy, fill, insert, start, mirrored, open, unlike } = await twins();
  await fill(3);
  const first = await mirrored();
  const other = await open();
  await other.admin('copy').pause();
  await until(() => first.status().state === 'paused');
  await first.stop();
  await insert('later');
  await copy.insertOne({ _id: 'stray' });

  const second = await start();
  await second.rebuild();
  for (const report of [await second.verify(), await verify(other, { id: 'copy', collection: 'orders', to: copy })]) {
    expect([report.mirror, ...found(report)]).toEqual(['not-running', 'extra stray', 'missing later']);
  }
  await other.admin('copy').resume();
  await second.caughtUp();
  expect(await unlike()).toEqual([]);
});

test('with batch.wholeTransactions, one bulk write has all of a transaction', async () => {
  const { client, orders, copy, mirrored, unlike } = await twins();
  const sizes = [];
  const to = intercepted(copy, (writes) => sizes.push(writes.length));
  const handle = await mirrored({ to, batch: { size: 2, wholeTransactions: true } });
  const documents = range(5).map((_id) => ({ _id }));
  await client.withSession((session) => session.withTransaction(() => orders.insertMany(documents, { session })));
  await handle.caughtUp();
  expect([sizes, await unlike()]).toEqual([[5], []]);
});
