// How a member's record says which cursor each of its partitions reads from. Only operators read this, so nothing here
// is checked when a record is opened, and whatever is damaged is left out.
//
// Each cursor is stored once. A subscription names cursors only if one of its partitions is not on the first of them. So
// while all share one cursor, the list of subscriptions is the same as without any.

import type { CursorStatus } from '@tailrace/core';
import { field } from '@tailrace/core/internal';
import type { MemberSubscription } from './member-record.js';

export type CursorRow = readonly [id: number, role: CursorStatus['role'], members: number];

/** A cursor's id, `'left'` for a partition that has left its cursor and is stalled, or `null` if it reads no changes. */
type Place = number | 'left' | null;

const ROLES: readonly unknown[] = ['head', 'catch-up', 'own'] satisfies CursorStatus['role'][];
const LEFT: CursorStatus = { id: undefined, role: 'catch-up', members: 0 };

export interface Published {
  readonly subscriptions: readonly MemberSubscription[];
  /** Absent if no partition has a cursor or has left one. */
  readonly cursors?: readonly CursorRow[];
}

export function withCursors(
  subscriptions: readonly MemberSubscription[],
  cursorOf: (id: string, partition: number) => CursorStatus | undefined,
): Published {
  const used = new Map<number, { readonly row: CursorRow; partitions: number }>();
  function placeOf(cursor: CursorStatus | undefined): Place {
    if (!cursor) return null;
    const { id, role, members } = cursor;
    if (id === undefined) return 'left';
    if (!used.has(id)) used.set(id, { row: [id, role, members], partitions: 0 });
    used.get(id)!.partitions++;
    return id;
  }
  const places = subscriptions.map(({ id, owns }) => owns.map((index) => placeOf(cursorOf(id, index))));
  if (places.every((on) => on.every((place) => place === null))) return { subscriptions };

  // The order ignores `members`, which changes with each live query. A new first cursor would rewrite the list.
  const cursors = [...used.values()]
    .sort((a, b) => b.partitions - a.partitions || a.row[0] - b.row[0])
    .map(({ row }) => row);
  const isOnFirst = (place: Place) => place === cursors[0]?.[0];
  return {
    subscriptions: subscriptions.map((entry, at) =>
      places[at]!.every(isOnFirst) ? entry : { ...entry, on: places[at] },
    ),
    cursors,
  };
}

/** Takes a record's `cursors` as they were stored. Returns a function that finds the cursor of an owned partition. */
export function cursorFinder(
  stored: unknown,
): (entry: MemberSubscription, partition: number) => CursorStatus | undefined {
  if (!Array.isArray(stored)) return () => undefined;
  const rows = stored.map(cursorOfRow);
  const byId = new Map<unknown, CursorStatus>(rows.flatMap((cursor) => (cursor ? [[cursor.id, cursor]] : [])));
  return ({ owns, on }, partition) => {
    if (on === undefined) return rows[0];
    const place: unknown = Array.isArray(on) ? on[owns.indexOf(partition)] : null;
    return place === 'left' ? LEFT : byId.get(place);
  };
}

function cursorOfRow(row: unknown): CursorStatus | undefined {
  if (!Array.isArray(row)) return undefined;
  const [id, role, members] = row as unknown as CursorRow;
  return field.count(id) && ROLES.includes(role) && field.count(members) ? { id, role, members } : undefined;
}
