import { Binary, BSON, BSONRegExp, Code, DBRef, Decimal128, Long, MaxKey, MinKey, ObjectId, Timestamp } from 'mongodb';
import { expect, test } from 'vitest';
import { checkQuery } from '../src/index.js';

const deep = Array.from({ length: 60 }).reduce((a) => ({ a }), 1);
const cyclic = new DBRef('c', 1);
cyclic.fields.self = cyclic;
const manyFields = Array.from({ length: 32 }, (_, index) => [`f${index}`, 1]);

test.each([
  ['where must be', { where: null }],
  ['where must be', { where: [] }],
  ['where.a is undefined', { where: { a: undefined } }],
  ['where.a.$gte2 is not an operator', { where: { a: { $gte2: 1 } } }],
  ['where.$text must be', { where: { $text: 'tea' } }],
  ['where.$or[0].$where runs JavaScript', { where: { $or: [{ $where: 'true' }] } }],
  ['where.$expr uses $function', { where: { $expr: { $function: { body: '', args: [], lang: 'js' } } } }],
  ['where.$expr.$lt[1] uses $$NOW', { where: { $expr: { $lt: ['$at', '$$NOW'] } } }],
  ['where.$expr.$lt[0] uses $rand', { where: { $expr: { $lt: [{ $rand: {} }, 0.5] } } }],
  ['where.$sampleRate uses $sampleRate', { where: { $sampleRate: 0.5 } }],
  ['where is nested more than', { where: deep }],
  ['where is larger than', { where: { a: 'x'.repeat(2 ** 20) } }],
  ['where contains itself', { where: { a: cyclic } }],
  ['project must be', { project: ['a'] }],
  ['project.a is undefined', { project: { a: undefined } }],
  ['project keeps "a" and leaves out "b"', { project: { a: 1, b: 0 } }],
  ['project names both', { project: { a: 1, 'a.b': 1 } }],
  ['project.a.$slice is an operator', { project: { a: { $slice: 1 } } }],
  ['project.a must be', { project: { a: '$b' } }],
  ['sort must be', { sort: 'a' }],
  ['sort must be', { sort: null }],
  ['sort[0] must be a pair', { sort: ['a', 1] }],
  ['sort.a must be 1, -1', { sort: { a: 0 } }],
  ['sort.a must be 1, -1', { sort: { a: undefined } }],
  ['sort.score sorts by $meta', { sort: { score: { $meta: 'textScore' } } }],
  ['sort.$natural sorts by $natural', { sort: { $natural: 1 } }],
  ['sort["a.$"] has a part', { sort: { 'a.$': 1 } }],
  ['Each field in sort must be', { sort: { '': 1 } }],
  ['Each field in sort must be', { sort: { 'a..b': 1 } }],
  ['Each field in sort must be', { sort: new Map([[1, 1]]) }],
  ['sort names "f0" twice', { sort: [manyFields[0], manyFields[0]] }],
  ['sort has more than 32 fields', { sort: manyFields }],
])('refuses with: %s', (start, spec) => {
  let error;
  try {
    checkQuery(spec);
  } catch (thrown) {
    error = thrown;
  }
  expect(error?.code).toBe('INVALID_OPTIONS');
  expect(error.message).toContain(start);
  expect(error.message).not.toMatch(/filter\.|handler|stream/);
});

const sortOf = (sort) => checkQuery({ sort }).find.sort.join(' ');
const identityOf = (spec) => checkQuery(spec).identity;

test('a sort may be written in any of the usual ways, and _id breaks its ties', () => {
  expect(sortOf(undefined)).toBe('_id,1');
  expect(sortOf({ b: 'desc', a: 'asc' })).toBe('b,-1 a,1 _id,1');
  expect(sortOf(new Map().set('b', 'descending').set('0', 'ascending'))).toBe('b,-1 0,1 _id,1');
  expect(sortOf(Object.entries({ a: 1, _id: -1 }))).toBe('a,1 _id,-1');
});

test('equal queries have one identity', () => {
  expect(identityOf({})).toBe(identityOf({ where: {}, project: {}, sort: { _id: 'asc' } }));
  const id = new ObjectId();
  expect(identityOf({ where: { a: id, b: /x/ }, project: { a: 1, b: { c: 1 } }, sort: { a: -1 } })).toBe(
    identityOf({ where: { b: /x/, a: new ObjectId(id.id) }, project: { 'b.c': true, a: 1 }, sort: [['a', 'desc']] }),
  );
});

test('different queries never do', () => {
  const hex = '1'.repeat(24);
  // oxfmt-ignore
  const operands = [
    1, '1', true, 'true', null, 'null', NaN, Infinity, [], {}, [1, 2], [[1], 2], ['1,2'], { x: 1, y: 2 }, { y: 2, x: 1 },
    2n ** 53n, 2n ** 53n + 1n, Long.fromInt(2), Long.fromInt(3), new Timestamp({ t: 0, i: 2 }),
    Decimal128.fromString('0.1'), Decimal128.fromString('0.2'), hex, new ObjectId(hex), new ObjectId(),
    new Date(0), new Date(1), new Date(0).toISOString(), /a/, /a/i, /b/, '/a/', new BSONRegExp('a', 'x'), new BSONRegExp('b', 'x'),
    Buffer.from([254]), Buffer.from([255]), new Binary(Buffer.from([255]), 128), new MinKey(), new MaxKey(),
    new DBRef('c', 1), new DBRef('c', 2), new Code('a'), new Code('b'),
  ];
  const specs = [
    ...operands.map((a) => ({ where: { a } })),
    ...[{ a: 1 }, { a: 0 }, { a: 1, _id: 0 }, { _id: 0 }, { _id: 1 }].map((project) => ({ project })),
    ...[{}, { a: 1 }, { a: -1 }, { a: 1, b: 1 }, { b: 1, a: 1 }].map((sort) => ({ sort })),
  ];
  expect(new Set(specs.map(identityOf)).size).toBe(specs.length);
});

test('changing the input afterwards changes nothing', () => {
  const where = { a: { $in: [1] }, b: new Date(0), c: Buffer.of(1), d: new Binary(Buffer.of(1)), e: new DBRef('c', 1) };
  const spec = { where, project: { a: 1 }, sort: [['a', 1]] };
  const sent = BSON.serialize(where);
  const query = checkQuery(spec);
  where.a.$in.push(2);
  where.b.setTime(1);
  where.c[0] = 2;
  where.d.buffer[0] = 2;
  where.e.fields.more = 1;
  spec.project.b = 1;
  spec.sort[0][1] = -1;
  expect(BSON.serialize(query.find.where)).toEqual(sent);
  expect(query.project({ a: 1, b: 1 })).toEqual({ a: 1 });
  expect(query.find.sort[0]).toEqual(['a', 1]);
});

test('without a projection, a document is fetched whole and passed on as it is', () => {
  const document = { _id: 1, a: 1 };
  const query = checkQuery({ sort: { a: 1 } });
  expect(query.find.projection).toBeUndefined();
  expect(query.project(document)).toBe(document);
});
