import { randomUUID } from 'node:crypto';
import type { CheckpointStore } from '@tailrace/core';

/** More than the latest session is kept, because a replaced owner may record its session after its successor has. */
const KEPT_SESSIONS = 8;
const ID = /^[0-9a-f]{32}$/;

export type Records = Pick<CheckpointStore, 'get' | 'put'>;

/**
 * The list is an ordinary record. It is stored under the key that it is about, so it is deleted with its subscription.
 */
const listKey = (key: string) => `${key}/sessions`;

/** The ids, in hex, of the sessions that have recently run transactions for `key`. */
export async function recordedSessions(records: Records, key: string): Promise<string[]> {
  return idsIn((await records.get(listKey(key)))?.value);
}

export async function recordSession(records: Records, key: string, id: string): Promise<void> {
  for (;;) {
    const list = await records.get(listKey(key));
    const ids = idsIn(list?.value);
    if (ids.at(-1) === id) return;
    const value = JSON.stringify({
      format: 1,
      sessions: [...ids.filter((other) => other !== id), id].slice(-KEPT_SESSIONS),
    });
    if (await records.put({ key: listKey(key), revision: randomUUID(), value }, list?.revision)) return;
  }
}

/** The list only shortens the wait for an abandoned transaction, so a damaged list counts as empty. */
function idsIn(value = '{}'): string[] {
  try {
    const { sessions = [] } = JSON.parse(value) as { sessions?: unknown[] };
    return sessions.filter((id): id is string => typeof id === 'string' && ID.test(id));
  } catch {
    return [];
  }
}
