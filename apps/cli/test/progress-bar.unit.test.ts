import { expect, test } from 'vitest';
import { progressBar } from '../src/output/progress-bar.js';
import { range } from './support/cli.js';

const UNDER_WAY = { rows: 500_000, total: 2_000_000, rate: 12_345.6 };

test('a bar shows the share, the rows, the rate and the time left', () => {
  expect(progressBar(UNDER_WAY, 100)).toBe(
    `${'█'.repeat(7)}${'░'.repeat(23)}  25%    500,000 of 2,000,000  12,346/s  2m 2s left`,
  );
});

test('an empty collection is complete, and has no rate', () => {
  expect(progressBar({ rows: 0, total: 0, rate: 0 }, 80)).toBe(`${'█'.repeat(30)} 100%  0 of 0`);
});

test('a bar never reaches the edge of the terminal', () => {
  expect(range(1, 120).filter((columns) => progressBar(UNDER_WAY, columns).length >= columns)).toEqual([]);
});
