import { TailraceError } from '@tailrace/core';
import { errorFields, quote } from '@tailrace/core/internal';
import { ANYONE, type RemoteFailure, type StoredMessage } from '../format/message.js';

/** What the requester is told of anything that a handler has thrown. The stack stays in the process that it describes. */
export function remoteFailureOf(error: unknown): RemoteFailure {
  const { name, message, code } = errorFields(typeof error === 'string' ? { message: error } : error);
  return { name, message, ...(code !== undefined && { code }) };
}

export function remoteError({ topic, sender }: StoredMessage, { message, ...fields }: RemoteFailure): TailraceError {
  const { code } = fields;
  const cause = Object.assign(new Error(message), fields, { stack: `${fields.name}: ${message}` });
  const coded = code === undefined || message.includes(String(code)) ? message : `${message} (code ${code})`;
  return new TailraceError('REMOTE_ERROR', `${quote(sender)} has answered ${quote(topic)} with an error: ${coded}`, {
    cause,
  });
}

export function requestTimeout(
  { topic, to }: Pick<StoredMessage, 'topic' | 'to'>,
  timeoutMs: number,
  isSent: boolean,
): TailraceError {
  const who = to === ANYONE ? 'a process answers this topic' : `${quote(to)} is running and answers this topic`;
  const advice = isSent
    ? `Check with peers() that ${who}, or raise timeout.`
    : 'MongoDB has not confirmed the request in that time. Check MongoDB, or raise timeout.';
  return new TailraceError('REQUEST_TIMEOUT', `${quote(topic)} has had no answer in ${timeoutMs} ms. ${advice}`);
}

export function handlerTimeout(ms: number): TailraceError {
  return new TailraceError('HANDLER_TIMEOUT', `The handler took more than ${ms} ms. Raise timeout, or speed it up.`);
}

/** The reason of the handler's signal. */
export function requestExpired(): TailraceError {
  return new TailraceError('REQUEST_TIMEOUT', 'The request has expired, so its sender no longer waits for the answer.');
}

export function notARequest(): TailraceError {
  return new TailraceError(
    'INVALID_DOCUMENT',
    'The document has no expiresAt, so no bus has written it. Use bus.request().',
  );
}
