// A borrowed client's timeouts are meant for the application's short queries, and a stream's reply is held back.

import { TailraceError } from '@tailrace/core';
import type { Db } from 'mongodb';
import { QUIET_REPLY_MS } from '../cursor/server-cursor.js';

/** A probe through a router waits this long for its shards, and then has to be answered. */
const LEAST_SOCKET_TIMEOUT_MS = 200;
const INSTEAD = 'give Tailrace a url or a client of its own';

const socketTimeoutOf = (db: Db) => db.client.options.socketTimeoutMS || Infinity;

/** Driver 6 applies a client's `timeoutMS` to every wait of a cursor. The watchdog has deadlines of its own. */
export function withoutTimeout(db: Db): Db {
  // Zero means no limit, but the driver's change stream refuses it as shorter than its wait.
  return db.timeoutMS ? db.client.db(db.databaseName, { ...db.options, timeoutMS: undefined }) : db;
}

/** How long the server may hold an empty reply back. The driver has no way to lift `socketTimeoutMS` for one command. */
export function quietReplyMsOf(db: Db): number {
  return Math.min(QUIET_REPLY_MS, Math.ceil(socketTimeoutOf(db) / 3));
}

/** Throws if no stream could keep to the client's `socketTimeoutMS`, and gives a warning if some could not. */
export function checkSocketTimeout(db: Db, watchdogMs: number): string | undefined {
  const timeoutMs = socketTimeoutOf(db);
  if (timeoutMs >= watchdogMs) return undefined;
  const setting = `The client's socketTimeoutMS is ${timeoutMs}`;
  if (timeoutMs < LEAST_SOCKET_TIMEOUT_MS) {
    const message = `${setting}, which is too short for a change stream. Raise it to ${watchdogMs}, or ${INSTEAD}.`;
    throw new TailraceError('INVALID_OPTIONS', message);
  }
  return (
    `${setting}. A stream cannot pass a backlog of unmatched changes that takes the server longer than that to skip. ` +
    `Remove the option, or ${INSTEAD}.`
  );
}
