import { TailraceError, type HandlerFailure } from '@tailrace/core';
import { messageOf, quote } from '@tailrace/core/internal';

const ADVICE = {
  fail: 'Mend the cause and subscribe again: nothing has been skipped.',
  skip: 'It is skipped.',
  'dead-letter': 'It is kept as a dead letter: mend the cause and call deadLetters.retry().',
};

/** `call` says what was called, as in "onGap". */
export function handlerFailed(
  call: string,
  id: string,
  { error, attempts }: HandlerFailure,
  then: keyof typeof ADVICE,
) {
  const calls = attempts === 1 ? '1 attempt' : `${attempts} attempts`;
  const said = messageOf(error).replace(/\.$/, '');
  const message = `In ${quote(id)}, ${call} failed after ${calls}: ${said}. ${ADVICE[then]}`;
  return new TailraceError('HANDLER_FAILED', message, { cause: error });
}
