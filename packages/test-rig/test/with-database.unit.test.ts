import { withDatabase } from '@tailrace/test-rig';
import { expect, test } from 'vitest';

test.each([
  ['mongodb://a', 'mongodb://a/new'],
  ['mongodb://a:1,b:2/old?replicaSet=rs0', 'mongodb://a:1,b:2/new?replicaSet=rs0'],
  ['mongodb://a?tls=true', 'mongodb://a/new?tls=true'],
  ['mongodb://u:p%40@a/old', 'mongodb://u:p%40@a/new?authSource=old'],
  ['mongodb://u:p@a/?w=1', 'mongodb://u:p@a/new?w=1&authSource=admin'],
  ['mongodb://u:p@a/old?authsource=users', 'mongodb://u:p@a/new?authsource=users'],
])('%s becomes %s', (url, expected) => {
  expect(withDatabase(url, 'new')).toBe(expected);
});

test('a given authSource replaces the implied one', () => {
  expect(withDatabase('mongodb+srv://u:p@a/old', 'new', 'admin')).toBe('mongodb+srv://u:p@a/new?authSource=admin');
});

test('another kind of URL is refused without being repeated', () => {
  expect(() => withDatabase('postgres://u:secret@a/old', 'new')).toThrow(/^Expected a URL(?!.*secret)/);
});
