// Whatever is passed as a filter or a query gives a value or INVALID_OPTIONS, and soon.
import { inspect } from 'node:util';
import { isTailraceError } from '@tailrace/core';
import { checkQuery, compileFilter, compileSnapshotQuery } from '@tailrace/filter';
import fc from 'fast-check';
import { Binary, BSONRegExp, Code, DBRef, Decimal128, Long, MinKey, ObjectId } from 'mongodb';
import { expect, test } from 'vitest';
import { range } from './support/scene.ts';

const SEED = Number(process.env.SEED ?? 1);
const runs = (count) => count * Number(process.env.FUZZ_RUNS ?? 1);
const sample = (arbitrary, count) => fc.sample(arbitrary, { seed: SEED, numRuns: runs(count), unbiased: true });
const pick = (values) => fc.constantFrom(...values);

/** In time on the processor, which a busy machine does not stretch. */
const SLOWEST_MS = 3000;

const DOCUMENTS = [{}, { a: `${'a'.repeat(40)}!` }, { a: 'a'.repeat(20_000) }, { _id: 1, a: [{ b: [1, null] }, 'ab'] }];

const USES = {
  stream(filter) {
    for (const images of ['exact', 'latest']) {
      const compiled = compileFilter(filter, { images });
      for (const fullDocument of DOCUMENTS) compiled.classify({ operationType: 'replace', fullDocument });
    }
    compileSnapshotQuery(filter, []);
  },
  query(spec) {
    const query = checkQuery(spec);
    const { matches, compare } = query.under(undefined);
    for (const document of DOCUMENTS) {
      matches(document);
      query.project(document);
      compare(query.sortValue(document), query.sortValue({}));
    }
  },
};

function verdictOn(use, input) {
  const began = process.cpuUsage();
  let verdict = 'value';
  try {
    use(input);
  } catch (error) {
    verdict = isTailraceError(error, 'INVALID_OPTIONS') ? 'refused' : String(error).slice(0, 100);
  }
  return process.cpuUsage(began).user / 1000 > SLOWEST_MS ? 'slow' : verdict;
}

function faultsIn(inputs) {
  const outcomes = inputs.flatMap((input) =>
    Object.entries(USES).map(([name, use]) => ({ name, input, verdict: verdictOn(use, input) })),
  );
  const shown = (input) => inspect(input, { depth: 6, maxStringLength: 40 }).replace(/\s+/g, ' ').slice(0, 200);
  const bad = outcomes.filter(({ verdict }) => verdict !== 'value' && verdict !== 'refused');
  const faults = bad.slice(0, 20).map(({ name, input, verdict }) => `${name} of ${shown(input)}: ${verdict}`);
  // Both must occur, or the inputs would be too mild or too wild to show anything.
  const unseen = ['value', 'refused'].filter((wanted) => !outcomes.some(({ verdict }) => verdict === wanted));
  return [...faults, ...unseen.map((verdict) => `never ${verdict}`)];
}

const FIELDS = ['a', 'a.b', 'a.0', '_id', '', '.', 'a.$', '$', '__proto__', 'constructor', 'toString', 'a\0', '\ud800'];
const OPERATORS = `$and $or $nor $not $expr $elemMatch $all $in $nin $eq $ne $gt $exists $type $size $mod $regex $options
  $bitsAllSet $jsonSchema $comment $text $where $geoWithin $literal $let $getField $cond $slice $meta $ref $id $nope`;
const STAGES = '$match $project $set $addFields $unset $replaceRoot $replaceWith $redact $group';
// oxfmt-ignore
const LEAVES = [
  0, 1, -1, 1.5, NaN, Infinity, 2 ** 53, 1n, 2n ** 64n, true, false, null, undefined, '', 'a', 'i', 'string', 'insert',
  '$a', '$$ROOT', '$$NOW', '$', '(', /a/, /(a+)+$/, new Date(0), new Date(NaN), Symbol('a'), () => 1, new Map([[1, 2]]),
  new Set(), Object.create(null), new Error('a'), Buffer.from('a'), new Float64Array(1), new Binary(), new MinKey(),
  new ObjectId('0'.repeat(24)), Long.MAX_VALUE, Decimal128.fromString('1E+6000'), Decimal128.fromString('NaN'),
  new BSONRegExp('[', 'x'), new Code('a', { a: 1 }), new DBRef('a', 1), { _bsontype: 'Long' },
];

