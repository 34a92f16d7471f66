import { inspect, isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { BSON, DBRef, ObjectId, UUID } from 'mongodb';
import { expect, test } from 'vitest';
import { checkQuery, keysAt } from '../src/index.js';
import { anyDocument, collation, path, rows, runs, scalar, SEED, where } from './support/arbitraries.js';
import { collectionWith, idsOf, useDatabase } from './support/server.js';

useDatabase();

const references = [
  { a: new DBRef('c', new ObjectId('1'.repeat(24)), 'd', { a: 1, b: [{ a: 2 }] }) },
  { a: [new DBRef('c', { a: 1, b: 2 }), 1], b: { a: new DBRef('c', 1) } },
];
const written = [
  ...fc.sample(anyDocument, { seed: SEED, numRuns: 150 }),
  ...fc.sample(rows, { seed: SEED, numRuns: 40 }),
  ...references,
  JSON.parse('{ "__proto__": { "a": 1 }, "a": { "__proto__": 2, "b": 3 } }'),
].map((fields, _id) => ({ _id, ...fields }));

const overlap = (a, b) => `${a}.`.startsWith(`${b}.`) || `${b}.`.startsWith(`${a}.`);
const projection = fc
  .tuple(
    fc.uniqueArray(fc.oneof(path, path, fc.constantFrom('a.$id', 'a.$ref', 'a.$db', 'a.$id.a', '__proto__')), {
      maxLength: 4,
      comparator: overlap,
    }),
    fc.boolean(),
    fc.constantFrom({}, {}, { _id: 0 }, { _id: 1 }),
  )
  .map(([paths, keeps, id]) => ({ ...Object.fromEntries(paths.map((each) => [each, keeps])), ...id }));
const sort = fc.array(fc.tuple(path, fc.constantFrom(1, -1)), { maxLength: 1 });

/** Node 20 holds that no two Invalid Dates are equal. */
const areEqual = (a, b) => isDeepStrictEqual(a, b) || inspect(a, { depth: null }) === inspect(b, { depth: null });
/** Also in the order of their fields. */
const areSame = (a, b) => areEqual(a, b) && BSON.serialize(a).equals(BSON.serialize(b));

test('a projection gives what find gives, from the whole document and from the fetched one', async () => {
  const collection = await collectionWith(written);
  const read = (projection) => collection.find({}, { projection, hint: { $natural: 1 } }).toArray();
  const whole = await read();

  await fc.assert(
    fc.asyncProperty(projection, sort, async (project, sort) => {
      const query = checkQuery({ project, sort });
      const [expected, fetched] = await Promise.all([read(project), read(query.find.projection)]);
      const wrong = whole.filter(
        (document, index) =>
          !areSame(query.project(document), expected[index]) ||
          !areSame(query.project(fetched[index]), expected[index]) ||
          !areEqual(query.sortValue(fetched[index]), query.sortValue(document)),
      );
      expect(wrong.slice(0, 2)).toEqual([]);
    }),
    { seed: SEED, numRuns: runs(80) },
  );
  expect(whole).toEqual(await read());
});

test('a missing field stays missing when an index holds every field of the projection', async () => {
  const collection = await collectionWith([{ _id: 1 }]);
  await collection.createIndex({ a: 1, _id: 1 });
  const query = checkQuery({ project: { a: 1 }, sort: { a: 1 } });
  const { projection, sort } = query.find;
  const fetched = await collection.find({}, { projection, sort: new Map(sort) }).toArray();
  expect(fetched.map(query.project)).toEqual([{ _id: 1 }]);
});

const keyed = fc.oneof(scalar, fc.record({ $eq: scalar }), fc.record({ $in: fc.array(scalar, { maxLength: 3 }) }));
const equality = fc.tuple(path, keyed).map((pair) => Object.fromEntries([pair]));
const withEqualities = fc.oneof(
  equality,
  equality,
  where,
  fc.tuple(equality, where).map((clauses) => ({ $and: clauses })),
);

test('the equalities never exclude a document that find matches, and do exclude most others', async () => {
  const collection = await collectionWith(written);
  const decoded = await collection.find().toArray();
  const tally = { matched: 0, unmatched: 0, excluded: 0 };

  await fc.assert(
    fc.asyncProperty(withEqualities, collation, async (where, collation) => {
      const query = checkQuery({ where });
      const { equalities, matches } = query.under(collation);
      if (equalities.length === 0) return;
      const passes = (document) =>
        equalities.every(({ path, keys }) => keysAt(document, path)?.some((key) => keys.includes(key)) ?? true);
      const found = await idsOf(collection, where, collation);
      const wrong = decoded.filter((document) =>
        found.has(document._id) ? !passes(document) || matches(document) === false : matches(document),
      );
      expect(wrong.slice(0, 2)).toEqual([]);
      tally.matched += found.size;
      tally.unmatched += decoded.length - found.size;
      tally.excluded += decoded.filter((document) => !passes(document)).length;
    }),
    { seed: SEED, numRuns: runs(400) },
  );
  expect(tally.matched).toBeGreaterThan(200);
  expect(tally.excluded / tally.unmatched).toBeGreaterThan(0.85);
});

test('equalities come from the top level and from $and, and leave out text under a collation', () => {
  const id = new UUID();
  const query = checkQuery({
    where: {
      a: 'x',
      b: null,
      $and: [{ c: { $in: [1, 2] } }, { d: { $eq: id } }],
      $or: [{ e: 1 }],
      f: { $in: [1, /a/] },
    },
  });
  expect(query.under(undefined).equalities).toEqual([
    { path: 'a', keys: keysAt({ a: 'x' }, 'a') },
    { path: 'c', keys: keysAt({ c: [1, 2, 2] }, 'c') },
    { path: 'd', keys: keysAt({ d: id }, 'd') },
  ]);
  expect(query.under({ locale: 'en' }).equalities.map(({ path }) => path)).toEqual(['c', 'd']);
});

test.each([
  { $text: { $search: 'tea' } },
  { $expr: { $gt: ['$n', 1] } },
  { $jsonSchema: { required: ['n'] } },
  { n: { $mod: [2, 0] } },
  { at: { $near: { $geometry: { type: 'Point', coordinates: [0, 0] } } } },
  { at: { $nearSphere: [0, 0], $maxDistance: 1 } },
  { at: { $geoWithin: { $centerSphere: [[0, 0], 1] } } },
])('%j is left to the server, unless another clause settles it', async (clause) => {
  const document = { _id: 1, name: 'tea', n: 2, at: [0, 0] };
  const collection = await collectionWith([document]);
  await collection.createIndexes([{ key: { name: 'text' } }, { key: { at: '2dsphere' } }]);
  const query = checkQuery({ where: { ...clause, _id: 1 } });
  expect(await collection.find(query.find.where, { sort: new Map(query.find.sort) }).toArray()).toEqual([document]);
  expect(query.under(undefined).matches(document)).toBeUndefined();
  expect(query.under(undefined).matches({ ...document, _id: 2 })).toBe(false);
});

test('$all on one element, which a stream cannot run, is matched as find does', async () => {
  const documents = [[1, 2], [1], [[1, 2]], 1].map((a, _id) => ({ _id, a }));
  const collection = await collectionWith(documents);
  for (const $all of [[], [1, 1], [1, 2]]) {
    const where = { a: { $elemMatch: { $all } } };
    const matched = documents.filter(checkQuery({ where }).under(undefined).matches);
    expect(new Set(matched.map(({ _id }) => _id))).toEqual(await idsOf(collection, where));
  }
});
