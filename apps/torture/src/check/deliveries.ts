import { isIn, nameOf, type Committed } from './committed.js';
import type { Entry, Evidence, Handled, Violation } from './evidence.js';

/** Repeats are allowed. Without them, each key's deliveries must be exactly its committed writes. */
export function checkDeliveries(by: Handled['by'], journal: readonly Entry[], committed: Committed): Violation[] {
  const violations: Violation[] = [];
  const firstSeen = new Map<string, Set<number>>();
  for (const entry of journal) {
    if (entry.type !== 'handled' || entry.by !== by) continue;
    if (isIn(committed, entry))
      firstSeen.set(entry.key, (firstSeen.get(entry.key) ?? new Set<number>()).add(entry.step));
    else violations.push({ rule: 'uncommitted', detail: `${by} handled ${nameOf(entry)}` });
  }
  for (const [key, steps] of committed) {
    const seen = firstSeen.get(key) ?? new Set();
    for (const step of steps)
      if (!seen.has(step)) violations.push({ rule: 'lost', detail: `${by} never handled ${nameOf({ key, step })}` });
    const [actual, expected] = [[...seen].join(), steps.filter((step) => seen.has(step)).join()];
    if (actual !== expected)
      violations.push({ rule: 'reordered', detail: `${by} first saw ${key} as ${actual}, and not ${expected}` });
  }
  return violations;
}

export function checkCounts(counts: Evidence['counts'], committed: Committed): Violation[] {
  const counted = new Map(counts.map(({ _id, count }) => [_id, count]));
  return [...new Set([...committed.keys(), ...counted.keys()])].flatMap((key): Violation[] => {
    const [actual, expected] = [counted.get(key) ?? 0, committed.get(key)?.length ?? 0];
    return actual === expected ? [] : [{ rule: 'miscounted', detail: `${key} counts ${actual}, and not ${expected}` }];
  });
}
