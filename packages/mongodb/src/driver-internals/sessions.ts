// The driver's types have `serverSession.isDirty`, but its documentation does not. The driver sets it when a command of
// the session meets a network error, and never reuses such a session. No public API reports that, or asks for it.

import type { ClientSession } from 'mongodb';

/** Whether a command of the session has met a network error. */
export function isDirty(session: ClientSession): boolean {
  return !session.hasEnded && session.serverSession.isDirty;
}

/** Keeps the driver from giving the session's id to another session once this one has ended. */
export function markDirty(session: ClientSession): void {
  session.serverSession.isDirty = true;
}
