// Random pages are opened during random writes. Their rows and totals must equal what the server finds and counts.
import fc from 'fast-check';
import { expect } from 'vitest';
import { query } from '../support/live-arbitraries.ts';
import { replay } from '../support/live.ts';

const IDS = 90;
const WORDS = ['tea', 'Tea', 'green', 'pot', 'é', 'E'];
const COLLATIONS = [{ locale: 'en', strength: 1 }, { locale: 'fr', backwards: true }, { locale: 'simple' }];
const SCORE = { $meta: 'textScore' };

const small = fc.nat(3);
const word = fc.constantFrom(...WORDS);
const FIELDS = {
  group: small,
  rank: fc.nat(60),
  name: word,
  mixed: fc.oneof(small, word, fc.array(small, { maxLength: 2 })),
  sub: fc.record({ x: small, y: small }, { noNullPrototype: true }),
  note: fc.nat(99),
  text: fc.array(word, { maxLength: 4 }).map((words) => words.join(' ')),
};
const fields = (maxLength) =>
  fc
    .subarray(Object.keys(FIELDS), { minLength: 1, maxLength })
    .chain((names) =>
      fc.record(Object.fromEntries(names.map((name) => [name, FIELDS[name]])), { noNullPrototype: true }),
    );
const whole = fc.record(FIELDS, { noNullPrototype: true });
/** A few ids are written often, so that one batch holds several changes of a document. */
const id = fc.oneof({ arbitrary: fc.nat(IDS - 1), weight: 2 }, fc.nat(2));
/** No two documents are equally far from the origin, since the server's order for a tie is not fixed. */
const placeOf = (_id, step) => [step + _id / 100, 0];

const write = fc.oneof(
  fc.tuple(id, whole, small).map(([_id, document, step]) => ({
    replaceOne: { filter: { _id }, replacement: { ...document, at: placeOf(_id, step) }, upsert: true },
  })),
  {
    arbitrary: fc.tuple(id, fields(2)).map(([_id, $set]) => ({ updateOne: { filter: { _id }, update: { $set } } })),
    weight: 3,
  },
  fc
    .tuple(id, small)
    .map(([_id, step]) => ({ updateOne: { filter: { _id }, update: { $set: { at: placeOf(_id, step) } } } })),
  fc.tuple(id, small).map(([_id, x]) => ({ updateOne: { filter: { _id }, update: { $set: { 'sub.x': x } } } })),
  fc.tuple(id, fields(1)).map(([_id, $unset]) => ({ updateOne: { filter: { _id }, update: { $unset } } })),
  id.map((_id) => ({ deleteOne: { filter: { _id } } })),
  fc.nat(60).map((rank) => ({ deleteMany: { filter: { rank } } })),
  fc.tuple(small, small).map(([group, x]) => ({
    updateMany: { filter: { group, 'sub.x': x, rank: { $exists: true } }, update: { $inc: { rank: 17 } } },
  })),
);

const paging = fc.record(
  {
    skip: fc.oneof(fc.nat(6), fc.nat(30), fc.nat(IDS + 20)),
    limit: fc.integer({ min: 1, max: 5 }),
    total: fc.constant(true),
  },
  { requiredKeys: [], noNullPrototype: true },
);
const some = fc.oneof(
  fc.constant({}),
  small.map((group) => ({ group })),
);

