import { TailraceError } from '@tailrace/core';
import type { ClientSession } from 'mongodb';

const THE_STORES_OWN = new Set<PropertyKey>([
  'startTransaction',
  'withTransaction',
  'commitTransaction',
  'abortTransaction',
  'endSession',
  Symbol.asyncDispose,
]);

/**
 * The session as a handler sees it, for one transaction. Once taken back it says that it has ended, which the driver
 * checks just before it sends a command. Really ending it would give its id to the application's next operation, where
 * a kill meant for this transaction could hit it.
 */
export function lendSession(session: ClientSession): { lent: ClientSession; takeBack: () => void } {
  let over = false;
  const lent = new Proxy(session, {
    get(target, property) {
      if (property === 'hasEnded' && over) return true;
      if (THE_STORES_OWN.has(property)) return () => refuse(property);
      const value: unknown = Reflect.get(target, property);
      return typeof value === 'function' && property !== 'constructor' ? value.bind(target) : value;
    },
  });
  return { lent, takeBack: () => void (over = true) };
}

function refuse(method: PropertyKey): never {
  const message = `A handler may not call ${String(method)}() on its session. Return to commit, or throw to roll back.`;
  throw new TailraceError('INVALID_STATE', message);
}
