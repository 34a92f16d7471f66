// Checks which documents each backfill has sent: all that it had to, and none that it was not asked for.

import { nameOfBackfill, requestsIn } from './backfill-outcomes.js';
import { committedIn, isIn, nameOf, type Committed } from './committed.js';
import { isOfTenant, REMOVAL, tenantOf } from './evidence.js';
import type { BackfillRequest, Entry, Evidence, Item, Selection, Violation, Write } from './evidence.js';

/** What one subscription watches. */
interface Watched {
  readonly committed: Committed;
  readonly writes: readonly Write[];
  /** Set for a copy, whose filter a document can leave. It has the last step of each document that ends in the filter. */
  readonly openAt: ReadonlyMap<string, number> | undefined;
  readonly untouched: readonly Item[];
}

export function checkRows(evidence: Evidence): Violation[] {
  const requests = requestsIn(evidence.journal);
  const ids = ['counter', ...evidence.copies, ...evidence.recorded.map(({ id }) => id)];
  return ids.flatMap((id) => checkRowsOf(id, requests, evidence));
}

function checkRowsOf(by: string, requests: ReadonlyMap<string, BackfillRequest>, evidence: Evidence): Violation[] {
  const { journal, countedRows } = evidence;
  const watched = watchedBy(by, evidence);
  const violations: Violation[] = [];
  /** By backfill and key, where in the journal the first such row is. Those of `counter` are not in the journal. */
  const firstAt = new Map(by === 'counter' ? countedRows.map(({ backfill, key }) => [`${backfill} ${key}`, 0]) : []);
  /** By backfill, the first report that it is done. */
  const done = new Map<string, { at: number; time: number }>();
  for (const [at, entry] of journal.entries()) {
    if (entry.type === 'backfill-reported' && entry.by === by && entry.state === 'done' && !done.has(entry.backfill))
      done.set(entry.backfill, { at, time: entry.time });
    if (entry.type !== 'row' || entry.by !== by) continue;
    const id = `${entry.backfill} ${entry.key}`;
    if (!firstAt.has(id)) firstAt.set(id, at);
    // A request whose answer was lost has an id that the run does not know.
    if (!isIn(watched.committed, entry) || !selects(requests.get(entry.backfill)?.selection ?? {}, entry))
      violations.push({ rule: 'uncommitted', detail: `${nameOfBackfill(entry)} sent ${nameOf(entry)}` });
  }

  const refused = by === 'parking' ? refusedIn(journal) : new Set<string>();
  for (const [backfill, end] of done) {
    const request = requests.get(backfill);
    if (!request) continue;
    const hasLostLetters = wasStoreLostDuring(journal, journal.indexOf(request), end.at);
    for (const key of keysToSend(request, end.time, watched)) {
      const at = firstAt.get(`${backfill} ${key}`) ?? Infinity;
      // A parked row comes when its letter is retried, and never if the store has lost the letter.
      if (at < end.at || (refused.has(key) && (at < Infinity || hasLostLetters))) continue;
      violations.push({ rule: 'incomplete', detail: `${nameOfBackfill(request)} was done without ${key}` });
    }
  }
  return violations;
}

export function refusedIn(journal: readonly Entry[]): Set<string> {
  return new Set(journal.flatMap((entry) => (entry.type === 'refused' ? [entry.key] : [])));
}

/** Whether `parking` has failed in a loss of the store that overlaps these two places in the journal. */
function wasStoreLostDuring(journal: readonly Entry[], from: number, to: number): boolean {
  let faultAt = 0;
  return journal.some((entry, at) => {
    if (entry.type === 'fault') faultAt = at;
    return entry.type === 'failed' && entry.id === 'parking' && at > from && faultAt < to;
  });
}

function watchedBy(by: string, evidence: Evidence): Watched {
  const { sources = ['items' as const], tenant } = evidence.recorded.find(({ id }) => id === by) ?? {};
  const isOwn = ({ _id }: Item) => isOfTenant(_id, tenant);
  const untouched = sources.includes('items') ? evidence.untouched.filter(isOwn) : [];
  const writes = sources.flatMap((source) => evidence[source].writes).filter(({ key }) => isOfTenant(key, tenant));
  const documents = [...untouched, ...sources.flatMap((source) => evidence[source].documents).filter(isOwn)];
  const openAt = evidence.copies.includes(by)
    ? new Map(documents.filter(({ open }) => open).map(({ _id, step }) => [_id, step]))
    : undefined;
  return { committed: committedIn({ writes, documents }), writes, openAt, untouched };
}

function selects({ ids, tenants, leastStep = 1 }: Selection, { key, step }: { key: string; step: number }): boolean {
  return step >= leastStep && (ids?.includes(key) ?? true) && (tenants?.includes(tenantOf(key)) ?? true);
}

/** The documents that surely existed and matched from before the request until the backfill was reported done. */
function keysToSend({ selection, sentAt }: BackfillRequest, doneAt: number, watched: Watched): Set<string> {
  const { writes, untouched, openAt } = watched;
  const earlier = [
    ...untouched.map(({ _id, step }) => ({ key: _id, step })),
    ...writes.filter(({ acknowledged, settledAt }) => acknowledged && settledAt < sentAt),
  ];
  const matching = earlier.filter(
    (write) => selects(selection, write) && (!openAt || openAt.get(write.key) === write.step),
  );
  const keys = new Set(matching.map(({ key }) => key));
  for (const write of writes) if (write.step === REMOVAL && write.sentAt <= doneAt) keys.delete(write.key);
  return keys;
}
