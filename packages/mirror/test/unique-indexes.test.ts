import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { mirror, repair } from '@tailrace/mirror';
import { startProgram, until, withDatabase } from '@tailrace/test-rig';
import { expect, test } from 'vitest';
import { coded, intercepted, range, repeatedly, twins } from './support/twins.ts';

const MIRRORING = fileURLToPath(new URL('support/mirroring.js', import.meta.url));
/** A refusal fails the test at once, where endless retries would only time out. */
const ONCE = { retry: { attempts: 1 } };
const CASELESS = { collation: { locale: 'en', strength: 2 } };

/** Both sides have the unique indexes. Row `_id` begins with the fields `fieldsOf(_id)`. */
async function constrained({ count = 3, indexes = [[{ n: 1 }]], fieldsOf = (n) => ({ n }) } = {}) {
  const scene = await twins();
  for (const [key, options] of indexes) {
    for (const side of [scene.orders, scene.copy]) await side.createIndex(key, { unique: true, ...options });
  }
  await scene.orders.insertMany(range(count).map((_id) => ({ _id, ...fieldsOf(_id) })));
  /** Gives each row the fields of `valueOf(_id)`, by way of values that no row has. */
  const assign = (valueOf, side = scene.orders, ids = range(count)) => {
    // An update's document is looked up when it is read, so the mirror never sees the values in between.
    const set = (_id, n) => {
      const gone = Object.keys({ ...fieldsOf(0), ...fieldsOf(1) }).filter((name) => !(name in fieldsOf(n)));
      const update = { $set: fieldsOf(n), $unset: Object.fromEntries(gone.map((name) => [name, 1])) };
      return { updateOne: { filter: { _id }, update } };
    };
    return side.bulkWrite([...ids.map((_id) => set(_id, -1 - _id)), ...ids.map((_id) => set(_id, valueOf(_id)))]);
  };
  return { ...scene, assign, rotate: (side) => assign((_id) => (_id + 1) % count, side) };
}

async function whilePaused(handle, change) {
  await handle.pause();
  await change();
  await handle.resume();
  await handle.caughtUp();
}

test.for([
  ['two rows in one batch', 2, 500],
  ['two rows in two batches', 2, 1],
  ['three rows in three batches', 3, 1],
  ['60 rows in batches of 20', 60, 20],
])('the copy converges after %s have passed their values round', async ([, count, size]) => {
  const { mirrored, rotate, unlike } = await constrained({ count });
  await whilePaused(await mirrored({ ...ONCE, batch: { size } }), rotate);
  expect(await unlike()).toEqual([]);
});

test.for([
  ['compound', [[{ tenant: 1, n: -1 }]], (n) => ({ tenant: 'acme', n })],
  [
    'compound, with numeric names',
    [
      [
        new Map([
          ['2', 1],
          ['1', 1],
        ]),
      ],
    ],
    (n) => ({ 1: n, 2: 'x' }),
  ],
  ['partial', [[{ seat: 1 }, { partialFilterExpression: { held: true } }]], (n) => ({ seat: 7, held: n === 1, n })],
  ['sparse', [[{ n: 1 }, { sparse: true }]], (n) => (n === 2 ? { other: n } : { n })],
  ['multikey', [[{ tags: 1 }]], (n) => ({ tags: [`a${n}`, `b${n}`, `a${n}`] })],
  [
    'multikey and compound',
    [[{ 'at.x': 1, 'at.y': 1 }]],
    (n) => ({
      at: [
        { x: 0, y: n },
        { x: n, y: 9 },
      ],
    }),
  ],
  ['collated', [[{ name: 1 }, CASELESS]], (n) => ({ name: `Name${n}` })],
  ['hidden', [[{ n: 1 }, { hidden: true }]], (n) => ({ n })],
  ['on a missing field', [[{ 'a.b': 1 }]], (n) => [{ a: [] }, { a: { b: [] } }][n] ?? { a: { b: n } }],
  ['on documents and patterns', [[{ v: 1 }]], (n) => ({ v: n === 0 ? /^a/ : { $gt: n } })],
  ['one of two', [[{ a: 1 }], [{ b: 1 }]], (n) => ({ a: n, b: `b${n}` })],
])('the copy converges under a unique index that is %s', async ([, indexes, fieldsOf]) => {
  const { mirrored, rotate, unlike } = await constrained({ indexes, fieldsOf });
  await whilePaused(await mirrored({ ...ONCE, batch: { size: 1 } }), rotate);
  expect(await unlike()).toEqual([]);
});

