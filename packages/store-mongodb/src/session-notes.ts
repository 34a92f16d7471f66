import { randomUUID } from 'node:crypto';
import type { CheckpointStore } from '@tailrace/core';

/** More than the latest, because an owner that has been replaced may add its own after its successor's. */
const KEPT = 8;
const ID = /^[0-9a-f]{32}$/;

export type Records = Pick<CheckpointStore, 'get' | 'put'>;

/** A record like any other, and under the key that it is about, so that it is deleted with its subscription. */
const noteKey = (key: string) => `${key}/sessions`;

/** The ids, in hex, of the sessions that have lately run transactions for `key`. */
export async function notedSessions(records: Records, key: string): Promise<string[]> {
  return idsIn((await records.get(noteKey(key)))?.value);
}

export async function noteSession(records: Records, key: string, id: string): Promise<void> {
  for (;;) {
    const note = await records.get(noteKey(key));
    const ids = idsIn(note?.value);
    if (ids.at(-1) === id) return;
    const value = JSON.stringify({ format: 1, sessions: [...ids.filter((other) => other !== id), id].slice(-KEPT) });
    if (await records.put({ key: noteKey(key), revision: randomUUID(), value }, note?.revision)) return;
  }
}

/** A note only shortens a wait, so a damaged one counts as empty. */
function idsIn(value = '{}'): string[] {
  try {
    const { sessions = [] } = JSON.parse(value) as { sessions?: unknown[] };
    return sessions.filter((id): id is string => typeof id === 'string' && ID.test(id));
  } catch {
    return [];
  }
}
