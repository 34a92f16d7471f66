import fc from 'fast-check';
import { Binary, BSON, BSONRegExp, BSONSymbol, Code, Decimal128, Double, Long, MaxKey, MinKey } from 'mongodb';
import { ObjectId, Timestamp, UUID } from 'mongodb';
import { expect, test } from 'vitest';
import { decode } from '../src/bson/decode.ts';

const text = fc.oneof(
  fc.string({ maxLength: 30 }),
  fc.string({ unit: 'binary' }),
  fc.constantFrom('\ufffd', '\ufeffa', '????'),
);
// "Aa" and "BB" share a hash, and "é" in UTF-8 is "Ã©" in Latin-1.
const name = fc.oneof(
  fc.constantFrom(
    'a',
    '',
    '0',
    '1',
    'Aa',
    'BB',
    'é',
    'Ã©',
    '$ref',
    '$id',
    '$x',
    '__proto__',
    'toString',
    'n'.repeat(70),
  ),
  text.map((each) => each.replaceAll('\0', '')),
);
const nearLimit = fc.tuple(fc.constantFrom(2n ** 53n, -(2n ** 53n), 0n), fc.bigInt(-2n, 2n)).map(([a, b]) => a + b);
const unsigned = fc.nat({ max: 2 ** 32 - 1 });

const leaf = fc.oneof(
  text,
  fc.integer(),
  fc.double().map((number) => new Double(number)),
  fc.oneof(nearLimit, fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n)).map((integer) => Long.fromBigInt(integer)),
  fc.date({ noInvalidDate: true }),
  fc.uint8Array({ minLength: 12, maxLength: 12 }).map((bytes) => new ObjectId(bytes)),
  fc.record({ t: unsigned, i: unsigned }).map(({ t, i }) => new Timestamp({ t, i })),
  fc.constantFrom(
    true,
    false,
    null,
    new MinKey(),
    new MaxKey(),
    new Binary([1, 2]),
    new UUID(),
    /a/i,
    'x'.repeat(5000),
  ),
  fc.constantFrom(Decimal128.fromString('1.10'), new Code('f', { a: 1 }), new BSONSymbol('s'), new BSONRegExp('a++')),
);

const { document } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 4 }, leaf, leaf, fc.array(tie('value'), { maxLength: 4 }), tie('document')),
  document: fc.array(fc.tuple(name, tie('value')), { maxLength: 5 }).map((fields) => new Map(fields)),
}));

function outcome(read) {
  try {
    const value = read();
    return { value, keys: JSON.stringify(value) };
  } catch (error) {
    return { error: error.message };
  }
}

test("decoding gives the driver's value or the driver's error", () => {
  const kinds = new Set();
  const property = fc.property(document, (fields) => {
    const bytes = Buffer.from(BSON.serialize(fields));
    const invalid = bytes.indexOf('????');
    if (invalid >= 0) bytes.fill(0xff, invalid, invalid + 4);
    const expected = outcome(() => BSON.deserialize(bytes));
    expect(outcome(() => decode(bytes, BSON))).toStrictEqual(expected);
    kinds.add(expected.error?.slice(0, 13));
  });
  fc.assert(property, { seed: 1, numRuns: 5000 });
  expect(kinds).toEqual(new Set([undefined, 'Invalid UTF-8', 'Invalid regul']));
});

test('a reference decodes as the driver has it', () => {
  const bytes = Buffer.from(BSON.serialize({ to: { $ref: 'orders', $id: 1 }, after: 2 }));
  expect(decode(bytes, BSON)).toMatchObject({ to: { _bsontype: 'DBRef', collection: 'orders' }, after: 2 });
});
