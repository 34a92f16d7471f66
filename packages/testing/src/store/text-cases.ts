import type { Cases, Trial } from './trial.js';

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
  'keys that differ only in case are different keys': (trial) => expectApart(trial, ['orders', 'Orders', 'ORDERS']),

  'a key may hold every printable ASCII character': (trial) =>
    expectApart(trial, [...PRINTABLE.map((character) => `a${character}z`), PRINTABLE.join('')]),

  'keys are not trimmed, unescaped or read as paths': (trial) =>
    expectApart(trial, ['a', 'a ', ' a', 'a/', 'a/b', 'a//b', 'a/./b', 'b/../a', 'a%2fb', 'a%002fb', '1', '01']),

  'keys of 512 characters differ by their last': (trial) =>
    expectApart(
      trial,
      ['a', 'b'].map((last) => noise(LONGEST_KEY - trial.root.length - 1) + last),
    ),

  'a value comes back as the very text that was put': (trial) => expectKept(trial, AWKWARD_VALUES),

  'a value of 256 KiB comes back whole': (trial) =>
    expectKept(trial, [noise(LARGEST_VALUE), '"\\'.repeat(LARGEST_VALUE / 2), '\u{1f30a}'.repeat(LARGEST_VALUE / 4)]),
};

/** Takes each key through every method, since each may spell it in its own way. */
async function expectApart(trial: Trial, names: readonly string[]): Promise<void> {
  const created = await trial.createAll(names);
  await trial.expectStored(...created);
  const replaced = [];
  for (const record of created) replaced.push(await trial.replace(record, `${record.value}, again`));
  await trial.expectListed(trial.root, replaced);
  for (const record of replaced) await trial.remove(record);
}

async function expectKept(trial: Trial, values: readonly string[]): Promise<void> {
  const records = [];
  for (const [at, value] of values.entries()) {
    records.push(await trial.create(`created${at}`, value));
    records.push(await trial.replace(await trial.create(`replaced${at}`), value));
  }
  await trial.expectStored(...records);
  await trial.expectListed(trial.root, records);
}

/** The same on every run, and with no short period, so that compression cannot bring it under a limit. */
function noise(length: number): string {
  let state = 1;
  return Array.from({ length }, () => ((state = (state * 48271) % 2147483647) % 36).toString(36)).join('');
}
