import { readFileSync } from 'node:fs';
import { ERROR_CODES, isTailraceError, quote, TailraceError } from '@tailrace/core';
import { expect, test } from 'vitest';

test("another copy's error is known by its mark", () => {
  const foreign = Object.assign(new Error(), { code: 'FORGOTTEN', [Symbol.for('tailrace.error')]: true });
  expect([isTailraceError(foreign, 'FORGOTTEN'), foreign instanceof TailraceError]).toEqual([true, true]);
  expect([isTailraceError(foreign, 'HISTORY_LOST'), new Error() instanceof TailraceError]).toEqual([false, false]);
});

test.for([
  'mongodb://app:hunter2@db/shop',
  'mongodb+srv://app:hun@ter2/x@db/shop',
  'mongodb://db/shop?tlsCertificateKeyFilePassword=hunter2&w=1',
])('a message holds no password from %s', (url) => {
  const { message } = new TailraceError('UNREACHABLE', `Cannot reach ${url}`);
  expect(message).toMatch(/^UNREACHABLE: .*\*\*\*/);
  expect(message).not.toMatch(/hun|ter2/);
});

test("a user's text stays one short, harmless line", () => {
  expect(quote('a\n\u001b[2J\u009b\u202e')).toBe('"a\\n\\u001b[2J\\u009b\\u202e"');
  expect(quote({ key: 'x'.repeat(10_000) }).length).toBeLessThan(210);
});

test('every code is in the docs', () => {
  const docs = readFileSync(new URL('../../../docs/errors.md', import.meta.url), 'utf8');
  expect(ERROR_CODES.filter((code) => !docs.includes(`| \`${code}\``))).toEqual([]);
});
