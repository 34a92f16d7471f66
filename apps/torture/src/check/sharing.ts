import { STALLING, type Entry, type Violation } from './evidence.js';

/** A shorter run may end before a member has left its cursor and come back, or before a backfill has begun. */
export const LEAST_FAULTS = 10;
const LEAST_MEMBERS = 10;

/** How much of the sharing of cursors a run has tested. */
export function sharingIn(journal: readonly Entry[]) {
  const samples = journal.filter((entry) => entry.type === 'cursors');
  const movesOf = (type: 'cursor-left' | 'cursor-rejoined') => {
    const ids = journal.flatMap((entry) => (entry.type === type ? [entry.id] : []));
    return { all: ids.length, ofStalling: ids.filter((id) => id === STALLING).length };
  };
  return {
    mostMembers: Math.max(0, ...samples.map(({ mostMembers }) => mostMembers)),
    mostCursors: Math.max(0, ...samples.map(({ cursors }) => cursors)),
    leaves: movesOf('cursor-left'),
    rejoins: movesOf('cursor-rejoined'),
  };
}

export function checkSharing(journal: readonly Entry[]): Violation[] {
  if (journal.filter((entry) => entry.type === 'fault' && entry.phase === 'end').length < LEAST_FAULTS) return [];
  const { mostMembers, leaves, rejoins } = sharingIn(journal);
  const details: string[] = [];
  if (mostMembers < LEAST_MEMBERS) details.push(`no cursor had ${LEAST_MEMBERS} members: the most was ${mostMembers}`);
  if (leaves.ofStalling === 0) details.push(`${STALLING} never left a cursor`);
  else if (rejoins.ofStalling === 0) details.push(`${STALLING} never rejoined a cursor`);
  return details.map((detail) => ({ rule: 'untested', detail }));
}
