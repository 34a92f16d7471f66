// Random queries are opened during random writes. Their events must add up to what the server finds.
import { startStandalone } from '@tailrace/test-rig';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { query, write } from './support/live-arbitraries.ts';
import { replay } from './support/live.ts';
import { scene } from './support/scene.ts';

const round = fc.record({
  collated: fc.boolean(),
  steps: fc.array(fc.record({ query, writes: fc.array(write, { minLength: 4, maxLength: 16 }), slow: fc.boolean() }), {
    minLength: 12,
    maxLength: 12,
  }),
});

test.for(['exact images', 'lookups', 'polling'])(
  'with %s, the events give current(), and that equals find',
  async (mode) => {
    const server = mode === 'polling' ? await startStandalone() : undefined;
    onTestFinished(() => server?.stop());
    const { db, open, noticesOf } = await scene(server?.url());
    const tailrace = await open();
    let [rounds, changes] = [0, 0];

    const property = fc.asyncProperty(round, async ({ collated, steps }) => {
      const name = `round${rounds++}`;
      const collection = await db.createCollection(name, {
        ...(collated && { collation: { locale: 'en', strength: 1 } }),
        ...(mode === 'exact images' && { changeStreamPreAndPostImages: { enabled: true } }),
      });
      const opening = [];
      for (const { query, writes, slow } of steps) {
        const pace = slow ? () => new Promise((resolve) => setTimeout(resolve, 2)) : undefined;
        const opened = tailrace.liveQuery({ collection: name, pollEvery: 25, ...query });
        opening.push(opened.then((live) => ({ query, live, page: replay(live, pace) })));
        for (const each of writes) await collection.bulkWrite([each], { writeConcern: { w: 1 } });
      }
      for (const { query, live, page } of await Promise.all(opening)) {
        const { where = {}, project, sort, limit } = query;
        const found = await collection.find(where, { projection: project, sort: { ...sort, _id: 1 }, limit }).toArray();
        const seen = () => ({ current: live.current(), replayed: page.documents() });
        await expect.poll(seen, { interval: 10, timeout: 10_000 }).toEqual({ current: found, replayed: found });
        changes += page.events.filter(({ type }) => type === 'changed' || type === 'removed').length;
        await live.close();
      }
    });
    await fc.assert(property, { seed: 6, numRuns: 12, endOnFailure: true });
    expect(changes).toBeGreaterThan(100);
    expect(noticesOf('polling').length).toBe(mode === 'polling' ? rounds : 0);
  },
);
