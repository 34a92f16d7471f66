import { nameOf } from './committed.js';
import type { Entry, Handled, Violation } from './evidence.js';

/**
 * A replay begins at the stored position. So once a run has stored a position past a change that it handled, no later
 * owner may get that change again, unless the store has lost that position.
 */
export function checkReplays(by: string, journal: readonly Entry[]): Violation[] {
  const violations: Violation[] = [];
  /** For each run, what it has handled past its stored position. */
  const unsaved = new Map<string, Handled[]>();
  /** For each write, the fence of the run that has stored a position past it. */
  const saved = new Map<string, number>();
  /** A dead letter lies behind the stored position, and comes again until it is removed. */
  const refused = new Set<string>();
  let isStoreLost = false;
  for (const entry of journal) {
    if (entry.type === 'fault' && entry.kind === 'store-lost') {
      isStoreLost = entry.phase === 'begin';
      unsaved.clear();
      saved.clear();
    } else if (entry.type === 'refused' && by === 'parking') {
      refused.add(entry.key);
    } else if (entry.type === 'saved') {
      const handled = unsaved.get(entry.run) ?? [];
      // Positions of one source sort as text.
      const isPassed = ({ position }: Handled) => position <= entry.position;
      for (const each of handled.filter(isPassed)) saved.set(nameOf(each), each.fence);
      unsaved.set(
        entry.run,
        handled.filter((each) => !isPassed(each)),
      );
    } else if (entry.type === 'handled' && entry.by === by && !isStoreLost && !refused.has(entry.key)) {
      if (entry.fence > (saved.get(nameOf(entry)) ?? Infinity))
        violations.push({
          rule: 'repeated',
          detail: `${by} got ${nameOf(entry)} again, from before its stored position`,
        });
      unsaved.set(entry.run, [...(unsaved.get(entry.run) ?? []), entry]);
    }
  }
  return violations;
}
