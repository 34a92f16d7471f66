// Pins what src/driver-internals relies on and BSON does not document.

import * as newest from 'mongodb';
import * as oldest from 'mongodb-oldest';
import { describe, expect, test } from 'vitest';
import { copyInstance } from '../src/driver-internals/copy-instance.js';

describe.for([
  ['the newest driver', newest],
  ['the oldest driver', oldest],
])('%s', ([, { BSON }]) => {
  const bytesOf = (value) => Buffer.from(BSON.serialize({ value })).toString('hex');

  test.for([
    ['Binary', new BSON.Binary(Buffer.of(1, 2), 128)],
    ['UUID', new BSON.UUID()],
    ['DBRef', new BSON.DBRef('orders', new BSON.ObjectId(), 'shop', { n: 1 })],
    ['Code', new BSON.Code('n', { n: 1 })],
  ])('serializes a copy of a %s as it does the original', ([, value]) => {
    const copy = copyInstance(value, {});
    expect(copy).toBeInstanceOf(value.constructor);
    expect(bytesOf(copy)).toBe(bytesOf(value));
  });

  test('takes the state of a copy from its properties', () => {
    const binary = copyInstance(new BSON.Binary(Buffer.of(1)), { buffer: Buffer.of(2) });
    expect(bytesOf(binary)).toBe(bytesOf(new BSON.Binary(Buffer.of(2))));
    const reference = copyInstance(new BSON.DBRef('a', 1, 'b', { n: 1 }), {
      collection: 'c',
      oid: 2,
      db: undefined,
      fields: {},
    });
    expect(bytesOf(reference)).toBe(bytesOf({ $ref: 'c', $id: 2 }));
  });
});
