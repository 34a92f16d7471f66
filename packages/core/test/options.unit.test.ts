import { nearNames, parseDuration } from '@tailrace/core/internal';
import { expect, test } from 'vitest';

test.for([
  ['30 s', 30_000],
  ['1.5m', 90_000],
  ['30S', 30_000],
  [' 250ms\r\n', 250],
  ['2 minutes', 120_000],
  ['1h 30m', 5_400_000],
  ['.5\u00a0sec', 500],
  [0, 0],
])('the duration %j is read as meant', ([text, ms]) => {
  expect(parseDuration('wait', text)).toBe(ms);
});

test.for([
  ['30', /wait must be given a unit, as in "30s"/],
  ['1,5s', /text such as/],
  ['-1s', /text such as/],
  ['5 months', /text such as/],
  ['1s later', /text such as/],
  ['', /text such as/],
  [NaN, /text such as/],
  [null, /text such as/],
  ['30d', /at most 24 days/],
  [Infinity, /at most 24 days/],
])('the duration %j is refused', ([text, message]) => {
  expect(() => parseDuration('wait', text)).toThrow(message);
});

test('near names are slips of case, order and single letters, nearest first', () => {
  expect(nearNames('ordres', ['users', 'order', 'orders', 'Ordres'])).toEqual(['Ordres', 'orders', 'order']);
  expect(nearNames('orders', ['carts'])).toEqual([]);
});
