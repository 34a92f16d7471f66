import { isTailraceError, TailraceError } from '@tailrace/starter';

/** Puts the handler's name into the error with which its subscription is refused, since the user has only written a decorator. */
export async function namingRefusal<T>(handler: string, subscribing: Promise<T>): Promise<T> {
  try {
    return await subscribing;
  } catch (cause) {
    if (!isTailraceError(cause)) throw cause;
    const reason = cause.message.replace(`${cause.code}: `, '');
    throw new TailraceError(cause.code, `${handler} cannot subscribe. ${reason}`, { cause });
  }
}
