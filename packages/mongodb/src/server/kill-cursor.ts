import { abortable, AbortScope } from '@tailrace/core/internal';
import type { ClientSession, Db, Long } from 'mongodb';
import { directClient } from './direct-client.js';
import { READ } from './read-options.js';

const EACH_TRY_MS = 500;

/**
 * Kills a cursor that was opened on the primary `host`, which may have stepped down since. Returns whether a server
 * confirmed that, and never rejects.
 */
export async function killCursor(
  db: Db,
  host: string | undefined,
  collection: string,
  id: Long,
  session: ClientSession | undefined,
): Promise<boolean> {
  async function killThrough(through: Db, session?: ClientSession): Promise<boolean> {
    using deadline = new AbortScope().abortAfter(EACH_TRY_MS);
    const { signal } = deadline;
    const killing = sendKill(through, collection, id, session, signal);
    // A pinned connection must not go back to the pool before the driver has closed it.
    return await (db.client.options.loadBalanced ? killing : abortable(killing, signal).catch(() => false));
  }

  if (await killThrough(db, session)) return true;
  if (host === undefined || db.client.options.directConnection) return false;
  const client = directClient(db.client, host);
  const isKilled = await killThrough(client.db(db.databaseName));
  await client.close().catch(() => {});
  return isKilled;
}

/** Sends one `killCursors`. Returns whether the server confirmed the kill, and never rejects. */
export function sendKill(
  db: Db,
  collection: string,
  id: Long,
  session: ClientSession | undefined,
  signal: AbortSignal,
): Promise<boolean> {
  return db.command({ killCursors: collection, cursors: [id] }, { ...READ, session, signal }).then(
    ({ cursorsKilled }) => cursorsKilled?.length > 0,
    () => false,
  );
}
