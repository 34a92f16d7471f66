import { messageOf, quote, TailraceError } from '@tailrace/core';
import type { Failure } from './caller.js';

/** `call` says what was called, as in "onGap". */
export function handlerFailed(call: string, id: string, { error, attempts }: Failure, then: 'fail' | 'skip') {
  const calls = attempts === 1 ? '1 attempt' : `${attempts} attempts`;
  const advice = then === 'skip' ? 'It is skipped.' : 'Mend the cause and subscribe again: nothing has been skipped.';
  const message = `In ${quote(id)}, ${call} failed after ${calls}: ${messageOf(error)}. ${advice}`;
  return new TailraceError('HANDLER_FAILED', message, { cause: error });
}
