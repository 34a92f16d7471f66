import type { CursorStatus, PartitionDescription } from '@tailrace/core';
import type { CursorSummary } from '../operations/cursors.js';
import { formatCount, shortList } from './format.js';
import { table } from './table.js';

export function cursorLines(cursors: readonly CursorSummary[]): string[] {
  const rows = cursors.map((cursor) => [
    cursor.owner,
    ...cursorCells(cursor),
    shortList([...new Set(cursor.partitions.map(({ id }) => id))]),
  ]);
  return table([['PROCESS', ...CURSOR_HEADINGS, 'SUBSCRIPTIONS'], ...rows]);
}

export const CURSOR_HEADINGS = ['CURSOR', 'ROLE', 'MEMBERS'];

export function cursorCells(cursor: CursorStatus | undefined): string[] {
  if (!cursor) return ['-', '-', '-'];
  return cursor.id === undefined
    ? ['-', 'stalled', '-']
    : [String(cursor.id), cursor.role, formatCount(cursor.members)];
}

/** Says which partitions are behind the head cursor. It is empty if none is. */
export function catchingUpNote(partitions: readonly PartitionDescription[]): string {
  const behind = partitions.filter(({ cursor }) => cursor?.role === 'catch-up');
  function say(what: string, isStalled: boolean): string[] {
    const indexes = behind.flatMap(({ index, cursor }) => ((cursor!.id === undefined) === isStalled ? `${index}` : []));
    if (indexes.length === 0) return [];
    return [
      partitions.length === 1 ? what : `${what} (partition${indexes.length > 1 ? 's' : ''} ${shortList(indexes)})`,
    ];
  }
  return [...say('stalled', true), ...say('catching up', false)].join(', ');
}
