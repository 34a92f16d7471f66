import { BSON } from 'mongodb';
import { expect, test } from 'vitest';
import { parseWhere } from '../src/input/where.js';

test.each([
  '{"$oid":"65f1c0ffee0ddba11ad0beef"}',
  '{"$numberInt":"-42"}',
  '{"$numberLong":"-9223372036854775808"}',
  '{"$numberDouble":"-Infinity"}',
  '{"$numberDecimal":"0.1000000000000000000000001"}',
  '{"$date":{"$numberLong":"-1"}}',
  '{"$binary":{"base64":"AQI=","subType":"80"}}',
  '{"$timestamp":{"t":4294967295,"i":1}}',
  '{"$regularExpression":{"pattern":"^a","options":"ix"}}',
  '{"$minKey":1}',
  '{"$maxKey":1}',
])('%s is read as that BSON value', (text) => {
  const [value] = parseWhere(`{"a": {"$in": [${text}]}}`).a.$in;
  expect(Object.getPrototypeOf(value)).not.toBe(Object.prototype);
  expect(BSON.EJSON.stringify(value, { relaxed: false })).toBe(text);
});

test('a bare integer past 2^53 becomes a long, and digits in text stay text', () => {
  expect(parseWhere('{"a": [-9007199254740993, 5, 1.5e3], "b\\"": "9007199254740993"}')).toEqual({
    a: [BSON.Long.fromString('-9007199254740993'), 5, 1500],
    'b"': '9007199254740993',
  });
});

test('a date keeps its offset, and a UUID is binary', () => {
  const uuid = '3b241101-e2bb-4255-8caf-4136c566a962';
  expect(parseWhere(`{"a": {"$date": "2025-03-01T11:00:00.5+01:00"}, "b": {"$uuid": "${uuid}"}}`)).toEqual({
    a: new Date('2025-03-01T10:00:00.500Z'),
    b: new BSON.UUID(uuid),
  });
});

test('operators stay operators, also after a byte order mark and before a line end', () => {
  const where = { a: { $regex: '^a', $options: 'i', $ne: 'ab' }, b: { $type: 2 }, $or: [{ a: 1 }, { a: 2 }] };
  expect(parseWhere(`\ufeff${JSON.stringify(where)}\r\n`)).toEqual(where);
});

test.each([
  ['', 'it is empty'],
  ['{status: "open"}', 'keys need double quotes'],
  ["{'status': 'open'}", 'strings need double quotes'],
  [`'{"a": 1}'`, 'cmd.exe'],
  ['{“a”: 1}', 'curly quotes'],
  ['{"a": 1,}', 'Remove the comma'],
  ['{_id: ObjectId("65f1c0ffee0ddba11ad0beef")}', '{"$oid"'],
  ['{"at": new Date("2025-03-01")}', '{"$date"'],
  ['{"name": /^a/i}', '{"$regex"'],
  ['{"a": "ObjectId(1)"', 'Write it like'],
  ['[1]', 'must be an object'],
  ['9007199254740993', 'must be an object'],
  ['{"a": {"$gt": 1}, "a": {"$lt": 5}}', '"a" twice'],
  ['{"a": 9223372036854775808}', 'does not fit 64 bits'],
  ['{"a": 1e400}', 'does not fit a double'],
  ['{"a": 1e-400}', 'does not fit a double'],
  ['{"a": {"$numberLong": "9223372036854775808"}}', 'out of range'],
  ['{"a": {"$numberInt": "1.5"}}', 'malformed'],
  ['{"a": {"$numberDouble": "1,5"}}', 'malformed'],
  ['{"a": {"$numberDecimal": "1.00000000000000000000000000000000001"}}', 'out of range'],
  ['{"a": {"$oid": "65f1"}}', '$oid that is malformed'],
  ['{"a": {"$binary": {"base64": "!", "subType": "00"}}}', 'malformed'],
  ['{"a": {"$numberInt": "1", "$gt": 0}}', 'stands alone'],
  ['{"a": {"$date": "2024-02-30T00:00:00Z"}}', 'not a time that exists'],
  ['{"a": {"$date": "2024-02-01"}}', 'no time zone'],
  ['{"a": {"$date": "2024-02-01T00:00:00.0001Z"}}', 'whole milliseconds'],
  ['{"a": {"$date": {"$numberLong": "9000000000000000001"}}}', '$toDate'],
])('%s is refused with its cause', (text, cause) => {
  expect(() => parseWhere(text)).toThrow(cause);
  expect(() => parseWhere(text)).toThrow(/^INVALID_OPTIONS: --where/);
});
