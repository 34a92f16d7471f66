import { Binary, Decimal128, Double, Long, ObjectId } from 'mongodb';
import { expect, test } from 'vitest';
import { keyOf, storedKeyOf } from '../packages/blocking/dist/keyed/key.js';

const of = (documentKey, keyBy, document) => keyOf({ collection: 'orders', documentKey, document }, keyBy, undefined);

test.for([
  ['a"b', '"a\\"b"'],
  [1500, '1500'],
  [new Double(1.5), '15e-1'],
  [Decimal128.fromString('1.50'), '15e-1'],
  [Long.fromString('9007199254740993'), '9007199254740993'],
  [new ObjectId('0123456789abcdef01234567'), 'id:0123456789abcdef01234567'],
  [new Date(5), 'date:5'],
  [new Binary(Buffer.from([1, 255]), 128), 'binary:128:01ff'],
  [{ b: true, a: [null] }, '{"b":true,"a":[null]}'],
])('the stored key of %o never changes', ([_id, text]) => {
  expect(of({ _id })).toBe(`orders$${text as string}`);
  expect(of({ _id: 1 }, 'a.b', { a: { b: _id } })).toBe(text);
});

test('a long key is stored as its hash', () => {
  expect(of({ _id: 'x'.repeat(200) })).toBe('#DIwW6HJ0xDMY9nBvQf7jpO8Wegqn60cpVO_1zsFrGps');
});

test('the shard key is no part of the key, and a letter is also stored under one that has it', () => {
  const storedOf = (documentKey) => storedKeyOf({ collection: 'orders', documentKey }, of(documentKey));
  expect([of({ region: 'eu', _id: 1 }), storedOf({ _id: 1 })]).toEqual(['orders$1', 'orders$1']);
  expect(storedOf({ region: 'eu', _id: 1 })).toBe('orders$1$"region":"eu"');
  expect(storedOf({ _id: 1, region: 'us' })).toBe('orders$1$"region":"us"');
});

test("the database is part of a key unless it is the feed's own", () => {
  const change = (database) => ({ database, collection: 'orders', documentKey: { region: 'eu', _id: 1 } });
  const keysIn = (database) => [
    keyOf(change(database), undefined, undefined, 'shop'),
    keyOf(change(database), 'region', undefined, 'shop'),
    storedKeyOf(change(database), '', undefined, undefined, 'shop'),
  ];
  expect(keysIn('shop')).toEqual(['orders$1', '"eu"', 'orders$1$"region":"eu"']);
  expect(keysIn('acme')).toEqual(['$acme$orders$1', '$acme$"eu"', '$acme$orders$1$"region":"eu"']);
});
