import { isDeepStrictEqual } from 'node:util';
import { summarize, type Order, type Summary } from './order.js';

export interface Mismatch {
  id: number;
  problem: 'has no summary' | 'has a stale summary' | 'is gone, but its summary is not';
}

export function compare(orders: Order[], summaries: Summary[]): Mismatch[] {
  const unmatched = new Map(summaries.map((summary) => [summary._id, summary]));
  const mismatches: Mismatch[] = [];
  for (const order of orders) {
    const id = order._id;
    const summary = unmatched.get(id);
    unmatched.delete(id);
    if (!summary) mismatches.push({ id, problem: 'has no summary' });
    else if (!isDeepStrictEqual(summary, summarize(order))) mismatches.push({ id, problem: 'has a stale summary' });
  }
  for (const id of unmatched.keys()) mismatches.push({ id, problem: 'is gone, but its summary is not' });
  return mismatches;
}
