import { classifyMongoError } from '@tailrace/core';
import { mongoCodeOf } from '@tailrace/core/internal';

const MAX_TIME_EXPIRED = 50;
/** The handler's writes are too large for the oplog, a document or the cache, or it has outlasted the transaction. */
const HANDLERS_EXCESS = new Set([257, 10334, 388, 290]);
const DEEPEST_CAUSE = 16;

const ofTheStore = new WeakSet<object>();

interface Failure {
  readonly name?: unknown;
  readonly errorLabels?: readonly unknown[];
  readonly cause?: unknown;
}

/** For the error of the store's own write or commit, which says nothing about a change whatever its code is. */
export function markAsStores(error: unknown): never {
  if (error instanceof Object && !HANDLERS_EXCESS.has(mongoCodeOf(error))) ofTheStore.add(error);
  throw error;
}

/** Whether a transaction has failed by trouble of MongoDB's. It looks into what a handler has wrapped. */
export function isTransient(error: unknown): boolean {
  try {
    let link = error as Failure | undefined;
    for (let depth = 0; link && depth < DEEPEST_CAUSE; depth++, link = link.cause as Failure | undefined) {
      if (ofTheStore.has(link) || (classifyMongoError(link) === 'transient' && !isHandlersDeadline(link))) return true;
    }
  } catch {
    // A handler may throw anything, also a value whose getters throw.
  }
  return false;
}

/** A statement that outlasts its own `maxTimeMS` or `timeoutMS` may do so at every attempt. */
function isHandlersDeadline(error: Failure): boolean {
  const isDeadline = mongoCodeOf(error) === MAX_TIME_EXPIRED || error.name === 'MongoOperationTimeoutError';
  return isDeadline && !error.errorLabels?.length;
}