const objectOf = (names, value) =>
  fc.array(fc.tuple(pick(names), value), { minLength: 1, maxLength: 2 }).map(Object.fromEntries);
const listOf = (value) => fc.array(value, { maxLength: 3 });
const field = [...FIELDS, ...range(12).map(() => 'a')];
const operator = OPERATORS.split(/\s+/);
const anything = (depth) => {
  if (depth === 0) return pick(LEAVES);
  const inner = anything(depth - 1);
  return fc.oneof(pick(LEAVES), listOf(inner), objectOf(field, inner), objectOf(operator, inner));
};

test('filters of odd operators and values are compiled or refused', () => {
  const value = anything(3);
  const where = fc.oneof(value, objectOf(field, objectOf(operator, anything(1))), objectOf(operator, value));
  const fields = fc.oneof(value, objectOf(field, pick([0, 1, -1, { b: 1 }])));
  const input = fc.oneof(
    { weight: 4, arbitrary: fc.record({ where }) },
    { weight: 2, arbitrary: fc.record({ pipeline: listOf(objectOf(STAGES.split(' '), value)) }) },
    objectOf(['project', 'sort'], fields),
    objectOf(['operations', 'changed', 'collation', 'pipeline'], fc.oneof(value, listOf(pick(FIELDS)))),
  );
  expect(faultsIn(sample(input, 3000))).toEqual([]);
});

test('filters that are deep, wide or cyclic are compiled or refused', () => {
  const nested = (depth, wrap, leaf = { a: 1 }) => range(depth).reduce(wrap, leaf);
  const cycle = {};
  cycle.$or = [cycle];
  const wraps = [
    (a) => ({ a }),
    (inner) => ({ $nor: [inner] }),
    (inner) => ({ a: { $elemMatch: inner } }),
    (inner) => ({ a: { $not: { $all: [{ $elemMatch: inner }] } } }),
    // Small in memory, and doubling at each level when walked.
    (inner) => ({ $and: [inner, inner] }),
    (inner) => ({ a: new Code('a', inner) }),
    (inner) => ({ a: new DBRef('a', 1, undefined, inner) }),
  ];
  const values = [
    cycle,
    { a: new Code('a', cycle) },
    {
      a: new Code(
        'a',
        nested(40, (inner) => ({ a: inner, b: inner })),
      ),
    },
    ...wraps.flatMap((wrap) => [9, 24, 20_000].map((depth) => ({ $and: [nested(depth, wrap)] }))),
    Object.fromEntries(range(3000).map((n) => [`a${n}`, 1])),
    { a: { $in: range(10_000) } },
    { a: { $in: Object.assign([], { length: 2 ** 32 - 1 }) } },
    { $or: range(3000).map((n) => ({ [`a${n}`]: n })) },
    { ['a.'.repeat(50_000) + 'a']: 1 },
  ];
  expect(
    faultsIn(
      values.flatMap((value) => [
        { where: value },
        { project: value },
        { sort: value },
        { pipeline: [{ $set: value }] },
      ]),
    ),
  ).toEqual([]);
});

test('hostile regular expressions are matched, left to the server or refused', () => {
  const pieces = ['a', 'a*', 'a?', '.*', '(', ')', ')+', ')?', '|', '(a|a)', '[', ']', '[a-z]{0,99}', '\\', '\\1', '$'];
  const made = fc.tuple(fc.array(pick(pieces), { minLength: 1, maxLength: 5 }), pick([1, 3, 20, 500]));
  const sources = [
    ...sample(made, 150).map(([some, times]) => `${some.join('').repeat(times)}b`),
    '(a+)+$',
    '(a|a)*$',
    '(.*a){20}$',
    'a\0',
    ...[5000, 100_000].flatMap((size) => [
      '('.repeat(size) + ')'.repeat(size),
      `[${'a'.repeat(size)}`,
      '['.repeat(size),
      '.'.repeat(size),
      '\\b'.repeat(size),
    ]),
    'a'.repeat(2_000_000),
  ];
  expect(faultsIn(sources.map(($regex) => ({ where: { a: { $regex } } })))).toEqual([]);
});
