import { committedIn, isIn, nameOf } from './committed.js';
import { LIVE_LIMIT, REMOVAL, type Copied, type Entry, type Evidence, type Violation } from './evidence.js';

export type Row = Pick<Copied, 'step' | 'zone' | 'fence'>;

/** Builds a copy from nothing for each snapshot, as a sink would that refuses a write under an older fence. */
export function checkCopy(by: string, { journal, items, untouched }: Evidence): Violation[] {
  const documents = [...untouched, ...items.documents];
  const committed = committedIn({ writes: items.writes, documents });
  const violations: Violation[] = [];
  const copies = new Map<string, Map<string, Copied>>();
  const ended = new Set<string>();
  for (const entry of journal) {
    if ((entry.type !== 'copied' && entry.type !== 'snapshot') || entry.by !== by) continue;
    const { snapshotId } = entry;
    const copy = copies.get(snapshotId) ?? new Map<string, Copied>();
    copies.set(snapshotId, copy);
    if (entry.type === 'copied') {
      // A removal may also be a document that has left the filter.
      if (entry.step !== REMOVAL && !isIn(committed, entry))
        violations.push({ rule: 'uncommitted', detail: `${by} handled ${nameOf(entry)}` });
      if (replaces(entry, copy.get(entry.key))) copy.set(entry.key, entry);
    } else if (entry.phase === 'end') {
      ended.add(snapshotId);
      for (const { _id: key } of untouched)
        if (!copy.has(key))
          violations.push({ rule: 'incomplete', detail: `snapshot ${snapshotId} of ${by} ended without ${key}` });
    }
  }

  const last = [...copies.keys()].sort().at(-1);
  if (last === undefined || !ended.has(last))
    return [...violations, { rule: 'incomplete', detail: `the last snapshot of ${by} never ended` }];
  const source = new Map(documents.filter(({ open }) => open).map(({ _id, steps }) => [_id, steps.at(-1)]));
  return [...violations, ...divergedRows(by, copies.get(last)!, source)];
}

/** The journal as a copy's sink sees it, which takes the rows of backfills like changes. */
export function withRowsCopied(journal: readonly Entry[]): Entry[] {
  return journal.map((entry) =>
    entry.type === 'row' && entry.snapshotId !== undefined
      ? { ...entry, type: 'copied', snapshotId: entry.snapshotId }
      : entry,
  );
}

/** For a copy with exact images. Its filter hides some writes, so a key may skip steps, but one owner never takes it back. */
export function checkCopyOrder(by: string, journal: readonly Entry[]): Violation[] {
  const violations: Violation[] = [];
  const lastSteps = new Map<string, number>();
  for (const entry of journal) {
    if (entry.type !== 'copied' || entry.by !== by || entry.step === REMOVAL) continue;
    const id = `${entry.run} ${entry.key}`;
    if (entry.step < (lastSteps.get(id) ?? 0))
      violations.push({ rule: 'reordered', detail: `${by} stepped back to ${nameOf(entry)} within one run` });
    lastSteps.set(id, entry.step);
  }
  return violations;
}

/** `source` has each document's last step. */
export function divergedRows(
  by: string,
  copy: ReadonlyMap<string, Row>,
  source: ReadonlyMap<string, number | undefined>,
): Violation[] {
  const violations: Violation[] = [];
  const show = (step: number) => (step === REMOVAL ? 'nothing' : `step ${step}`);
  for (const key of new Set([...source.keys(), ...copy.keys()])) {
    const [actual, expected] = [copy.get(key)?.step ?? REMOVAL, source.get(key) ?? REMOVAL];
    if (actual !== expected)
      violations.push({ rule: 'diverged', detail: `${by} has ${show(actual)} of ${key}, and not ${show(expected)}` });
  }
  return violations;
}

/** The delete of a move may follow its insert, so a delete removes only a row with its own shard key. */
export function replaces(entry: Row, row: Row | undefined): boolean {
  if (!row) return true;
  const isOfAnotherZone = entry.step === REMOVAL && entry.zone !== undefined && entry.zone !== row.zone;
  return entry.fence >= row.fence && !isOfAnotherZone;
}

export function checkLiveQueries({ journal, items, untouched, consumers }: Evidence): Violation[] {
  const expected = [...untouched, ...items.documents]
    .filter(({ open }) => open)
    .sort((a, b) => b.rank - a.rank)
    .slice(0, LIVE_LIMIT)
    .map(({ _id, steps }) => `${_id}@${steps.at(-1)}`)
    .join();
  const results = journal.flatMap((entry) =>
    entry.type === 'live' ? [entry.rows.map(({ key, step }) => `${key}@${step}`).join()] : [],
  );
  const details = results
    .filter((actual) => actual !== expected)
    .map((actual) => `a live query ended as ${actual}, and not ${expected}`);
  if (results.length < consumers) details.push(`only ${results.length} of ${consumers} live queries gave a result`);
  return details.map((detail) => ({ rule: 'diverged', detail }));
}
