import type { Description, OwnerCursor } from '@tailrace/core';

/** A cursor of a running process. One without an `id` stands for the partitions that have left theirs and are stalled. */
export interface CursorSummary extends OwnerCursor {
  readonly owner: string;
  /** Those of its members that were described. Live queries and subscriptions that store nothing never are. */
  readonly partitions: { readonly id: string; readonly partition: number }[];
}

/** Groups the partitions by their cursor, in the order of the processes and of the cursors' ids. */
export function cursorsOf(subscriptions: readonly Description[]): CursorSummary[] {
  const cursors = new Map<string, CursorSummary>();
  for (const { id, partitions } of subscriptions) {
    for (const { index, owner, cursor } of partitions) {
      if (owner === undefined || !cursor) continue;
      const key = `${cursor.instance} ${cursor.id}`;
      if (!cursors.has(key)) cursors.set(key, { owner, ...cursor, partitions: [] });
      cursors.get(key)!.partitions.push({ id, partition: index });
    }
  }
  return [...cursors.values()].sort(
    (a, b) =>
      a.owner.localeCompare(b.owner) || a.instance.localeCompare(b.instance) || (a.id ?? Infinity) - (b.id ?? Infinity),
  );
}
