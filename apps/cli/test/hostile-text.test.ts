import { expect, test } from 'vitest';
import { parseStart } from '../src/input/start.js';
import { parseWhere } from '../src/input/where/parse-where.js';
import { table } from '../src/output/table.js';
import { shellWord } from '../src/output/format.js';
import { run, shop } from './support/cli.js';
import { service, stored } from './support/service.js';

const BAD = '\u001b[2J\u009b\r\n\u2028\u202e';
/** A pattern that is quadratic takes a minute of CPU for this much, and a linear one milliseconds. */
const LONG = 300_000;
const MOST_CPU_MS = 3000;

function cpuMsOf(work) {
  const before = process.cpuUsage();
  try {
    work();
  } catch (error) {
    if (error.code !== 'INVALID_OPTIONS') throw error;
  }
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

const long = (text) => text.repeat(LONG / text.length);

test.for([
  ['a double', `{"a": {"$numberDouble": "${long('1')}x"}}`],
  ['a long', `{"a": {"$numberLong": "${long('1')}x"}}`],
  ['a number in shell syntax', `{a: ${long('1')} + 1}`],
  ['a fraction', `{"a": 0.1${long('0')}1}`],
  ['a date', `{"a": {"$date": "2025-01-01T00:00:00.${long('0')}x"}}`],
  ['base64', `{"a": {"$binary": {"base64": "${long('AAAA')}!", "subType": "00"}}}`],
  ['escapes and spaces', `{"a": "${long('\\\\')}"${long(' ')}}`],
  ['keys that never end', `{${long(',a.b ')}`],
  ['a dotted key that never ends', `{a${long('.a')}${long(' ')}!`],
])('--where reads %s of 300,000 characters in linear time', ([, text]) => {
  expect(cpuMsOf(() => parseWhere(text))).toBeLessThan(MOST_CPU_MS);
});

test('a start, and an id for a command line, are read in linear time', () => {
  const texts = ['1', ' ', 'a1.', '"', '1 ', ','].flatMap((part) => [
    `x${long(part)}!`,
    `${long(part)}! ago`,
    `{_data: "a"${long(part)}`,
  ]);
  for (const text of texts) {
    expect(cpuMsOf(() => shellWord(text) && parseStart('--from', text))).toBeLessThan(MOST_CPU_MS);
  }
});

test('a large document in a table does not slow the other rows down', () => {
  const rows = [['document', 'x'.repeat(10_000_000)], ...Array.from({ length: 5000 }, () => ['', 'at frame'])];
  expect(cpuMsOf(() => table(rows))).toBeLessThan(MOST_CPU_MS);
});

test('no command prints a control character of an id or of a collection raw', { timeout: 180_000 }, async () => {
  const { url, db } = await shop();
  const [id, collection] = [`id${BAD}`, `orders${BAD}`];
  await db.collection(collection).insertOne({ _id: 1 });
  await stored(await service(url), id, { collection });
  const copy = [collection, '--to', url, '--to-collection', `copy${BAD}`, '--id', `mirror${BAD}`];
  const commands = [
    ['status', id],
    ['status', '--json'],
    ['doctor'],
    ['dead-letters', 'show', id, BAD],
    ['reset', id, '--to', 'snapshot', '--yes'],
    ['mirror', ...copy, '--once'],
    ['forget', id, '--yes'],
  ];
  for (const args of commands) {
    const { stdout, stderr } = await run(args, { MONGODB_URI: url });
    expect(stdout + stderr).toMatch(/^[ -~…\n]+$/);
    expect(stdout + stderr).toContain(String.raw`\u001b[2J\u009b`);
  }
});

test('a line on standard error is cut, however much was typed', async () => {
  const { stderr } = await run(['tail', 'orders', `--${'x'.repeat(100_000)}`]);
  expect(stderr.length).toBeLessThan(10_000);
});
