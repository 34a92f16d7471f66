// Writes, batches and the steps of each fetch come in a random order, which a real server would seldom give.
import { setImmediate as turn } from 'node:timers/promises';
import fc from 'fast-check';
import { beforeEach, expect, test, vi } from 'vitest';
import { planOf } from '../src/options.ts';
import { PagedQueries } from '../src/paging/paged-queries.ts';
import { SharedQuery } from '../src/shared-query.ts';
import { SimulatedCollection, versionAfter } from './simulated-collection.ts';

const plain = (fields, options) => fc.record(fields, { noNullPrototype: true, ...options });
const FIELDS = { group: fc.nat(2), rank: fc.nat(20), note: fc.nat(99) };
const edit = fc.record({
  _id: fc.oneof(fc.nat(49), fc.nat(1)),
  set: fc.option(fc.oneof(...Object.entries(FIELDS).map(([name, value]) => plain({ [name]: value }))), {
    nil: undefined,
  }),
  whole: plain(FIELDS),
});
/** With latest images, the first of these updates can carry what the second has done. */
const editThenMove = fc
  .tuple(fc.nat(39), FIELDS.note, FIELDS.rank)
  .map(([_id, note, rank]) => [
    { edits: [{ _id, set: { note }, whole: { group: 0, rank } }] },
    { edits: [{ _id, set: { rank } }] },
    { deliver: 1 },
  ]);
const action = fc.oneof(
  editThenMove,
  { arbitrary: fc.record({ edits: fc.oneof(fc.tuple(edit), fc.tuple(edit), fc.tuple(edit, edit, edit)) }), weight: 4 },
  fc.record({ deliver: fc.integer({ min: 1, max: 8 }) }),
  fc.record({ advanceFetches: fc.constant(true) }),
);
const spec = plain({
  where: fc.oneof(fc.constant({}), plain({ group: FIELDS.group })),
  sort: plain({ rank: fc.constantFrom(1, -1) }),
  skip: fc.oneof(fc.nat(14), fc.nat(55)),
  limit: fc.integer({ min: 1, max: 3 }),
  total: fc.constant(true),
});
const run = fc.record({
  hasImages: fc.boolean(),
  isSharded: fc.boolean(),
  atOneTime: fc.boolean(),
  /** Large changes make a fetch give up the writes that it would buffer. */
  changeBytes: fc.constantFrom(1, 1, 1e12),
  existing: fc.array(plain(FIELDS), { minLength: 40, maxLength: 40 }),
  specs: fc.array(spec, { minLength: 4, maxLength: 4 }),
  actions: fc.array(action, { minLength: 1, maxLength: 40, size: 'max' }),
});

/** `earlier` runs before there is a query. */
async function simulate({ existing, specs, earlier, actions, atOneTime, ...kind }) {
  const collection = new SimulatedCollection(
    existing.map((fields, _id) => ({ _id, ...fields })),
    kind,
  );
  const paged = new PagedQueries(collection.reads, { collection: 'orders' });
  paged.isSharded = kind.isSharded;
  await earlier?.(collection, paged);
  const waiting = [];
  const nextStep = () => new Promise((resolve) => waiting.push(resolve));

  const fetchOf =
    (spec) =>
    async (_plan, { offset, capacity }, _caller, onBegin) => {
      const [{ counts }, began] = [onBegin(), collection.now];
      await nextStep();
      const readAt = collection.now - (kind.isSharded && collection.now > began ? 1 : 0);
      const documents = collection.matches(spec, readAt).slice(offset, offset + capacity);
      if (!atOneTime) await nextStep();
      const countedAt = atOneTime ? readAt : collection.now;
      await nextStep();
      const total = counts ? collection.matches(spec, countedAt).length : undefined;
      return {
        documents,
        total,
        version: versionAfter(atOneTime ? readAt : began),
        latestVersion: versionAfter(countedAt),
      };
    };
  const queries = specs.map((spec) => {
    const { router, fetching } = paged.dispatcher;
    const dependencies = { router, fetching, notify() {}, feed: { capability() {} }, polls: () => false };
    const query = new SharedQuery(planOf({ collection: 'orders', ...spec }), { ...dependencies, fetch: fetchOf(spec) });
    paged.add(query);
    return query;
  });

  async function advanceFetches() {
    for (const resolve of waiting.splice(0)) resolve();
    await turn();
    vi.advanceTimersByTime(50);
    await turn();
  }
  try {
    for (const { edits, deliver } of actions.flat()) {
      if (edits) collection.commit(edits);
      else if (deliver) await paged.route(collection.takeBatch(deliver));
      else await advanceFetches();
    }
    await paged.route(collection.takeBatch(Infinity));
    for (let idle = 0; idle < 2; idle = waiting.length > 0 ? 0 : idle + 1) await advanceFetches();
    const shown = queries.map((query) => [query.rows().map(({ document }) => document), query.total()]);
    const wanted = specs.map(({ skip, limit, ...spec }) => {
      const matches = collection.matches(spec);
      return [matches.slice(skip, skip + limit), matches.length];
    });
    return { shown, wanted };
  } finally {
    for (const query of queries) query.finish({});
  }
}

beforeEach(() => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
  return () => vi.useRealTimers();
});

test('pages and totals end equal to the collection, in whatever order writes, batches and fetches come', async () => {
  const property = fc.asyncProperty(run, async (each) => {
    const { shown, wanted } = await simulate(each);
    expect(shown).toEqual(wanted);
  });
  await fc.assert(property, { seed: 18, numRuns: 4000, endOnFailure: true });
});

test.for([
  ['alone', []],
  ['before another change of the document', [{ edits: [{ _id: 1, set: { rank: 5 } }] }]],
] as const)('a transaction that is seen early takes its document out of a total, %s', async ([, later]) => {
  const { shown, wanted } = await simulate({
    hasImages: false,
    isSharded: true,
    atOneTime: true,
    changeBytes: 1,
    existing: Array.from({ length: 40 }, (_, rank) => ({ group: 0, rank: 40 - rank })),
    specs: [{ where: { group: 0 }, sort: { rank: 1 }, skip: 0, limit: 1, total: true }],
    actions: [...Array(3).fill({ advanceFetches: true }), { edits: [{ _id: 1, set: { group: 1 } }] }, ...later],
  });
  expect(shown).toEqual(wanted);
});

test('a query that opens between two batches of one transaction counts a later change of its document', async () => {
  const { shown, wanted } = await simulate({
    hasImages: false,
    isSharded: false,
    atOneTime: true,
    changeBytes: 1,
    existing: Array.from({ length: 40 }, (_, rank) => ({ group: 0, rank: 40 - rank })),
    specs: [{ where: { group: 0 }, sort: { rank: 1 }, skip: 0, limit: 1, total: true }],
    async earlier(collection, paged) {
      collection.commit([1, 2].map((_id) => ({ _id, set: { group: 1 } })));
      await paged.route(collection.takeBatch(1));
    },
    actions: [...Array(3).fill({ advanceFetches: true }), { edits: [{ _id: 1, set: { group: 0 } }] }],
  });
  expect(shown).toEqual(wanted);
});
