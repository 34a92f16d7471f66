import { lastReportsIn, requestsIn } from './backfill-outcomes.js';
import type { Evidence, Violation } from './evidence.js';
import { LEAST_FAULTS } from './sharing.js';

/** How much of backfills a run has tested. A fault is in the middle of one that has rows before and after its beginning. */
export function backfillsIn({ journal, countedRows }: Evidence) {
  const spans = new Map<string, { first: number; last: number }>();
  const faultsAt: number[] = [];
  const rows = new Set<string>();
  let deliveries = 0;
  for (const [at, entry] of journal.entries()) {
    if (entry.type === 'fault' && entry.phase === 'begin') faultsAt.push(at);
    if (entry.type !== 'row') continue;
    spans.set(entry.backfill, { first: spans.get(entry.backfill)?.first ?? at, last: at });
    rows.add(`${entry.backfill} ${entry.key}`);
    deliveries++;
  }
  const reports = [...lastReportsIn(journal).values()];
  const countOf = (wanted: string) => reports.filter(({ state }) => state === wanted).length;
  return {
    requested: requestsIn(journal).size,
    ended: { done: countOf('done'), cancelled: countOf('cancelled'), missing: countOf('missing') },
    rows: rows.size + countedRows.length,
    repeats: deliveries - rows.size,
    faults: faultsAt.length,
    faultsDuring: faultsAt.filter((at) => [...spans.values()].some(({ first, last }) => first < at && at < last))
      .length,
  };
}

export function checkBackfillCoverage(evidence: Evidence): Violation[] {
  const { ended, faults, faultsDuring } = backfillsIn(evidence);
  if (faults < LEAST_FAULTS) return [];
  const details: string[] = [];
  if (3 * faultsDuring < faults)
    details.push(`only ${faultsDuring} of ${faults} faults hit in the middle of a backfill`);
  if (ended.done === 0) details.push('no backfill was done');
  return details.map((detail) => ({ rule: 'untested', detail }));
}
