import { classifyMongoError } from '@tailrace/core';
import { mongoCodeOf } from '@tailrace/core/internal';

const MAX_TIME_EXPIRED = 50;
/**
 * Error codes that the handler is to blame for: its writes are too large for the oplog, a document or the cache, or it
 * ran for longer than a transaction may.
 */
const HANDLER_FAULTS = new Set([257, 10334, 388, 290]);
const DEEPEST_CAUSE = 16;

const storeFailures = new WeakSet<object>();

interface Failure {
  readonly name?: unknown;
  readonly errorLabels?: readonly unknown[];
  readonly cause?: unknown;
}

/**
 * Marks and rethrows an error of the store's own write or commit. Unless the handler caused it, such an error says
 * nothing about the change, so it counts as transient whatever its code is.
 */
export function markAsStoreFailure(error: unknown): never {
  if (Object(error) === error && !HANDLER_FAULTS.has(mongoCodeOf(error))) storeFailures.add(error as object);
  throw error;
}

/**
 * Whether MongoDB, and not the handler, made a transaction fail. It follows `cause`, since a handler may wrap an error.
 */
export function isTransient(error: unknown): boolean {
  try {
    let link = error as Failure | undefined;
    for (let depth = 0; link && depth < DEEPEST_CAUSE; depth++, link = link.cause as Failure | undefined) {
      if (storeFailures.has(link) || (classifyMongoError(link) === 'transient' && !isHandlersDeadline(link)))
        return true;
    }
  } catch {
    // A handler may throw anything, also a value whose getters throw.
  }
  return false;
}

/** A statement that exceeds its own `maxTimeMS` or `timeoutMS` may do so on every attempt, so that is not transient. */
function isHandlersDeadline(error: Failure): boolean {
  const isDeadline = mongoCodeOf(error) === MAX_TIME_EXPIRED || error.name === 'MongoOperationTimeoutError';
  return isDeadline && !error.errorLabels?.length;
}
