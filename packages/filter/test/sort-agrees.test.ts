import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { MinKey } from 'mongodb';
import { expect, test } from 'vitest';
import { checkQuery } from '../src/index.js';
import { anyDocument, rows, runs, SEED } from './support/arbitraries.js';
import { collectionWith, useDatabase } from './support/server.js';

useDatabase();

const written = [
  ...fc.sample(anyDocument, { seed: SEED, numRuns: runs(200) }),
  ...fc.sample(rows, { seed: SEED, numRuns: runs(100) }),
].map((fields, _id) => ({ _id, ...fields }));

const bothWays = (path) => [{ [path]: 1 }, { [path]: -1 }];
/** Each with the least share of pairs that must be certain. */
const SORTS = [
  ...[
    ...['a', 'a.a', 'a.b.a'].flatMap(bothWays),
    { a: 1, b: -1 },
    { b: -1, 'a.a': 1 },
    { 'a.a': 1, 'a.b': 1 },
    { 'a.a': -1, 'a.b': 1 },
    { 'a.b': -1, b: 1, 'a.a': -1 },
    { 'a.a.a': 1, 'a.a.b': -1, 'a.b': 1 },
    { a: -1, _id: -1 },
  ].map((sort) => [sort, 0.95]),
  ...[{ 'a.0': 1 }, { 'a.1.a': -1 }, { 'a.0': -1, b: 1 }].map((sort) => [sort, 0.55]),
  [{ 'a.a': 1, a: -1 }, 0.2],
];

/** Sorts on the server, in memory and from an index, and compares every pair here. Returns the certain share. */
async function certainShare(sort, collation) {
  const query = checkQuery({ sort });
  const { compare } = query.under(collation);
  const order = new Map(query.find.sort);
  // The server cannot sort by two arrays side by side, or by a symbol under a collation. The index keeps those out.
  const collection = await collectionWith();
  await collection.createIndex(order, { name: 'order', ...(collation && { collation }) });
  await collection.insertMany(written, { ordered: false }).catch((error) => {
    if (!error.writeErrors) throw error;
  });

  const read = (hint) => collection.find({}, { sort: order, hint, collation }).toArray();
  const [scanned, indexed] = await Promise.all([read({ $natural: 1 }), read('order')]);
  expect(scanned.length).toBeGreaterThan(written.length * 0.75);
  const rankInIndex = new Map(indexed.map(({ _id }, rank) => [_id, rank]));
  const values = scanned.map(query.sortValue);
  const wrong = [];
  let certain = 0;
  for (const [i, { _id: first }] of scanned.entries()) {
    for (let j = i + 1; j < values.length; j++) {
      const forward = compare(values[i], values[j]);
      const backward = compare(values[j], values[i]);
      if (forward === undefined && backward === undefined) continue;
      certain++;
      const second = scanned[j]._id;
      const agrees = forward < 0 && backward > 0 && rankInIndex.get(first) < rankInIndex.get(second);
      if (!agrees) wrong.push([written[first], written[second]]);
    }
  }
  expect(wrong.slice(0, 2)).toEqual([]);
  return certain / ((values.length * (values.length - 1)) / 2);
}

test.each(SORTS)(
  'the order of %j is the server’s wherever it is sure, which is over %s of pairs',
  async (sort, least) => {
    expect(await certainShare(sort)).toBeGreaterThan(least);
  },
);

test.each([...bothWays('a'), { 'a.a': -1, 'a.b': 1 }])('under a collation, %j is still mostly sure', async (sort) => {
  expect(await certainShare(sort, { locale: 'en', strength: 1, numericOrdering: true })).toBeGreaterThan(0.9);
});

test('an empty array sorts between MinKey and null, and a missing field ties with null', () => {
  const query = checkQuery({ sort: { a: 1 } });
  const { compare } = query.under(undefined);
  const documents = [
    { _id: 5, a: new MinKey() },
    { _id: 4, a: [] },
    { _id: 1, a: null },
    { _id: 2 },
    { _id: 3, a: [7, null] },
  ];
  const sorted = documents.toReversed().toSorted((a, b) => compare(query.sortValue(a), query.sortValue(b)));
  expect(sorted).toEqual(documents);
});

test('two arrays side by side are left to the server, which refuses them', async () => {
  const document = { _id: 1, a: [1, 2], b: [3, 4] };
  const query = checkQuery({ sort: { a: 1, b: 1 } });
  expect(query.under(undefined).compare(query.sortValue(document), query.sortValue({ _id: 2 }))).toBeUndefined();
  const collection = await collectionWith([document]);
  await expect(collection.find({}, { sort: new Map(query.find.sort) }).toArray()).rejects.toThrow('parallel arrays');
});

test('a sort value changes with what the place depends on, and with nothing else', () => {
  const { sortValue } = checkQuery({ sort: { 'a.b': 1 } });
  const same = (a, b) => isDeepStrictEqual(sortValue({ _id: 1, ...a }), sortValue({ _id: 1, ...b }));
  expect(same({ a: { b: 1, c: 1 }, d: 1 }, { a: { b: 1, c: 2 }, d: 2 })).toBe(true);
  expect(same({ a: { b: 1 } }, { a: { b: 2 } })).toBe(false);
  expect(same({ a: { b: [] } }, { a: { b: null } })).toBe(false);
  expect(same({ a: { b: { x: 1, y: 1 } } }, { a: { b: { y: 1, x: 1 } } })).toBe(false);
  expect(same({}, { _id: 2 })).toBe(false);
});
