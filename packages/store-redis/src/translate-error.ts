import { TailraceError } from '@tailrace/core';
import { fieldOf, messageOf, quote } from '@tailrace/core/internal';
import { classifyRedisError } from './classify-error.js';
import type { RedisLike } from './redis-like.js';

/** What to throw in place of an error of the client. */
export function translateError(thrown: unknown, client: RedisLike, keys: readonly string[]): unknown {
  if (typeof thrown !== 'object' || thrown === null) return thrown;
  const error = withoutLogin(thrown);
  const kind = classifyRedisError(error);
  if (kind === 'refused') {
    const message =
      `This Redis user may not keep positions in ${keys.map(quote).join(' and ')}. Check the credentials, and allow ` +
      'EVAL, EVALSHA, HGET, HSET, HDEL, HLEN, HKEYS, ZADD, ZREM, ZCARD and ZRANGEBYLEX on those keys. ' +
      `The server said: ${messageOf(error).slice(0, 200)}`;
    return new TailraceError('UNAUTHORIZED', message, { cause: error });
  }
  // A client that has ended never connects again by itself.
  if (kind !== 'invalid' && client.status !== 'end') return error;
  try {
    return Object.assign(error, { permanent: true });
  } catch {
    return Object.assign(new Error(messageOf(error), { cause: error }), { permanent: true });
  }
}

/** ioredis 5 attaches the failed command to its error, and a login's arguments hold the password. */
function withoutLogin(error: object): object {
  const command = fieldOf(fieldOf(error, 'command'), 'name');
  return command === 'auth' || command === 'hello' ? new Error(messageOf(error)) : error;
}
