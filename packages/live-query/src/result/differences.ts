import type { Document } from '@tailrace/core';
import type { LiveEvent } from '../live-query.js';
import { isSame, type Row } from './row.js';

/** The events that turn one result into another. With `ordered`, they also say where each row goes. */
export function differences(before: readonly Row[], now: readonly Row[], ordered: boolean): LiveEvent[] {
  // Most changes touch one row, so the unchanged rows at both ends are skipped first.
  let [start, end] = [0, 0];
  const shared = Math.min(before.length, now.length);
  while (start < shared && before[start] === now[start]) start++;
  while (end < shared - start && before[before.length - 1 - end] === now[now.length - 1 - end]) end++;
  const [old, fresh] = [before.slice(start, before.length - end), now.slice(start, now.length - end)];

  const placeOf = new Map(old.map(({ key }, place) => [key, place]));
  const kept = new Set(fresh.map(({ key }) => key));
  const events: LiveEvent[] = old
    .filter(({ key }) => !kept.has(key))
    .map((row) => ({ type: 'removed', ...nameOf(row) }));
  const places = fresh.map(({ key }) => placeOf.get(key));
  const moved = ordered
    ? movedAmong(places, (at) => isSame(old[places[at]!]!.sortValue, fresh[at]!.sortValue))
    : new Set();

  for (const [at, row] of fresh.entries()) {
    const where = ordered && { after: now[start + at - 1]?.key ?? null };
    const previous = old[places[at] ?? -1];
    if (!previous) {
      events.push({ type: 'added', ...nameOf(row), document: row.document, ...where });
    } else if (previous !== row || moved.has(at)) {
      const { fields, cleared } = changedFields(previous.document, row.document);
      if (!moved.has(at) && cleared.length === 0 && Object.keys(fields).length === 0) continue;
      events.push({ type: 'changed', ...nameOf(row), fields, cleared, ...(moved.has(at) && where) });
    }
  }
  return events;
}

const nameOf = ({ namespace, id, key }: Row) => ({ ...namespace, id, key });

/**
 * Returns the indexes of the rows that must be reported as moved. `places` has each row's old index. A row whose sort
 * value has not changed stays in place if it can.
 */
function movedAmong(places: readonly (number | undefined)[], sortsAsBefore: (at: number) => boolean): Set<number> {
  const ceilings: number[] = [];
  for (let at = places.length - 1, ceiling = Infinity; at >= 0; at--) {
    ceilings[at] = ceiling;
    if (places[at] !== undefined && places[at]! < ceiling && sortsAsBefore(at)) ceiling = places[at]!;
  }
  const moved = new Set<number>();
  let floor = -1;
  for (const [at, place] of places.entries()) {
    if (place === undefined) continue;
    if (place > floor && place < ceilings[at]!) floor = place;
    else moved.add(at);
  }
  return moved;
}

function changedFields(before: Document, now: Document): { fields: Document; cleared: string[] } {
  const differs = ([name, value]: [string, unknown]) => !Object.hasOwn(before, name) || !isSame(before[name], value);
  return {
    fields: Object.fromEntries(Object.entries(now).filter(differs)),
    cleared: Object.keys(before).filter((name) => !Object.hasOwn(now, name)),
  };
}
