import type { Cases, StoreTester } from './store-tester.js';

const LONGEST_KEY = 512;
const LARGEST_VALUE = 256 * 1024;

export const PRINTABLE = Array.from({ length: 95 }, (_, at) => String.fromCharCode(32 + at));

const AWKWARD_VALUES = [
  '',
  ' padded\t ',
  'lines\r\nand\nmore\n',
  '{ "b": 1.0,  "a": 12345678901234567890, "a": "\\u00e9\\u0000\\/" }',
  'null',
  '007',
  '2026-03-01T10:00:00Z',
  '$value',
  PRINTABLE.join(''),
  'caf\u00e9 cafe\u0301 \u65e5\u672c\u8a9e \u{1f30a}',
];

export const TEXT_CASES: Cases = {
  'keys that differ only in case are different keys': (tester) => expectApart(tester, ['orders', 'Orders', 'ORDERS']),

  'a key may hold every printable ASCII character': (tester) =>
    expectApart(tester, [...PRINTABLE.map((character) => `a${character}z`), PRINTABLE.join('')]),

  'keys are not trimmed, unescaped or read as paths': (tester) =>
    expectApart(tester, ['a', 'a ', ' a', 'a/', 'a/b', 'a//b', 'a/./b', 'b/../a', 'a%2fb', 'a%002fb', '1', '01']),

  'keys of 512 characters differ by their last': (tester) =>
    expectApart(
      tester,
      ['a', 'b'].map((last) => noise(LONGEST_KEY - tester.root.length - 1) + last),
    ),

  'a value comes back as the very text that was put': (tester) => expectKept(tester, AWKWARD_VALUES),

  'a value of 256 KiB comes back whole': (tester) =>
    expectKept(tester, [noise(LARGEST_VALUE), '"\\'.repeat(LARGEST_VALUE / 2), '\u{1f30a}'.repeat(LARGEST_VALUE / 4)]),
};

/** Passes each key to every method, since a store may escape keys differently in each. */
async function expectApart(tester: StoreTester, names: readonly string[]): Promise<void> {
  const created = await tester.createAll(names);
  await tester.expectStored(...created);
  const replaced = [];
  for (const record of created) replaced.push(await tester.replace(record, `${record.value}, again`));
  await tester.expectListed(tester.root, replaced);
  for (const record of replaced) await tester.remove(record);
}

async function expectKept(tester: StoreTester, values: readonly string[]): Promise<void> {
  const records = [];
  for (const [at, value] of values.entries()) {
    records.push(await tester.create(`created${at}`, value));
    records.push(await tester.replace(await tester.create(`replaced${at}`), value));
  }
  await tester.expectStored(...records);
  await tester.expectListed(tester.root, records);
}

/**
 * Pseudo-random text. It is the same on every run, and has no short period, so compression cannot bring it under a
 * limit.
 */
function noise(length: number): string {
  let state = 1;
  return Array.from({ length }, () => ((state = (state * 48271) % 2147483647) % 36).toString(36)).join('');
}
