// A record in the hash: its revision as a JSON string, a line break, and its value.
import { TailraceError, type StoreRecord } from '@tailrace/core';
import { quote } from '@tailrace/core/internal';

export function headOf(revision: string): string {
  return `${JSON.stringify(revision)}\n`;
}

export function entryOf({ revision, value }: StoreRecord): string {
  return headOf(revision) + value;
}

export function recordOf(key: string, entry: string): StoreRecord {
  const head = entry.slice(0, entry.indexOf('\n') + 1);
  const revision = revisionIn(head);
  if (revision !== undefined) return { key, revision, value: entry.slice(head.length) };
  throw new TailraceError(
    'CORRUPT_RECORD',
    `The record ${quote(key)} in Redis does not begin with a revision. It is left as it is. Restore it from a ` +
      'backup, or give it up with HDEL.',
  );
}

/** Only a head that a later write can match counts: any other would be an endless conflict. */
function revisionIn(head: string): string | undefined {
  try {
    const revision = String(JSON.parse(head));
    return headOf(revision) === head ? revision : undefined;
  } catch {
    return undefined;
  }
}
