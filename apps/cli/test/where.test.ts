import { writeFile } from 'node:fs/promises';
import { BSON } from 'mongodb';
import { expect, test } from 'vitest';
import { parseWhere } from '../src/input/where/parse-where.js';
import { scratchFile } from './support/cli.js';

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
  [`'{"a": 1}'`, 'cmd.exe'],
  ['{“a”: 1}', 'curly quotes'],
  ['{"a": "ObjectId(1)"', 'Write it like'],
  ['```json\n{}\n```', 'Markdown fence'],
  ['{a: open}', 'Text needs quotes'],
  ['{a.b: 1}', 'a key with a dot'],
  ['{a: 1,\n b: }', 'line 2, column 5'],
  ['{a: 1, "a": 2}', '"a" twice'],
  ['{a: 010}', 'Invalid number'],
  ['{a: 9223372036854775808}', 'does not fit 64 bits'],
  ['{a: 9007199254740991 + 2}', 'arithmetic is exact only'],
  ['{a: 19.99 * 100}', 'arithmetic is exact only'],
  ['{a: 2025-12-25}', 'would be arithmetic'],
  ['{a: NumberInt(2147483648)}', 'out of range'],
  ['{a: NumberLong(1.5)}', 'malformed'],
  ['{a: ObjectId()}', "Write it like ObjectId('"],
  ['{a: /a/g}', 'malformed'],
  ["{a: ISODate('2024-02-30')}", 'not a time that exists'],
  ["{a: new Date('2024-02-01T10:00')}", 'no time zone'],
  ["{a: new Date('01/02/2024')}", 'malformed'],
  ['{a: new Date(2024, 1, 2)}', 'ambiguous'],
  ["{a: Date('2024-02-01')}", 'new Date('],
  ['{a: undefined}', 'not a value'],
  ['{a: process.exit(7)}', 'Code is never run'],
  ['{$where: () => true}', 'Code is never run'],
  ['{"a": 9007199254740993.0}', 'does not fit a double'],
  ['{"a": 0.1000000000000000000001}', 'does not fit a double'],
  ['@/no/such/file', 'cannot be read'],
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

test.each([
  ["ObjectId('65f1c0ffee0ddba11ad0beef')", '{"$oid": "65f1c0ffee0ddba11ad0beef"}'],
  ['[-9007199254740993, 0x20000000000001, 5n]', '[-9007199254740993, 9007199254740993, {"$numberLong": "5"}]'],
  ["[NumberLong(9007199254740993), Long('-1')]", '[9007199254740993, {"$numberLong": "-1"}]'],
  ['NumberDecimal(0.10000000000000000001)', '{"$numberDecimal": "0.10000000000000000001"}'],
  ['[.5, 0.10000000000000001, -0.0, 5 * 1024, null, true,]', '[0.5, 0.1, -0.0, 5120, null, true]'],
  ["ISODate('2025-03-01T10:00')", '{"$date": "2025-03-01T10:00:00Z"}'],
  ["new Date('2025-03-01')", '{"$date": "2025-03-01T00:00:00Z"}'],
  [String.raw`/^a\.b/si`, String.raw`{"$regularExpression": {"pattern": "^a\\.b", "options": "is"}}`],
  ["BinData(128, 'AQI=')", '{"$binary": {"base64": "AQI=", "subType": "80"}}'],
  ['Timestamp({ t: 1, i: 2 })', '{"$timestamp": {"t": 1, "i": 2}}'],
  ['MinKey() /* the least */', '{"$minKey": 1}'],
  ["{ $numberInt: '7' }", '{"$numberInt": "7"}'],
])('the shell syntax %s is %s', (shell, json) => {
  const bytes = (text) => BSON.serialize(parseWhere(text));
  expect(bytes(`{ a: ${shell} }`)).toEqual(bytes(`{"a": ${json}}`));
});

test('a date can be computed from the present', () => {
  const hourAgo = Date.now() - 3_600_000;
  const { at } = parseWhere('{ at: new Date(Date.now() - 3600 * 1000) }');
  expect(at.getTime()).toBeGreaterThanOrEqual(hourAgo);
  expect(at.getTime()).toBeLessThanOrEqual(Date.now() - 3_600_000);
});

async function saved(bytes) {
  const file = await scratchFile();
  await writeFile(file, bytes);
  return `@${file}`;
}

const QUERY = "// Open ones\r\n{\r\n  city: 'Tromsø 🌊',\r\n}\r\n";

test.each([
  ['UTF-8 with a mark', Buffer.from(`\ufeff${QUERY}`)],
  ['UTF-16 LE', Buffer.from(`\ufeff${QUERY}`, 'utf16le')],
  ['UTF-16 BE', Buffer.from(`\ufeff${QUERY}`, 'utf16le').swap16()],
  ['UTF-16 LE with no mark', Buffer.from(QUERY, 'utf16le')],
  ['UTF-16 BE with no mark', Buffer.from(QUERY, 'utf16le').swap16()],
])('a file in %s is read', async (_, bytes) => {
  expect(parseWhere(await saved(bytes))).toEqual({ city: 'Tromsø 🌊' });
});

test.each([
  ['Save it as UTF-8', Buffer.from(QUERY, 'latin1')],
  ['larger than 1 MiB', `{"a": "${'x'.repeat(2 ** 20)}"}`],
  ['100 levels deep', `{"a": ${'['.repeat(100_000)}${']'.repeat(100_000)}}`],
  ['100 levels deep', '{a: '.repeat(100_000)],
  ['100 levels deep', `{a: 1${'+1'.repeat(500)}}`],
])('a file is refused with %j', async (cause, bytes) => {
  const where = await saved(bytes);
  expect(() => parseWhere(where)).toThrow(cause);
});
