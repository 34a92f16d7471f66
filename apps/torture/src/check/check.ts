import { checkAcknowledged, committedIn } from './committed.js';
import { checkCopy, checkLiveQueries } from './copies.js';
import { checkCounts, checkDeliveries } from './deliveries.js';
import type { Evidence, Violation } from './evidence.js';

export function check(evidence: Evidence): Violation[] {
  const { journal, counts, leftovers } = evidence;
  const [items, rare] = [committedIn(evidence.items), committedIn(evidence.rare)];
  return [
    ...checkAcknowledged(evidence.items, items),
    ...checkAcknowledged(evidence.rare, rare),
    ...journal.flatMap((entry): Violation[] =>
      entry.type === 'failed' ? [{ rule: 'failed', detail: `${entry.id}: ${entry.message}` }] : [],
    ),
    ...checkDeliveries('log', journal, items),
    ...checkDeliveries('parking', journal, items),
    ...checkDeliveries('quiet', journal, rare),
    ...checkCounts(counts, items),
    ...checkCopy(evidence),
    ...checkLiveQueries(evidence),
    ...(['cursors', 'transactions', 'members', 'processes'] as const).flatMap((kind) =>
      leftovers[kind].map((name): Violation => ({ rule: 'left-open', detail: `${kind}: ${name}` })),
    ),
  ];
}
