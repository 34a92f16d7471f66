import { Binary, BSON, BSONRegExp, Code, Decimal128, Double, Long, MaxKey, MinKey, MongoClient } from 'mongodb';
import { ObjectId, Timestamp } from 'mongodb';
import { expect, inject, test } from 'vitest';
import { exactExpression } from '../src/bson/exact-expression.ts';
import { toExtendedJson } from '../src/bson/extended-json.ts';

const FAR = 9_100_000_000_000_001n;

/** Every live BSON type, with what decoding would change: key order, number types and far dates. */
function awkwardDocument() {
  const marker = new Date(0x0102_0304_0506);
  const bytes = Buffer.from(
    BSON.serialize(
      new Map([
        [
          '2',
          [new Double(1), 1, Long.fromNumber(1), Long.MAX_VALUE, new Double(-0), NaN, Decimal128.fromString('1.10')],
        ],
        ['1', { '$a.b': [marker, '$text'], near: new Date(5) }],
        ['rest', [new ObjectId('0'.repeat(24)), new Binary([1], 128), new BSONRegExp('a++', 'x'), new Code('f')]],
        ['more', [new Timestamp({ t: 1, i: 2 }), new MinKey(), new MaxKey(), null, true, {}, []]],
      ]),
    ),
  );
  bytes.writeBigInt64LE(FAR, bytes.indexOf(Buffer.from([6, 5, 4, 3, 2, 1])));
  return bytes;
}

test('the server rebuilds a document from its expression, byte for byte', async () => {
  await using client = new MongoClient(inject('mongoUrl'));
  const bytes = awkwardDocument();
  const rebuilt = await client
    .db('any')
    .aggregate([{ $documents: [exactExpression(bytes, BSON)] }], { raw: true })
    .next();
  expect(Buffer.from(rebuilt)).toEqual(bytes);
});

test('Extended JSON keeps what the driver would round or reorder', () => {
  const text = toExtendedJson(awkwardDocument());
  expect(text).toContain(
    '{"2":[1.0,1,1,{"$numberLong":"9223372036854775807"},-0.0,{"$numberDouble":"NaN"},{"$numberDecimal":"1.10"}],' +
      `"1":{"$a.b":[{"$date":{"$numberLong":"${FAR}"}},"$text"],"near":{"$date":"1970-01-01T00:00:00.005Z"}}`,
  );
  expect(BSON.EJSON.parse(text).rest[2]).toEqual(new BSONRegExp('a++', 'x'));
});
