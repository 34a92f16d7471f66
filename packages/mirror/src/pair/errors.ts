import { classifyMongoError, isTailraceError, TailraceError } from '@tailrace/core';
import { abortable, messageOf } from '@tailrace/core/internal';

/** Whether this user may not run the command, or this server does not offer it. */
export function isRefusal(error: unknown): boolean {
  return ['unauthorized', 'unsupported'].includes(classifyMongoError(error));
}

/** Awaits a call to the driver, and turns its error into a `TailraceError` that says which side failed. */
export async function translateErrors<T>(side: string, work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  signal?.throwIfAborted();
  try {
    return await (signal ? abortable(work(), signal) : work());
  } catch (cause) {
    signal?.throwIfAborted();
    if (isTailraceError(cause)) throw cause;
    const said = messageOf(cause).slice(0, 300);
    const kind = classifyMongoError(cause);
    if (kind === 'unauthorized') {
      const advice = 'Grant read on the source and readWrite on the target.';
      throw new TailraceError('UNAUTHORIZED', `${side} refuses this user. ${advice} It said: ${said}`, { cause });
    }
    if (kind === 'transient') {
      throw new TailraceError(
        'UNREACHABLE',
        `${side} does not answer, or cannot serve now. Check that it runs: ${said}`,
        { cause },
      );
    }
    throw new TailraceError('SOURCE_FAILED', `${side} gave an error: ${said}`, { cause });
  }
}
