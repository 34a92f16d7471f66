// Behind a load balancer, MongoDB's driver pins a cursor or a transaction to one connection. Closing the cursor or
// aborting the transaction sends a command on that connection and returns it to the pool, even while another command is
// in flight on it. Each later query on that connection then gets the reply to the one before.
//
// The driver has no public way to avoid that, so this file relies on these internals:
// `session.pinnedConnection.onError`, a cursor's `session` and `signal`, and that an abort calls the cursor's `close`.
// They are typed by shape, since the client may come from another copy of the driver. The root's
// test/load-balancer.services.test.ts fails if a driver changes them.

import { setUnblockedTimeout } from '../async/timers.js';

/** The time limit for `killCursors`, which on a silent socket would keep the connection out of the pool for ever. */
const KILL_MS = 2000;

interface DriverCursor {
  readonly loadBalanced: boolean;
  close(): Promise<void>;
}

interface Session {
  readonly pinnedConnection?: { onError?(error: unknown): void };
}

/**
 * Closes the connection that the session is pinned to, if it has one. A command in flight fails with `reason`, the pool
 * discards the connection, and the router ends its cursors and its transaction. The driver has no public way to do this.
 */
export function closePinnedConnection(session: object | null | undefined, reason: unknown): void {
  (session as Session | null | undefined)?.pinnedConnection?.onError?.(reason);
}

/**
 * Makes it safe to abort the `signal` of a driver's cursor. The driver closes the cursor at once on an abort. Behind a
 * load balancer this makes the abort close the connection instead, and closes the cursor when the result is disposed
 * of.
 */
export function guardCursor(cursor: DriverCursor): AsyncDisposable {
  const own = cursor as { readonly session?: object | null; readonly signal?: AbortSignal };
  const close = cursor.close.bind(cursor);
  cursor.close = async () => {
    if (!cursor.loadBalanced) await close();
    else if (own.signal?.aborted) closePinnedConnection(own.session, own.signal.reason);
  };
  return {
    async [Symbol.asyncDispose]() {
      if (!cursor.loadBalanced) return close();
      const giveUp = () => closePinnedConnection(own.session, new Error('killCursors has had no answer'));
      await close().finally(setUnblockedTimeout(KILL_MS, giveUp));
    },
  };
}

/** Like `cursor.toArray()`, but safe for a cursor that has a `signal`. */
export async function readAll<T>(cursor: DriverCursor & { toArray(): Promise<T[]> }): Promise<T[]> {
  await using _ = guardCursor(cursor);
  return await cursor.toArray();
}

/** Like `findOne`, but safe for a cursor that has a `signal`. */
export async function readFirst<T>(
  cursor: DriverCursor & { limit(most: number): unknown; toArray(): Promise<T[]> },
): Promise<T | undefined> {
  cursor.limit(1);
  return (await readAll(cursor))[0];
}