/** The kinds of query, without their paging. */
export const KINDS = {
  'any query': query,
  'queries that memory decides': fc.record({
    where: fc.oneof(
      some,
      fc.nat(60).map((rank) => ({ rank: { $gte: rank } })),
      small.map((x) => ({ 'sub.x': { $ne: x } })),
    ),
    sort: fc.constantFrom({}, { _id: -1 }, { rank: 1 }, { rank: -1 }, { group: -1, 'sub.x': 1 }),
  }),
  collations: fc.record({
    where: fc.oneof(
      some,
      word.map((name) => ({ name })),
      word.map((name) => ({ name: { $gt: name } })),
    ),
    sort: fc.constantFrom({ name: 1 }, { name: -1, rank: 1 }, { rank: 1 }),
    collation: fc.constantFrom(...COLLATIONS),
  }),
  distances: fc.tuple(some, fc.constantFrom('$near', '$nearSphere')).map(([where, near]) => ({
    where: { ...where, at: { [near]: [0, 0], ...(near === '$near' && { $maxDistance: 3 }) } },
  })),
  'text scores': fc.record({
    where: fc
      .tuple(some, fc.constantFrom('tea', 'green pot', 'tea -pot'))
      .map(([where, $search]) => ({ ...where, $text: { $search } })),
    sort: fc.constantFrom({ score: SCORE }, { group: 1, by: SCORE }, { rank: 1 }),
    project: fc.constantFrom({}, { score: SCORE }, { name: 1, rank: SCORE }, { text: 0, score: SCORE }),
  }),
};

const rounds = (kind) =>
  fc.record({
    existing: fc.array(whole, { minLength: 60, maxLength: 60 }),
    steps: fc.array(
      fc.record({
        spec: fc.tuple(KINDS[kind], paging).map(([spec, page]) => ({ ...spec, ...page })),
        bursts: fc.array(fc.tuple(fc.array(write, { minLength: 1, maxLength: 6 }), small), {
          minLength: 2,
          maxLength: 5,
        }),
      }),
      { minLength: 12, maxLength: 12 },
    ),
  });

async function expected(collection, { where = {}, project, sort, skip, limit, collation, total }) {
  const order = 'at' in where ? undefined : { ...sort, _id: sort?._id ?? 1 };
  const rows = await collection.find(where, { projection: project, sort: order, skip, limit, collation }).toArray();
  const all = total && (await collection.find(where, { projection: { _id: 1 }, collation }).toArray());
  return { rows, total: total && all.length };
}

/** `create(name)` makes a collection. Returns how many events the pages have had after their first result. */
export async function checkPages({ tailrace, client, create, kind, numRuns, transactions = true }) {
  let [count, events] = [0, 0];
  const property = fc.asyncProperty(rounds(kind), async ({ existing, steps }) => {
    const collection = await create(`round${count++}`);
    await collection.createIndexes([{ key: { at: '2d' } }, { key: { text: 'text' } }]);
    await collection.insertMany(existing.map((document, _id) => ({ _id, ...document, at: placeOf(_id, _id % 4) })));
    const opening = [];

    for (const [step, { spec, bursts }] of steps.entries()) {
      const opened = tailrace.liveQuery({ collection: collection.collectionName, pollEvery: 25, ...spec });
      opening.push(opened.then((live) => ({ spec, live, page: replay(live) })));
      for (const [writes, way] of bursts) {
        const send = (session) => collection.bulkWrite(writes, { session });
        if (transactions && way === 0) await client.withSession((session) => session.withTransaction(send));
        else await collection.bulkWrite(writes, { writeConcern: { w: 1 } });
      }
      // A later fetch would hide a wrong count, so the pages are compared along the way too.
      if (step % 4 === 3) for (const opened of await Promise.all(opening)) await compare(collection, opened);
    }
    for (const { live, page } of await Promise.all(opening)) {
      events += page.events.length - page.events.findIndex(({ type }) => type === 'ready') - 1;
      await live.close();
    }
  });
  await fc.assert(property, { seed: 18, numRuns, endOnFailure: true });
  return events;
}

async function compare(collection, { spec, live, page }) {
  const wanted = await expected(collection, spec);
  const seen = () => [
    { rows: live.current(), total: spec.total && live.total() },
    { rows: page.documents(), total: page.total() },
  ];
  await expect.poll(seen, { interval: 10, timeout: 20_000, message: JSON.stringify(spec) }).toEqual([wanted, wanted]);
}
