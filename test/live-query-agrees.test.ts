// Random queries are opened during random writes. Their events must add up to what the server finds.
import { startStandalone } from '@tailrace/test-rig';
import fc from 'fast-check';
import { Decimal128, Long } from 'mongodb';
import { expect, onTestFinished, test } from 'vitest';
import { replay } from './support/live.ts';
import { scene } from './support/scene.ts';

const small = fc.nat(3);
const word = fc.constantFrom('a', 'A', 'b', 'B', 'é');
const scalar = fc.oneof(
  small,
  word,
  fc.constantFrom(null, 1.5, true, new Date(0), Long.MAX_VALUE, new Decimal128('2.0')),
);
const value = fc.oneof({ arbitrary: scalar, weight: 5 }, fc.array(scalar, { maxLength: 2 }), fc.record({ x: small }));
const FIELDS = { group: small, rank: fc.nat(30), name: word, mixed: value, sub: fc.record({ x: small, y: small }) };
const fields = fc.record(FIELDS, { requiredKeys: [], noNullPrototype: true });
const id = fc.oneof({ arbitrary: fc.nat(39), weight: 6 }, fc.constantFrom('p', 'q', 'r'));

const write = fc.oneof(
  {
    arbitrary: fc
      .tuple(id, fields)
      .map(([_id, replacement]) => ({ replaceOne: { filter: { _id }, replacement, upsert: true } })),
    weight: 3,
  },
  {
    arbitrary: fc.tuple(id, fields).map(([_id, $set]) => ({ updateOne: { filter: { _id }, update: { $set } } })),
    weight: 3,
  },
  fc
    .tuple(id, fc.constantFrom(...Object.keys(FIELDS)))
    .map(([_id, name]) => ({ updateOne: { filter: { _id }, update: { $unset: { [name]: 1 } } } })),
  id.map((_id) => ({ deleteOne: { filter: { _id } } })),
  small.map((group) => ({
    updateMany: { filter: { group, rank: { $exists: true } }, update: { $inc: { rank: 17 } } },
  })),
);

const direction = fc.constantFrom(1, -1);
const query = fc.record(
  {
    where: fc.oneof(
      small.map((group) => ({ group })),
      fc.tuple(small, small).map(([group, x]) => ({ group: { $in: [group, 3] }, 'sub.x': { $lte: x } })),
      scalar.map((mixed) => ({ mixed })),
      word.map((name) => ({ $or: [{ name }, { rank: { $gt: 20 } }] })),
      word.map((name) => ({ name })),
      fc.constant({ $expr: { $gt: ['$group', '$sub.x'] } }),
    ),
    project: fc.constantFrom({ name: 1 }, { 'sub.x': 1, _id: 0 }, { rank: 0, 'sub.y': 0 }, { 'mixed.x': 1 }),
    sort: fc.oneof(
      fc.constantFrom('rank', 'name', 'mixed', 'sub.x').chain((name) => direction.map((way) => ({ [name]: way }))),
      fc.tuple(direction, direction).map(([group, mixed]) => ({ group, mixed })),
    ),
    limit: fc.integer({ min: 1, max: 5 }),
  },
  { requiredKeys: [], noNullPrototype: true },
);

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
