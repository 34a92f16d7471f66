import { memoryStore } from '@tailrace/starter';
import { until } from '@tailrace/test-rig';
import { describe, expect, onTestFinished, test } from 'vitest';
import { coded, collect, scene } from './support/scene.ts';

const AGG_OUT = 'tmp.agg_out.28b16bc0-209c-40c1-a84e-74092977d243';

/** Each makes the collection "report", with the document 1, through a temporary collection. */
const MAKERS = [
  ['$out', ({ db }) => db.aggregate([{ $documents: [{ _id: 1 }] }, { $out: 'report' }]).toArray()],
  [
    'a rename from another database',
    async ({ db, client }) => {
      const other = client.db(`${db.databaseName}_other`);
      onTestFinished(() => other.dropDatabase());
      await other.collection('draft').insertOne({ _id: 1 });
      await client
        .db('admin')
        .command({ renameCollection: `${other.databaseName}.draft`, to: `${db.databaseName}.report` });
    },
  ],
];
const SOURCES = [
  ['a name', 'report'],
  ['a list', ['orders', 'report']],
  ['a pattern', /.*/],
  ['a pattern that only JavaScript reads', /^(?=.)/u],
];
const brief = (changes) => changes.map(({ type, collection, id }) => `${type} ${collection} ${id}`);

describe.for(SOURCES)('watching %s', ([, collection]) => {
  test.for(MAKERS)(
    "a collection made by %s is a gap under its own name, and 'snapshot' brings its rows",
    async ([, make]) => {
      const at = await scene();
      const tailrace = await at.open({ store: memoryStore() });
      const gaps = [];
      const failing = await collect(tailrace, { id: 'failing', collection });
      const rebuilding = await collect(tailrace, { collection, onDrop: 'snapshot', onGap: (gap) => gaps.push(gap) });
      await make(at);
      expect(await failing.subscription.closed).toMatchObject(coded('COLLECTION_DROPPED', /^[^"]*"report"/));
      expect(failing.changes).toEqual([]);
      await rebuilding.upTo(1);
      expect(brief(rebuilding.changes)).toEqual(['snapshot report 1']);
      expect(gaps).toEqual([{ reason: 'renamed', database: at.db.databaseName, collection: 'report' }]);
    },
  );
});

test('$merge is ordinary writes, a failed $out is nothing, and convertToCapped is a gap in its own collection', async () => {
  const { open, db, orders, insert } = await scene();
  await insert(1);
  const gaps = [];
  const options = { collection: /.*/, onDrop: 'skip', onGap: (gap) => gaps.push(gap) };
  const { changes, upTo } = await collect(await open({ store: memoryStore() }), options);
  await orders.aggregate([{ $merge: 'merged' }]).toArray();
  const failing = db.aggregate([{ $documents: [{ _id: 1 }, { _id: 1 }] }, { $out: 'never' }]);
  await expect(failing.toArray()).rejects.toMatchObject({ code: 11000 });
  await db.command({ convertToCapped: 'merged', size: 100_000 });
  await db.collection('tmp.agg_out.mine').insertOne({ _id: 'marker' });
  await upTo('marker');
  expect(brief(changes)).toEqual(['insert merged 1', 'insert tmp.agg_out.mine marker']);
  expect(gaps).toEqual([{ reason: 'renamed', database: db.databaseName, collection: 'merged' }]);
});

test('a snapshot neither reads a temporary collection nor minds that it goes', async () => {
  const { open, db, insert } = await scene();
  await insert(1);
  const temporary = [AGG_OUT, 'tmpy1Mdx.renameCollection'].map((name) => db.collection(name));
  for (const collection of temporary) await collection.insertOne({ _id: 2 });
  const changes = [];
  const handler = (change) => changes.push(change) === 1 && temporary[0].drop();
  const tailrace = await open({ store: memoryStore() });
  const { subscription } = await collect(tailrace, { collection: /.*/, start: 'snapshot', handler });
  await subscription.caughtUp();
  expect(brief(changes)).toEqual(['snapshot orders 1']);
});

test('a rename from one watched name to another is a gap in each, also with a stop between the two', async () => {
  const { open, orders, insert } = await scene();
  const tailrace = await open({ store: memoryStore() });
  const options = { collection: /.*/, onDrop: 'skip' };
  const gaps = [];
  const onGap = ({ collection }) => gaps.push(collection) && first.subscription.stop();
  const first = await collect(tailrace, { ...options, onGap });
  await orders.rename('archive');
  await until(() => first.subscription.status().state === 'stopped');
  await insert('marker');
  const second = await collect(tailrace, { ...options, onGap: ({ collection }) => gaps.push(collection) });
  await second.upTo('marker');
  expect(gaps).toEqual(['orders', 'archive']);
});
