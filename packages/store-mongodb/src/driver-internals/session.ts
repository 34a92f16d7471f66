// The store keeps a session for many transactions, and so relies on two things that the driver does not document:
// - It reads `session.hasEnded` just before it sends a command, and refuses the command if that is true.
// - Behind a load balancer, it keeps a session's connection after a commit, and releases it when the next transaction
//   begins. Aborting a transaction that has run no statement sends no command.

import { TailraceError } from '@tailrace/core';
import type { ClientSession, TransactionOptions } from 'mongodb';

const RESERVED_METHODS = new Set<PropertyKey>([
  'startTransaction',
  'withTransaction',
  'commitTransaction',
  'abortTransaction',
  'endSession',
  Symbol.asyncDispose,
]);

/**
 * Wraps the session for a handler, for one transaction. The handler cannot end the transaction or the session. After
 * `revoke`, the driver refuses every operation that is given the wrapper.
 *
 * Really ending the session would hand its id to the application's next operation, and a `killSessions` that was meant
 * for this transaction could then hit that operation.
 */
export function guardSession(session: ClientSession): { handlerSession: ClientSession; revoke: () => void } {
  let revoked = false;
  const handlerSession = new Proxy(session, {
    get(target, property) {
      if (property === 'hasEnded' && revoked) return true;
      if (RESERVED_METHODS.has(property)) return () => refuse(property);
      const value: unknown = Reflect.get(target, property);
      return typeof value === 'function' && property !== 'constructor' ? value.bind(target) : value;
    },
  });
  return { handlerSession, revoke: () => void (revoked = true) };
}

function refuse(method: PropertyKey): never {
  const message = `A handler may not call ${String(method)}() on its session. Return to commit, or throw to roll back.`;
  throw new TailraceError('INVALID_STATE', message);
}

/** Returns a session's pinned connection to the pool, by running an empty transaction. */
export async function unpin(session: ClientSession, options: TransactionOptions): Promise<void> {
  session.startTransaction(options);
  await session.abortTransaction();
}
