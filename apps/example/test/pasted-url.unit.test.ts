import { expect, test } from 'vitest';
import { pastedUrl } from '../src/scratch-database.js';

test.each(['mongodb://a/b', '"mongodb://a/b"', "'mongodb://a/b'\n", ' mongodb://a/b\r\n', '"mongodb://a/b\n"'])(
  '%j is read as the URL inside it',
  (value) => expect(pastedUrl(value)).toBe('mongodb://a/b'),
);

test.each([undefined, '', '\n', '""'])('%j counts as unset', (value) => expect(pastedUrl(value)).toBeUndefined());
