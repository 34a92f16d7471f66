// Pins what src/driver-internals relies on and the driver does not document: which values it decodes with a loss.

import { valueKey } from '@tailrace/core/internal';
import * as newest from 'mongodb';
import * as oldest from 'mongodb-oldest';
import { describe, expect, test } from 'vitest';
import { rowKey } from '../src/result/row.ts';

/** A BSON document of `[type, name, bytes of the value]` fields. */
function bson(...fields) {
  const parts = fields.map(([type, name, value]) => Buffer.concat([Buffer.of(type), Buffer.from(`${name}\0`), value]));
  const bytes = Buffer.concat([Buffer.alloc(4), ...parts, Buffer.of(0)]);
  bytes.writeInt32LE(bytes.length);
  return bytes;
}

const int = (name, number) => [0x10, name, Buffer.of(number, 0, 0, 0)];
const text = (name, value) => [
  0x02,
  name,
  Buffer.concat([Buffer.of(value.length + 1, 0, 0, 0), Buffer.from(`${value}\0`)]),
];
const date = (name, ms) => [0x09, name, Buffer.from(BigInt64Array.of(ms).buffer)];
const regex = (name, flags) => [0x0b, name, Buffer.from(`a\0${flags}\0`)];

describe.for([
  ['the newest driver', newest],
  ['the oldest driver', oldest],
])('%s', ([, { BSON }]) => {
  /** The keys of the id with these fields: from its decoded value alone, and with the help of its bytes. */
  function keysOf(fields) {
    const bytes = bson([0x03, '_id', bson(...fields)]);
    const { _id } = BSON.deserialize(bytes);
    return { decoded: valueKey(_id), exact: rowKey('orders', _id, () => bytes) };
  }

  test.for([
    ['dates outside the range of JavaScript', [date('a', 2n ** 60n)], [date('a', 2n ** 61n)]],
    ['the order of names that are integers', [int('b', 1), int('1', 1)], [int('1', 1), int('b', 1)]],
    ['a repeated name', [int('a', 1), int('a', 3)], [int('a', 2), int('a', 3)]],
    ['the order of the fields of a DBRef', [text('$ref', 'c'), int('$id', 1)], [int('$id', 1), text('$ref', 'c')]],
    ['a flag that JavaScript lacks', [regex('a', 'x')], [regex('a', '')]],
  ])('loses %s, which the row key makes up for', ([, first, second]) => {
    const [a, b] = [keysOf(first), keysOf(second)];
    expect(a.decoded).toBe(b.decoded);
    expect(a.exact).not.toBe(b.exact);
  });

  test('keeps apart the values that the row key takes from the decoded id alone', () => {
    const { Binary, Code, Decimal128, Long, MaxKey, MinKey, ObjectId, Timestamp } = BSON;
    const values = [
      [null, true, false, 'a', 'b', 1, 0.5, new Date(1), new Date(2), new MinKey(), new MaxKey(), [1, 2], [2, 1]],
      [Long.fromString('9007199254740993'), Long.fromString('9007199254740995')],
      [new Decimal128('0.1'), new Decimal128('0.10000000000000000001')],
      [new Binary(Buffer.of(1), 0), new Binary(Buffer.of(1), 128), new Binary(Buffer.of(2), 0)],
      [new Timestamp({ t: 1, i: 2 }), new Timestamp({ t: 2, i: 1 }), new ObjectId(), new ObjectId()],
      [new Code('a'), new Code('b'), { a: 1, b: 1 }, { b: 1, a: 1 }],
    ].flat();
    const keys = values.map((a) => rowKey('orders', BSON.deserialize(BSON.serialize({ a }))));
    expect(new Set(keys).size).toBe(values.length);
  });
});
