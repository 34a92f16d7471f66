import { abortable, isTailraceError, messageOf, TailraceError } from '@tailrace/core';

/** A missing privilege, wrong credentials, and Atlas's code for both. */
const REFUSED = new Set([13, 18, 8000]);
const NO_ANSWER = /Network|ServerSelection|PoolCleared|Timeout/;

/** The server's error code, or NaN. By shape, since the error may come from another copy of the driver. */
export function codeOf(error: unknown): number {
  const code = (error as { code?: unknown } | undefined)?.code;
  return typeof code === 'number' ? code : NaN;
}

export function isRefusal(error: unknown): boolean {
  return REFUSED.has(codeOf(error));
}

/** Waits for the driver, and gives its error a code that says which side failed. */
export async function answerOf<T>(side: string, work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  signal?.throwIfAborted();
  try {
    return await (signal ? abortable(work(), signal) : work());
  } catch (cause) {
    signal?.throwIfAborted();
    if (isTailraceError(cause)) throw cause;
    const said = messageOf(cause).slice(0, 300);
    if (isRefusal(cause)) {
      const advice = 'Grant read on the source and readWrite on the target.';
      throw new TailraceError('UNAUTHORIZED', `${side} refuses this user. ${advice} It said: ${said}`, { cause });
    }
    if (NO_ANSWER.test((cause as Partial<Error> | undefined)?.name ?? '')) {
      throw new TailraceError('UNREACHABLE', `${side} does not answer. Check that it runs: ${said}`, { cause });
    }
    throw new TailraceError('SOURCE_FAILED', `${side} gave an error: ${said}`, { cause });
  }
}
