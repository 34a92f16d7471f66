import { nameOf, type Committed } from './committed.js';
import { divergedRows, replaces, type Row } from './copies.js';
import { departureOf, REMOVAL, type Entry, type Handled, type Violation, type Write } from './evidence.js';

/** Without a pre-image, only its shard key tells the delete of a move from a removal. This gives such a delete its step. */
export function withDepartures(journal: readonly Entry[], writes: readonly Write[]): Entry[] {
  const moves = new Map(
    writes
      .filter(({ shardKey }) => shardKey === 'moves')
      .map(({ key, fromZone, step }) => [`${key} ${fromZone}`, step]),
  );
  return journal.map((entry) => {
    if (entry.type !== 'handled' || entry.step !== REMOVAL || entry.image?.zone === undefined) return entry;
    const step = moves.get(`${entry.key} ${entry.image.zone}`);
    return step === undefined ? entry : { ...entry, step: departureOf(step) };
  });
}

/** No image may be older than its change, and a copy that is kept from the images must end like the collection. */
export function checkLatestImages(
  by: string,
  journal: readonly Entry[],
  committed: Committed,
  writes: readonly Write[],
): Violation[] {
  const keyUpdates = new Set(writes.filter(({ shardKey }) => shardKey).map(nameOf));
  const violations: Violation[] = [];
  const copy = new Map<string, Row>();
  for (const entry of journal) {
    if (entry.type !== 'handled' || entry.by !== by || !entry.image) continue;
    const { key, image, fence } = entry;
    if (replaces({ ...image, fence }, copy.get(key))) copy.set(key, { ...image, fence });
    if (isFresh(entry, committed.get(key) ?? [], keyUpdates)) continue;
    const what = image.step === REMOVAL ? 'no image' : `the image of step ${image.step}`;
    violations.push({ rule: 'stale', detail: `${by} got ${nameOf(entry)} with ${what}` });
  }
  const source = new Map([...committed].map(([key, steps]) => [key, steps.at(-1)]));
  return [...violations, ...divergedRows(by, copy, source)];
}

/** A lookup may miss a document that was deleted since, or whose shard key has changed since. */
function isFresh({ key, step, image }: Handled, steps: readonly number[], keyUpdates: ReadonlySet<string>): boolean {
  // A delete has no image, and another rule reports a write that was never committed.
  if (step <= REMOVAL || !steps.includes(step)) return true;
  const [, ...later] = steps.slice(steps.indexOf(step));
  if (image!.step === step || later.includes(image!.step)) return true;
  return image!.step === REMOVAL && later.some((each) => keyUpdates.has(nameOf({ key, step: each })));
}