test('a holder is found by the collation of the index, also if that takes the two ids for one', async () => {
  const { orders, copy, mirrored, unlike } = await twins();
  await copy.createIndex({ name: 1 }, { unique: true, ...CASELESS });
  await copy.insertOne({ _id: 'A', name: 'ANN' });
  await orders.insertOne({ _id: 'a', name: 'ann' });
  await mirrored(ONCE);
  expect(await unlike()).toEqual([]);
});

test.for(['rebuild', 'repair'])(
  '%s frees the values that stale rows hold, and keeps the right rows',
  async (method) => {
    const { copy, mirrored, assign, unlike } = await constrained({ count: 6 });
    const handle = await mirrored({ ...ONCE, batch: { size: 2 } });
    await assign((_id) => (_id + 1) % 3, copy, range(3));
    await copy.deleteOne({ _id: 3 });
    await copy.insertOne({ _id: 'stray', n: 3 });
    await using touched = copy.watch([{ $match: { 'documentKey._id': { $in: [4, 5, 'marker'] } } }], {
      maxAwaitTimeMS: 50,
    });
    await touched.tryNext();

    const report = await handle[method]();
    await handle.caughtUp();
    expect(await unlike()).toEqual([]);
    expect(report?.repaired).toBe(method === 'repair' ? 5 : undefined);
    await copy.insertOne({ _id: 'marker' });
    expect((await touched.next()).documentKey._id).toBe('marker');
  },
);

test('a damaged row that holds a value is rewritten, though no change of it will come', async () => {
  const { orders, copy, mirrored, unlike } = await constrained();
  const handle = await mirrored(ONCE);
  await copy.updateOne({ _id: 0 }, { $set: { n: 7 } });
  await orders.insertOne({ _id: 7, n: 7 });
  await handle.caughtUp();
  expect(await unlike()).toEqual([]);
});

test.for(['latest', 'exact'])('three partitions converge under live swaps, with %s images', async (images) => {
  const { db, tailrace, mirrored, assign, unlike } = await constrained({ count: 8 });
  await db.command({ collMod: 'orders', changeStreamPreAndPostImages: { enabled: true } });
  const handle = await mirrored({ images, batch: { size: 3 }, retry: { max: 100 } });
  await tailrace.admin('copy').repartition(3);
  for (const round of range(12)) await assign((_id) => (_id + round) % 8);
  await handle.caughtUp();
  expect(handle.status().partitions).toHaveLength(3);
  expect(await unlike()).toEqual([]);
});

/** Swaps the values of the first two rows. The copy of row 1 then holds the value that row 0 needs. */
async function swap(orders) {
  for (const [_id, n] of [
    [0, -1],
    [1, 0],
    [0, 1],
  ])
    await orders.updateOne({ _id }, { $set: { n } });
}

test('a holder that is written without a pause does not hold the mirror up', async () => {
  const { orders, mirrored, unlike } = await constrained({ count: 2 });
  const handle = await mirrored({ ...ONCE, batch: { size: 1 } });
  let stop;
  await whilePaused(handle, async () => {
    await swap(orders);
    stop = repeatedly(() => orders.updateOne({ _id: 1 }, { $inc: { visits: 1 } }));
  });
  await stop();
  await handle.caughtUp();
  expect(await unlike()).toEqual([]);
});

test('nor does a holder that is written during each of its copies, and seldom between them', async () => {
  const { orders, copy, mirrored, unlike } = await constrained({ count: 2 });
  const visit = () => orders.updateOne({ _id: 1 }, { $inc: { visits: 1 } });
  let stop;
  const to = intercepted(copy, () => stop && visit());
  const handle = await mirrored({ ...ONCE, to, batch: { size: 1 } });
  await whilePaused(handle, async () => {
    await swap(orders);
    stop = repeatedly(() => setTimeout(300).then(visit));
  });
  await stop();
  stop = undefined;
  await until(async () => (await unlike()).length === 0);
  expect(handle.status().state).not.toBe('failed');
});

