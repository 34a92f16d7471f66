import { until } from '@tailrace/test-rig';
import { describe, expect, test } from 'vitest';
import { coded, collect, scene } from './support/scene.ts';
import { memoryStore } from '@tailrace/starter';

const REMOVALS = [
  ['dropped', 'dropped', ({ orders }) => orders.drop()],
  ['dropped with its database', 'dropped', ({ db }) => db.dropDatabase()],
  ['renamed', 'renamed', ({ orders }) => orders.rename('archive')],
  [
    'replaced by a rename',
    'renamed',
    async ({ db }) => (await db.createCollection('staging')).rename('orders', { dropTarget: true }),
  ],
];
const SOURCES = [
  ['a name', 'orders'],
  ['a list', ['orders', 'absent']],
  ['a pattern', /^ord/],
];

describe.for(SOURCES)('watching %s', ([, collection]) => {
  describe.for(REMOVALS)('when the collection is %s', ([, reason, remove]) => {
    // The filter would hide the event, if it could.
    const options = {
      collection,
      filter: { operations: ['insert'], pipeline: [{ $match: { 'fullDocument.x': null } }] },
    };

    test("it fails after the earlier changes, also on a restart, until 'skip' applies once", async () => {
      const at = await scene();
      const tailrace = await at.open({ store: memoryStore() });
      const running = await collect(tailrace, options);
      await at.insert(1);
      await remove(at);
      await at.insert(2);
      expect(await running.subscription.closed).toMatchObject(
        coded('COLLECTION_DROPPED', new RegExp(`"orders".*${String(reason)}`)),
      );
      expect(running.ids()).toEqual([1]);

      const restarted = await collect(tailrace, options);
      expect(await restarted.subscription.closed).toMatchObject(coded('COLLECTION_DROPPED'));
      expect(restarted.ids()).toEqual([]);

      // Stopping inside the hook stores the drop's own position, where a cursor closes again.
      const gaps = [];
      const onGap = async (event) => gaps.push(event) && (await skipping).subscription.stop();
      const skipping = collect(tailrace, { ...options, onDrop: 'skip', onGap });
      await (
        await skipping
      ).subscription.closed;
      expect(await (await collect(tailrace, options)).upTo(2)).toEqual([2]);
      expect(gaps).toEqual([{ reason, database: at.db.databaseName, collection: 'orders' }]);
    });

    test("'skip' goes on while running", async () => {
      const at = await scene();
      const seen = await collect(await at.open({ store: memoryStore() }), { ...options, onDrop: 'skip' });
      await until(() => seen.subscription.status().state === 'live');
      await at.insert(1);
      await remove(at);
      await at.insert(2);
      expect(await seen.upTo(2)).toEqual([1, 2]);
      expect(at.noticesOf('gap')).toHaveLength(1);
      expect(at.noticesOf('reopening')).toEqual([]);
    });
  });
});

test('the drop of a collection that is not watched means nothing', async () => {
  const { open, db, insert } = await scene();
  const seen = await collect(await open(), { collection: /^ord/ });
  await (await db.createCollection('other')).drop();
  await insert('marker');
  expect(await seen.upTo('marker')).toEqual(['marker']);
});
