import { until } from '@tailrace/test-rig';
import { BSON, ObjectId } from 'mongodb';
import { expect, test } from 'vitest';
import { jsonLine } from '../src/output/json-line.js';
import { terminalLine, wantsColour } from '../src/output/terminal-line.js';
import { shell, shop } from './support/cli.js';

const TIME = '2025-03-01T10:00:00.000Z';

function parts(type, documents) {
  const entries = Object.entries<object>({ documentKey: { _id: 7 }, ...documents });
  const change = { type, removed: false, collection: 'orders', time: new Date(TIME), position: 'p', version: 'v' };
  return [
    change,
    Object.fromEntries(entries.map(([name, document]) => [name, BSON.serialize(document)])),
  ] as Parameters<typeof jsonLine>;
}
const plain = (type, documents = {}) => terminalLine(...parts(type, documents), false);

test('an insert shows its id once, and then its other fields', () => {
  const _id = new ObjectId('65f1c0ffee0ddba11ad0beef');
  expect(plain('insert', { documentKey: { _id }, document: { _id, n: 2n ** 53n + 1n, s: 'a",}\\' } })).toBe(
    `${TIME}  insert   65f1c0ffee0ddba11ad0beef  {"n": {"$numberLong":"9007199254740993"}, "s": "a\\",}\\\\"}`,
  );
});

test('an update shows what changed', () => {
  const truncatedArrays = [{ field: 'tags', newSize: 2 }];
  const update = { updatedFields: { 'a.b': [1, 2] }, removedFields: ['note'], truncatedArrays };
  expect(plain('update', { update, document: { _id: 7 } })).toBe(
    `${TIME}  update   7  a.b = [1,2], note unset, tags cut to 2`,
  );
});

test('a delete shows the document that was there, where that is known', () => {
  expect(plain('delete')).toBe(`${TIME}  delete   7`);
  expect(plain('delete', { before: { _id: 7, n: 1 } })).toBe(`${TIME}  delete   7  was {"n": 1}`);
});

test('a long document is cut, with a note of how much is left out', () => {
  expect(plain('insert', { document: { s: 'x'.repeat(5000) } })).toMatch(/ "x{993}… \(4009 more characters\)$/);
});

test('the id is found in a document key that begins with a shard key', () => {
  const change = parts('delete', { documentKey: { region: { _id: 'eu' }, _id: { a: [1] } } });
  expect(terminalLine(...change, false)).toBe(`${TIME}  delete   {"a":[1]}`);
  expect(JSON.parse(jsonLine(...change)).id).toEqual({ a: [1] });
});

test('control characters in ids, names and values are escaped', () => {
  const bad = '\u001b[2J\u009b\r\n\u007f\u202e';
  const documentKey = { _id: bad };
  const update = { updatedFields: { [bad]: bad }, removedFields: [bad], truncatedArrays: [{ field: bad, newSize: 0 }] };
  expect(plain('insert', { documentKey, document: { [bad]: bad } })).toMatch(/^[ -~]+$/);
  expect(plain('update', { documentKey, update })).toMatch(/^[ -~]+$/);
});

test('colour is on unless NO_COLOR has a value or the terminal is dumb', () => {
  expect([{}, { NO_COLOR: '' }, { NO_COLOR: '1' }, { TERM: 'dumb' }].map(wantsColour)).toEqual([
    true,
    true,
    false,
    false,
  ]);
});

const SCRIPT =
  process.platform === 'darwin'
    ? 'cat | script -q /dev/null "$NODE" "$BIN" tail orders'
    : `exec script -qec 'exec "$NODE" "$BIN" tail orders' /dev/null`;

test.each([
  ['in colour', undefined, '\u001b[32minsert \u001b[0m  \u001b[1m7\u001b[0m  '],
  ['without colour under NO_COLOR', '1', 'Z  insert   7  '],
])('a real terminal gets readable lines %s, and its Ctrl-C ends them', async (_, NO_COLOR, start) => {
  const { url, orders } = await shop();
  const { child, exited } = shell(SCRIPT, { MONGODB_URI: url, NO_COLOR, TERM: 'xterm', SHELL: '/bin/sh' });
  let screen = '';
  child.stdout.setEncoding('utf8').on('data', (text) => (screen += text));
  await until(() => screen.includes('listening'), { message: () => screen });
  await orders.insertOne({ _id: 7, note: '\u001b[2J' });
  await until(() => screen.includes('}\r\n'), { message: () => screen });
  child.stdin.end('\u0003');

  expect(await exited).toEqual({ code: 0, signal: null });
  expect(screen).toContain(start + String.raw`{"note": "\u001b[2J"}`);
});