test('no row is missing after the mirror is cut off at any of its writes, though the holders are damaged', async () => {
  const { orders, copy, open, mirrored, rotate, unlike } = await constrained();
  await (await mirrored()).stop();
  let allowed = 0;
  for (let cutOff = true; cutOff; allowed++) {
    await rotate(copy);
    await orders.updateOne({ _id: 0 }, { $inc: { visits: 1 } });
    let writes = 0;
    const to = intercepted(copy, () => (writes++ < allowed ? undefined : new Promise(() => {})));
    const doomed = await open();
    const handle = await mirror(doomed, { id: 'copy', collection: 'orders', to });
    let caughtUp = false;
    handle.caughtUp().then(
      () => (caughtUp = true),
      () => {},
    );
    await until(() => caughtUp || writes > allowed);
    cutOff = !caughtUp;
    await doomed.close({ timeout: 0 });
    await (await mirrored(ONCE)).stop();
    expect(await unlike(), `after ${allowed} writes`).toEqual([]);
  }
  expect(allowed).toBeGreaterThan(4);
});

test('a row that was deleted to break a cycle is back after kill -9', async () => {
  const { url, backup, copy, mirrored, rotate, unlike } = await constrained();
  await (await mirrored()).stop();
  await rotate();
  const settings = { url, to: withDatabase(url, backup.databaseName), stallAfter: 4, batch: { size: 1 } };
  await using program = startProgram(MIRRORING, { args: [JSON.stringify(settings)] });
  await program.waitForLine('stalled');
  program.kill('SIGKILL');
  await program.exited;
  expect(await copy.countDocuments()).toBe(2);
  await mirrored(ONCE);
  expect(await unlike()).toEqual([]);
});

test('a violation in the source is named, deletes nothing, and ends when the source is corrected', async () => {
  const { orders, copy, mirrored, unlike } = await twins();
  await copy.createIndex({ other: 1 }, { unique: true, partialFilterExpression: { other: { $exists: true } } });
  await copy.createIndex({ email: 1 }, { unique: true, name: 'one email', ...CASELESS });
  await orders.insertMany([
    { _id: 'ann', email: 'a@x' },
    { _id: 'bob', email: 'b@x' },
  ]);
  const handle = await mirrored({ retry: { max: 100 } });
  await orders.updateOne({ _id: 'bob' }, { $set: { email: 'A@X' } });
  await until(() => handle.status().state === 'retrying');
  expect(handle.status().reason).toMatch(
    /unique index "one email".* the rows \{ _id: 'bob' \} and \{ _id: 'ann' \} share/,
  );
  expect(await copy.countDocuments()).toBe(2);

  await orders.updateOne({ _id: 'ann' }, { $set: { email: 'c@x' } });
  await handle.caughtUp();
  expect(await unlike()).toEqual([]);
});

test('a repair goes past many violations, and names one', async () => {
  const { copy, tailrace, fill } = await twins();
  await copy.createIndex({ n: 1 }, { unique: true });
  await fill(50);
  const report = await repair(tailrace, { collection: 'orders', to: copy });
  expect(report).toMatchObject({ equal: false, missing: 50, repaired: 1, conflict: expect.stringContaining('"n_1"') });
});

test('a copy that must outlive a drop loses no row to a conflict before it', async () => {
  const { orders, copy, mirrored } = await constrained();
  await (await mirrored({ onDrop: 'fail' })).stop();
  await orders.updateOne({ _id: 0 }, { $set: { n: 9 } });
  await orders.insertMany([
    { _id: 3, n: 0 },
    { _id: 4, n: 4 },
  ]);
  await orders.drop();
  await expect(mirrored({ onDrop: 'fail', ...ONCE })).rejects.toMatchObject(coded('COLLECTION_DROPPED'));
  expect(await copy.distinct('_id')).toEqual([0, 1, 2, 4]);
});
