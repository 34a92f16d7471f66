import { expect, test } from 'vitest';
import { compare } from '../src/compare.js';

const order = (_id) => ({ _id, customer: 'Ada', status: 'paid' as const, items: [{ cents: 250, quantity: 2 }] });
const summary = (_id, fields = {}) => ({ _id, status: 'paid' as const, totalCents: 500, ...fields });

test('summaries that match, in any order, give no mismatch', () => {
  expect(compare([order(1), order(2)], [summary(2), summary(1)])).toEqual([]);
});

test('a missed insert, update or delete is each reported', () => {
  const summaries = [summary(2, { status: 'placed' }), summary(3, { totalCents: 250 }), summary(4)];
  expect(compare([order(1), order(2), order(3)], summaries)).toEqual([
    { id: 1, problem: 'has no summary' },
    { id: 2, problem: 'has a stale summary' },
    { id: 3, problem: 'has a stale summary' },
    { id: 4, problem: 'is gone, but its summary is not' },
  ]);
});
