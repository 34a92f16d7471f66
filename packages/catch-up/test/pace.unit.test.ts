import { expect, test } from 'vitest';
import { firstPace, paceAfterPage, paceAfterTimeout } from '../src/pace.ts';

function rowsAfterPages(msPerRow, pageSize = 2000) {
  let pace = firstPace(pageSize);
  for (let page = 0; page < 10; page++)
    pace = paceAfterPage(pace, pageSize, { size: pace.rows, readMs: 2, handleMs: pace.rows * msPerRow });
  return pace.rows;
}

test('pages settle at a tenth of a second of the handler, within one row and half of pageSize', () => {
  expect([0.01, 1, 20, 5000].map((ms) => rowsAfterPages(ms))).toEqual([1000, 100, 5, 1]);
  expect(rowsAfterPages(0, 1)).toBe(1);
});

test('pages in which little matches do not grow, since the next may be full', () => {
  expect(paceAfterPage(firstPace(2000), 2000, { size: 1, readMs: 5, handleMs: 0 }).rows).toBe(10);
});

test('a read that was given up gets more time and fewer rows, up to a limit', () => {
  const paces = [firstPace(2000)];
  while (paces.length < 7) paces.push(paceAfterTimeout(paces.at(-1)));
  expect(paces.map(({ holdMs, rows }) => [holdMs / 1000, rows])).toEqual([
    [1, 10],
    [2, 5],
    [4, 3],
    [8, 2],
    [16, 1],
    [16, 1],
    [16, 1],
  ]);
});
