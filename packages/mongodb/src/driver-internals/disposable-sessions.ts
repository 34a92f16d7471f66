// The driver gives its sessions a `Symbol.asyncDispose` only if that symbol exists when the driver is loaded. In the sandbox
// of Jest 29 it exists only once Tailrace is loaded, which may be later.
//
// So this file relies on one internal: all the sessions of a driver have one prototype.

import type { ClientSession, MongoClient } from 'mongodb';

/** Lets `await using` end this client's sessions. It does nothing where the driver has seen to that. */
export function makeSessionsDisposable(client: MongoClient): void {
  if (Reflect.has(client, Symbol.asyncDispose)) return;
  const session = client.startSession();
  const prototype: Partial<AsyncDisposable> = Object.getPrototypeOf(session);
  prototype[Symbol.asyncDispose] ??= function (this: ClientSession) {
    return this.endSession();
  };
  session.endSession().catch(() => {});
}
