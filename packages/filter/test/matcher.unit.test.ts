import { runInNewContext } from 'node:vm';
import { DBRef, Decimal128, Long, ObjectId, Timestamp } from 'mongodb';
import { expect, test } from 'vitest';
import { compileMatcher } from '../src/index.js';

const id = 'a'.repeat(24);
const order = {
  _id: new ObjectId(id),
  status: 'open',
  total: 120,
  price: Decimal128.fromString('9.90'),
  serial: Long.fromString('9007199254740993'),
  at: new Date(1000),
  stamp: new Timestamp({ t: 2 ** 31, i: 1 }),
  tags: ['a', 'b'],
  address: { city: 'Oslo', zip: 1 },
  items: [
    { sku: 'x', qty: 1 },
    { sku: 'y', qty: 5 },
  ],
  mood: '😀',
  forged: { _bsontype: 'Long', low: 1, high: 0 },
};

test.each([
  [{ _id: new ObjectId(id), status: 'open' }, true],
  [{ _id: { $in: [id] } }, false],
  [{ status: { $in: ['new', 'open'], $ne: 'void' } }, true],
  [{ total: { $gte: 100, $lt: 120 } }, false],
  [{ total: { $gt: '1' } }, false],
  [{ price: { $lt: 10, $eq: Decimal128.fromString('9.9') } }, true],
  [{ serial: 2 ** 53 }, false],
  [{ serial: { $gt: 2 ** 53 } }, true],
  [{ at: { $gt: new Date(0) }, stamp: { $gt: new Timestamp({ t: 1, i: 2 }) } }, true],
  [{ deletedAt: null, note: { $exists: false }, constructor: null }, true],
  [{ tags: { $all: ['b', 'a'], $size: 2 }, 'tags.0': 'a' }, true],
  [{ 'items.sku': 'x', 'items.qty': 5 }, true],
  [{ items: { $elemMatch: { sku: 'x', qty: 5 } } }, false],
  [{ address: { zip: 1, city: 'Oslo' } }, false],
  [{ status: /^OP/i, $nor: [{ total: { $not: { $gt: 1 } } }] }, true],
  [{ mood: { $gt: '\uff21' } }, true],
  [{ forged: 1 }, false],
  [{ status: 'closed', $expr: { $gt: ['$total', 1] } }, false],
  [{ $or: [{ $expr: { $gt: ['$total', 1] } }, { status: 'open' }] }, true],
])('%o is decided without the server', (where, verdict) => {
  expect(compileMatcher(where)(order)).toBe(verdict);
});

test.each([
  ['an expression', { $expr: true }, 1],
  ['an operator that it does not know', { a: { $bitsAllSet: 1 } }, 1],
  ['the type of a whole number', { a: { $type: 'int' } }, 1],
  ['text that may have been a symbol', { a: { $type: 'string' } }, 'a'],
  ['a decimal beside its nearest double', { a: 0.1 }, Decimal128.fromString('0.1')],
  ['a date out of range', { a: { $gt: new Date(0) } }, new Date(NaN)],
  ['the order of integer-like keys', { a: { 0: 1, b: 1 } }, { 0: 1, b: 1 }],
  ['a stored regular expression', { a: /x/ }, /x/],
  ['a reference', { 'a.$id': 1 }, new DBRef('users', 1)],
  ["BSON's undefined", { a: null }, undefined],
  ['half a surrogate pair', { a: '\ud800' }, '\ufffd'],
  ['the end of a line', { a: /x$/ }, 'x\n'],
  ['letter case beyond ASCII', { a: /k/i }, '\u212a'],
  ['syntax that only PCRE has', { a: { $regex: '\\Ax' } }, 'x'],
  ['a pattern that could backtrack for long', { a: /^(a+)+$/ }, `${'a'.repeat(50)}!`],
  ['a long text under many repeats', { a: /a*a*a*a*b/ }, 'a'.repeat(5000)],
])('the matcher is unsure of %s', (_, where, a) => {
  expect(compileMatcher(where)({ a })).toBeUndefined();
});

test('under a collation, only identical text is compared locally', () => {
  const matches = compileMatcher({ status: 'open' }, { locale: 'en', strength: 2 });
  expect(['open', 'OPEN', 5].map((status) => matches({ status }))).toEqual([true, undefined, false]);
});

test('values are known by their shape, whichever driver or realm made them', () => {
  class OtherObjectId {
    _bsontype = 'ObjectId';
    toHexString = () => id;
  }
  const where = runInNewContext('({ at: { $gt: new Date(0) }, status: /^o/, tags: ["a", "b"] })');
  expect(compileMatcher({ ...where, _id: new OtherObjectId() })(order)).toBe(true);
});
