import { fieldOf } from '@tailrace/core/internal';
import { classifyPostgresError } from './classify-error.js';

/** A chain of causes can be a circle, and a getter can make one without end. */
const MOST_CAUSES = 100;

/**
 * Errors that ended a transaction in which the store had failed. The error alone may not show it: ECONNRESET can also
 * come from a handler's call to something else, and a handler can throw an error of its own in place of the store's.
 */
const storeFailures = new WeakSet<object>();

/** A handler may throw one object again and again, so the mark is also taken off. Gives whether `error` can hold one. */
export function markAsStoreFailure(error: unknown, isStoreFailure = true): boolean {
  if (typeof error !== 'object' || error === null) return false;
  if (isStoreFailure) storeFailures.add(error);
  else storeFailures.delete(error);
  return true;
}

/** Also looks into what a handler has wrapped. */
export function isTransient(error: unknown): boolean {
  let link = error;
  for (let depth = 0; depth < MOST_CAUSES && typeof link === 'object' && link !== null; depth++) {
    const kind = classifyPostgresError(link);
    if (storeFailures.has(link) || kind === 'conflict' || kind === 'unavailable') return true;
    link = fieldOf(link, 'cause');
  }
  return false;
}
