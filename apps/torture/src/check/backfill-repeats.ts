// Checks how often a row of a backfill comes, and that a sink can tell a repeat by its event id.

import { nameOfBackfill } from './backfill-outcomes.js';
import { refusedIn } from './backfill-rows.js';
import { PAGE_SIZE, type BackfillRow, type CountedRow, type Entry, type Violation } from './evidence.js';

/** An owner gets no row twice, and at most a page of those that others got, unless the store has lost the progress. */
export function checkRepeatedRows(journal: readonly Entry[]): Violation[] {
  const details = new Map<string, string>();
  /** A parked row lies behind the stored progress, and comes again until its letter is removed. */
  const refused = refusedIn(journal);
  const ofRuns = new Set<string>();
  const sinceLoss = new Set<string>();
  const repeats = new Map<string, number>();
  let isStoreLost = false;
  for (const entry of journal) {
    if (entry.type === 'fault' && entry.kind === 'store-lost') {
      isStoreLost = entry.phase === 'begin';
      sinceLoss.clear();
    }
    if (entry.type !== 'row' || (entry.by === 'parking' && refused.has(entry.key))) continue;
    const { backfill, run, key } = entry;
    const [row, share] = [`${backfill} ${key}`, `${backfill} ${run}`];
    if (ofRuns.has(`${share} ${key}`)) {
      details.set(share, `${nameOfBackfill(entry)} sent ${key} twice within one run`);
    } else if (sinceLoss.has(row)) {
      const count = (repeats.get(share) ?? 0) + 1;
      repeats.set(share, count);
      if (count > PAGE_SIZE) details.set(share, `${nameOfBackfill(entry)} repeated ${count} rows in the run ${run}`);
    }
    ofRuns.add(`${share} ${key}`);
    if (!isStoreLost) sinceLoss.add(row);
  }
  return [...details.values()].map((detail) => ({ rule: 'repeated', detail }));
}

/** A document with a new shard key has a new document key, so its row counts as another one. */
export function checkEventIds(journal: readonly Entry[]): Violation[] {
  const details = new Map<string, string>();
  const idsOfRows = new Map<string, string>();
  const rowsOfIds = new Map<string, BackfillRow>();
  for (const row of journal.filter((entry) => entry.type === 'row')) {
    const { backfill, key, keyFields, zone, eventId } = row;
    const name = `${backfill} ${key} ${keyFields} ${zone}`;
    const other = rowsOfIds.get(eventId) ?? row;
    if ((idsOfRows.get(name) ?? eventId) !== eventId)
      details.set(backfill, `${nameOfBackfill(row)} sent ${key} under two event ids`);
    if (other.backfill !== backfill || other.key !== key)
      details.set(backfill, `${nameOfBackfill(row)} sent ${key} under the event id of another row`);
    idsOfRows.set(name, eventId);
    rowsOfIds.set(eventId, row);
  }
  return [...details.values()].map((detail) => ({ rule: 'misidentified', detail }));
}

export function checkCountedRows(rows: readonly CountedRow[]): Violation[] {
  return rows
    .filter(({ count }) => count !== 1)
    .map(({ backfill, key, count }) => ({
      rule: 'miscounted',
      detail: `${nameOfBackfill({ by: 'counter', backfill })} committed ${key} ${count} times`,
    }));
}
