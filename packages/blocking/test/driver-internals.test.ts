import { describe, expect, test } from 'vitest';
import { shallowCopyOfBsonValue } from '../src/driver-internals/bson-value.ts';

describe.for(['mongodb', 'mongodb-oldest'])('the BSON classes of %s', async (driver) => {
  const { BSON } = await import(driver);

  test.for([
    new BSON.Binary(Buffer.from([1, 2, 3]), 128),
    new BSON.UUID(),
    BSON.Long.fromString('9007199254740993'),
    BSON.Decimal128.fromString('1.10'),
    new BSON.Timestamp({ t: 1, i: 2 }),
    new BSON.Double(1),
    new BSON.Int32(1),
    new BSON.BSONRegExp('a', 'i'),
    new BSON.BSONSymbol('a'),
    new BSON.Code('a', { b: 1 }),
    new BSON.DBRef('orders', 1, 'shop', { note: 'a' }),
    new BSON.MinKey(),
    new BSON.MaxKey(),
  ])('keep all the state of %o in enumerable fields', (value) => {
    const copy = shallowCopyOfBsonValue(value);
    expect(copy).not.toBe(value);
    expect(copy.constructor).toBe(value.constructor);
    expect(copy['_bsontype']).toEqual(expect.any(String));
    expect(BSON.serialize({ value: copy })).toEqual(BSON.serialize({ value }));
  });
});
