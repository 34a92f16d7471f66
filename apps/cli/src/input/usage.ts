import { TailraceError } from '@tailrace/core';

/** `message` should give the cause and the fix. */
export function usageError(message: string): TailraceError {
  return new TailraceError('INVALID_OPTIONS', message);
}
