import { createRequire } from 'node:module';
import { runInNewContext } from 'node:vm';
import { BSON } from 'mongodb';
import { describe, expect, test } from 'vitest';
import { everyClass, HEX } from '../../../test/support/bson-values.ts';
import { convertBson } from '../src/index.js';

const older = createRequire(import.meta.url)('mongodb-oldest').BSON;

const nested = (bson) => ({
  ...everyClass(bson),
  unsigned: bson.Long.fromString('18446744073709551615', true),
  list: [1, NaN, [{ deep: everyClass(bson) }]],
  map: new Map([['2', everyClass(bson)]]),
  ['__proto__']: new bson.ObjectId(HEX),
  plain: { at: new Date(0), pattern: /a/, bytes: Buffer.from('a'), nothing: null },
});

describe.for([
  ['6 to 7', older, BSON],
  ['7 to 6', BSON, older],
])('from BSON %s', ([, from, to]) => {
  test('every class is made again at any depth, and the original is left alone', () => {
    const given = nested(from);
    const converted = convertBson(given, to);
    expect(converted).toStrictEqual(nested(to));
    expect(Buffer.from(to.serialize(converted))).toEqual(Buffer.from(from.serialize(given)));
    expect(given).toStrictEqual(nested(from));
    expect(converted.plain).toBe(given.plain);
  });

  test("a DBRef or a Code of the library's own is searched too, and so is an object of another realm", () => {
    const holding = (id) => [new to.DBRef('a', id), new to.DBRef('a', 1, undefined, { id }), new to.Code('f', { id })];
    const [foreign, own] = [from, to].map((bson) => new bson.ObjectId(HEX));
    expect(convertBson(holding(foreign), to)).toStrictEqual(holding(own));
    expect(convertBson(runInNewContext('({ ids: [id] })', { id: foreign }), to).ids[0]).toStrictEqual(own);
  });

  test('a value with nothing to convert is not copied, even if a field is named _bsontype', () => {
    const own = { ...nested(to), stored: { _bsontype: 'ObjectId' } };
    expect(convertBson(own, to)).toBe(own);
  });
});
