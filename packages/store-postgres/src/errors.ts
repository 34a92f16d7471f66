import { TailraceError } from '@tailrace/core';
import { fieldOf, messageOf } from '@tailrace/core/internal';
import { classifyPostgresError } from './classify-error.js';

/** Returns the error to throw when one of the store's own statements has failed with `error`. */
export function translateError(error: unknown, table: string): unknown {
  const kind = classifyPostgresError(error);
  if (kind === 'refused') {
    const message =
      `This PostgreSQL user may not keep positions in ${table}. Check the credentials, create the table with ` +
      'postgresStoreSql() if it is missing, and grant SELECT, INSERT, UPDATE and DELETE on it. ' +
      `The reason: ${messageOf(error).slice(0, 200)}`;
    return new TailraceError('UNAUTHORIZED', message, { cause: error });
  }
  if (kind !== 'invalid' && kind !== 'duplicate') return error;
  try {
    return Object.assign(error as object, { permanent: true });
  } catch {
    return permanentError(messageOf(error), error);
  }
}

export function missingTable(table: string, advice: string, cause: unknown): Error {
  return permanentError(`The table ${table} does not exist. ${advice}`, cause);
}

function permanentError(message: string, cause: unknown): Error {
  return Object.assign(new Error(message, { cause }), { permanent: true });
}

/** A chain of causes can be circular, and a getter can make an endless one. */
const MOST_CAUSES = 100;

/**
 * Errors that ended a transaction in which the store had failed. The error alone may not show it: ECONNRESET can also
 * come from a handler's call to something else, and a handler can throw an error of its own in place of the store's.
 */
const storeFailures = new WeakSet<object>();

/**
 * Sets or clears the mark, since a handler may throw the same object again in a later transaction. Returns `false` if
 * `error` is not an object, and so cannot be marked.
 */
export function markAsStoreFailure(error: unknown, isStoreFailure = true): boolean {
  if (typeof error !== 'object' || error === null) return false;
  if (isStoreFailure) storeFailures.add(error);
  else storeFailures.delete(error);
  return true;
}

/**
 * Whether the store, and not the handler, made a transaction fail. It follows `cause`, since a handler may wrap an
 * error.
 */
export function isTransient(error: unknown): boolean {
  let link = error;
  for (let depth = 0; depth < MOST_CAUSES && typeof link === 'object' && link !== null; depth++) {
    const kind = classifyPostgresError(link);
    if (storeFailures.has(link) || kind === 'conflict' || kind === 'unavailable') return true;
    link = fieldOf(link, 'cause');
  }
  return false;
}
