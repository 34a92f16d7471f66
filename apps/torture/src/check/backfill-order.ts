// Checks where the rows of backfills lie among a key's changes. A row must show the key as the last change before it
// left it, so no key steps back, and no deleted document returns. That holds with latest images too, since a delivery's
// step is that of its change, and not that of its image.

import { refusedIn } from './backfill-rows.js';
import { isIn, nameOf, type Committed } from './committed.js';
import { divergedRows, replaces, type Row } from './copies.js';
import { departureOf, REMOVAL, type BackfillRow, type Entry, type Handled, type Violation } from './evidence.js';

type Delivery = Handled | BackfillRow;

const describe = (delivery: Delivery) => `${delivery.type === 'row' ? 'a row with ' : ''}${nameOf(delivery)}`;

export function checkRowOrder(by: string, journal: readonly Entry[], committed: Committed): Violation[] {
  const deliveries = new Map<string, Delivery[]>();
  for (const entry of journal) {
    if ((entry.type !== 'handled' && entry.type !== 'row') || entry.by !== by || !isIn(committed, entry)) continue;
    if (!deliveries.has(entry.key)) deliveries.set(entry.key, []);
    deliveries.get(entry.key)!.push(entry);
  }
  const refused = by === 'parking' ? refusedIn(journal) : undefined;
  return [...deliveries].flatMap(([key, ofKey]): Violation[] => {
    if (!ofKey.some(({ type }) => type === 'row')) return [];
    const steps = committed.get(key)!;
    const problems = [firstOutOfPlace(ofKey, steps, refused?.has(key) ?? false), firstWrongVersion(ofKey, steps)];
    return [
      ...problems.flatMap((problem): Violation[] =>
        problem ? [{ rule: 'misplaced', detail: `${by} ${problem}` }] : [],
      ),
      ...checkEnd(by, key, ofKey, steps),
    ];
  });
}

/** How many writes lie from one delivery to another. The two halves of a move are one write. */
function distance(from: Delivery, to: Delivery, steps: readonly number[]): number {
  const writes = steps.filter((step) => step >= 0);
  return writes.indexOf(Math.abs(to.step)) - writes.indexOf(Math.abs(from.step));
}

/** A move is a transaction across shards, so a row can show it before its two changes have come. */
const showsMove = (row: Delivery, steps: readonly number[]) => steps.includes(departureOf(row.step));

/** Compares only the deliveries of one owner, since a new one may replay. With `hadLetters` it may do so after its letters. */
function firstOutOfPlace(deliveries: readonly Delivery[], steps: readonly number[], hadLetters: boolean) {
  const lastOf = new Map<string, Delivery>();
  /** The runs that have no replay to come. The first has inherited no letters. */
  const replayed = new Set([deliveries[0]!.run]);
  for (const delivery of deliveries) {
    const last = lastOf.get(delivery.run);
    lastOf.set(delivery.run, delivery);
    if (!last || (last.type !== 'row' && delivery.type !== 'row')) continue;
    const [row, expected] = delivery.type === 'row' ? [delivery, 0] : [last, 1];
    const actual = distance(last, delivery, steps);
    if (actual === expected || (actual === 1 - expected && showsMove(row, steps))) continue;
    if (actual > expected || !hadLetters || replayed.has(delivery.run))
      return `got ${describe(delivery)} right after ${describe(last)}`;
    replayed.add(delivery.run);
  }
  return undefined;
}

/** A row's version must sort after every change that the row shows, and before all others, whoever delivered them. */
function firstWrongVersion(deliveries: readonly Delivery[], steps: readonly number[]) {
  const changes = deliveries.filter(({ type }) => type === 'handled');
  for (const row of deliveries.filter(({ type }) => type === 'row')) {
    const wrong = changes.find((change) => {
      const ahead = distance(row, change, steps);
      if (ahead === 0 && showsMove(row, steps)) return false;
      return ahead > 0 ? change.version <= row.version : change.version >= row.version;
    });
    if (wrong) return `got ${describe(row)}, whose version is on the wrong side of ${nameOf(wrong)}`;
  }
  return undefined;
}

/** A sink that takes rows and changes alike, and refuses an older fence, must end with the key's last write. */
function checkEnd(by: string, key: string, deliveries: readonly Delivery[], steps: readonly number[]): Violation[] {
  const copy = new Map<string, Row>();
  for (const delivery of deliveries) {
    const row = { ...((delivery.type === 'handled' && delivery.image) || delivery), fence: delivery.fence };
    // With exact images the delete of a move has a step of its own, and the insert stands for both.
    if (row.step >= REMOVAL && replaces(row, copy.get(key))) copy.set(key, row);
  }
  return divergedRows(by, copy, new Map([[key, steps.at(-1)]]));
}
