import { verify } from '@tailrace/mirror';
import { until } from '@tailrace/test-rig';
import { Double } from 'mongodb';
import { expect, test } from 'vitest';
import { insertOdd, ODD_COUNT } from './support/odd-documents.ts';
import { beforeRead, bytesOf, found, gate, intercepted, range, repeatedly, twins } from './support/twins.ts';

test('verify names each kind of difference, ignores key order and writes nothing', async () => {
  const { orders, copy, tailrace, cursors, mirrored } = await twins();
  await orders.insertMany(range(2500).map((_id) => ({ _id, n: 1, list: [1, 2], in: { a: 1, b: 2 } })));
  const handle = await mirrored();
  const progress = [];
  const clean = await handle.verify({ onProgress: (each) => progress.push(each) });
  expect(clean).toMatchObject({ equal: true, checked: 2500, sample: [] });
  expect(progress.at(-1)).toMatchObject({ rows: 5000, total: 5000 });

  await copy.replaceOne({ _id: 0 }, { in: { b: 2, a: 1 }, list: [1, 2], n: 1 });
  await copy.updateOne({ _id: 999 }, { $set: { list: [2, 1] } });
  await copy.updateOne({ _id: 1000 }, { $set: { n: new Double(1) } });
  await copy.deleteOne({ _id: 2499 });
  await copy.insertOne({ _id: 'stray' });
  const damaged = await bytesOf(copy);
  const report = await handle.verify();
  expect(report).toMatchObject({ equal: false, missing: 1, extra: 1, different: 2, repaired: 0, mirror: 'running' });
  expect(found(report)).toEqual(['different 1000', 'different 999', 'extra stray', 'missing 2499']);
  expect(await bytesOf(copy)).toEqual(damaged);
  expect(tailrace.status().map(({ id }) => id)).toEqual(['copy']);
  await until(async () => (await cursors()).length === 1);
});

test('every odd document is checked, also where one ends a page', async () => {
  const { orders, copy, tailrace } = await twins();
  await insertOdd(orders);
  // The far date is the last of these ids, and a timestamp sorts after it.
  await orders.insertMany(range(1000 - ODD_COUNT).map((_id) => ({ _id })));
  await orders.insertOne({ _id: (await orders.findOne({ _id: 'stamp' })).at });
  const report = await verify(tailrace, { collection: 'orders', to: copy });
  expect(report).toMatchObject({ equal: false, checked: 1001, missing: 1001, mirror: 'unknown' });
  expect(report.sample).toHaveLength(100);
});

test('heavy live writes raise no false alarm, here or in another process, and hide no damage', async () => {
  const { orders, copy, open, fill, mirrored } = await twins();
  await fill(2000);
  const handle = await mirrored({ batch: { wait: 100 } });
  await copy.updateOne({ _id: 1999 }, { $set: { n: -1 } });
  const stop = repeatedly((round) =>
    orders.bulkWrite([
      { updateMany: { filter: { _id: { $lt: 20 } }, update: { $set: { n: round % 2 } } } },
      { updateOne: { filter: { _id: 20 + (round % 1000) }, update: { $inc: { n: 1 } } } },
      { insertOne: { document: { _id: `new ${round}` } } },
      { deleteOne: { filter: { _id: `new ${round - 20}` } } },
    ]),
  );
  const elsewhere = await open();
  for (const _ of range(2)) {
    const reports = [await handle.verify(), await verify(elsewhere, { id: 'copy', collection: 'orders', to: copy })];
    for (const report of reports) expect([found(report), report.mirror]).toEqual([['different 1999'], 'running']);
  }
  expect(await stop()).toBeGreaterThan(20);
});

test('a document that is toggled back between the two looks is changing, and not different', async () => {
  const { orders, copy, tailrace, fill, mirrored } = await twins();
  await fill(1);
  let hold;
  const handle = await mirrored({ to: intercepted(copy, () => hold?.opened) });
  const set = (n) => orders.updateOne({ _id: 0 }, { $set: { n } });
  hold = gate();
  await set(1);

  // Each look at the target finds 0, while the source has 1.
  const watching = () => tailrace.status().length === 2;
  const to = Object.create(copy);
  to.find = (...args) => {
    const toggle = async () => {
      // The source is read meanwhile, so it must never have 0. The test therefore puts the target back itself.
      await set(2);
      await handle.caughtUp();
      await copy.updateOne({ _id: 0 }, { $set: { n: 0 } });
      hold = gate();
      await set(1);
    };
    return beforeRead(copy, watching, toggle).find(...args);
  };
  const report = verify(tailrace, { id: 'copy', collection: 'orders', to });
  await until(watching);
  hold.open();
  expect(await report).toMatchObject({ equal: true, different: 0, changing: 1 });
  hold.open();
});

test('verify waits for a mirror that is behind', async () => {
  const { orders, copy, tailrace, mirrored } = await twins();
  const hold = gate();
  const handle = await mirrored({ to: intercepted(copy, () => hold.opened) });
  await orders.insertOne({ _id: 1 });
  const reports = Promise.all([handle.verify(), verify(tailrace, { id: 'copy', collection: 'orders', to: copy })]);
  await until(() => tailrace.status().filter(({ state }) => state === 'live').length === 3);
  // Longer than a verdict takes that does not wait.
  await verify(tailrace, { collection: 'orders', to: copy });
  hold.open();
  const clean = { equal: true, changing: 0, mirror: 'running' };
  expect(await reports).toMatchObject([clean, clean]);
});

test('verify says so when the mirror is paused or stopped', async () => {
  const { orders, copy, tailrace, mirrored } = await twins();
  const handle = await mirrored();
  await handle.pause();
  await orders.insertOne({ _id: 1 });
  const behind = { equal: false, missing: 1, mirror: 'not-running' };
  expect(await handle.verify()).toMatchObject(behind);
  await handle.stop();
  const reports = [handle.verify(), verify(tailrace, { id: 'copy', collection: 'orders', to: copy })];
  expect(await Promise.all(reports)).toMatchObject([behind, behind]);
});

test('a signal ends a verify that waits, and leaves no watcher', async () => {
  const { orders, copy, tailrace, mirrored } = await twins();
  const hold = gate();
  const handle = await mirrored({ to: intercepted(copy, () => hold.opened) });
  await orders.insertOne({ _id: 1 });
  const controller = new AbortController();
  const report = handle.verify({ signal: controller.signal });
  await until(() => tailrace.status().length === 2);
  controller.abort(new Error('enough'));
  await expect(report).rejects.toThrow('enough');
  await until(() => tailrace.status().length === 1);
  hold.open();
});
