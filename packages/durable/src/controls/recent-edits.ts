// The record that lists the roots which were edited last.

import { field, type RecordFormat } from '@tailrace/core/internal';

const MOST_IDS = 64;

/** `count` rises with each edit, and `ids` has the last of them, oldest first. */
export interface Edits {
  readonly count: number;
  readonly ids: readonly string[];
}

export const EDITS: RecordFormat<Edits> = { version: 1, fields: { count: field.count, ids: field.list(field.text) } };
export const NO_EDITS: Edits = { count: 0, ids: [] };

/** The ids that may have been edited between two different versions of the record, or `'all'` if they do not tell. */
export function editedSince(last: Edits | undefined, now: Edits | undefined): readonly string[] | 'all' {
  const added = last && now ? now.count - last.count : 0;
  if (added <= 0 || added > now!.ids.length) return 'all';
  // After a loss of the store, the count begins again, and may have passed the old one.
  const kept = now!.ids.slice(0, -added);
  const isSequel = kept.every((id, at) => id === last!.ids.at(at - kept.length));
  return isSequel ? now!.ids.slice(-added) : 'all';
}

export function withEdits({ count, ids }: Edits, added: readonly string[]): Edits {
  return { count: count + added.length, ids: [...ids, ...added].slice(-MOST_IDS) };
}
