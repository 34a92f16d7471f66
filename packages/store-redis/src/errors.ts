import { TailraceError } from '@tailrace/core';
import { fieldOf, messageOf, quote } from '@tailrace/core/internal';
import { withoutPassword } from './driver-internals/failed-command.js';

/**
 * - `unavailable`: the server cannot serve the call now, but may do so later.
 * - `refused`: a login failed, or a right is missing.
 * - `missing-script`: the server has forgotten a script, as it does when it restarts.
 * - `invalid`: the same call would fail again.
 */
export type RedisErrorKind = 'unavailable' | 'refused' | 'missing-script' | 'invalid' | 'unknown';

/** The first word of an error reply is its code. */
const PREFIXES = new Map<string, RedisErrorKind>([
  ['NOAUTH', 'refused'],
  ['WRONGPASS', 'refused'],
  ['NOPERM', 'refused'],
  ['DENIED', 'refused'], // protected mode
  ['NOSCRIPT', 'missing-script'],
  ['WRONGTYPE', 'invalid'], // another program's key
  ['CROSSSLOT', 'invalid'],
  ['MOVED', 'invalid'], // a plain client on a cluster, since a Cluster follows it
  ['NOPROTO', 'invalid'],
  ['ASK', 'unavailable'],
  ['BUSY', 'unavailable'],
  ['CLUSTERDOWN', 'unavailable'],
  ['LOADING', 'unavailable'],
  ['MASTERDOWN', 'unavailable'],
  ['MISCONF', 'unavailable'], // a full disk
  ['NOREPLICAS', 'unavailable'],
  ['OOM', 'unavailable'],
  ['READONLY', 'unavailable'],
  ['TRYAGAIN', 'unavailable'],
]);

/**
 * Other errors have only the general code, so their text is matched. Before Redis 7, so has every error inside a
 * script.
 */
const GENERAL = 'ERR';
const PHRASES: readonly (readonly [phrase: string, kind: RedisErrorKind])[] = [
  ['ACL failure in script', 'refused'],
  ['user executing the script', 'refused'],
  ['invalid password', 'refused'],
  ['without any password configured', 'refused'],
  ['no password is set', 'refused'],
  ['WRONGTYPE', 'invalid'],
  ['unknown command', 'invalid'],
  ['Unknown Redis command called from', 'invalid'],
  ['max number of clients', 'unavailable'],
];

const LONGEST_TEXT = 500;

/** What an error of ioredis or Redis means. It takes any thrown value. */
export function classifyRedisError(error: unknown): RedisErrorKind {
  const message = fieldOf(error, 'message');
  const text = typeof message === 'string' ? message.slice(0, LONGEST_TEXT) : '';
  const prefix = text.split(' ', 1)[0]!;
  const kind = prefix === GENERAL ? PHRASES.find(([phrase]) => text.includes(phrase))?.[1] : PREFIXES.get(prefix);
  return kind ?? 'unknown';
}

/** Returns the error to throw when the client has failed with `thrown`. */
export function translateError(thrown: unknown, client: { readonly status: string }, keys: readonly string[]): unknown {
  if (typeof thrown !== 'object' || thrown === null) return thrown;
  const error = withoutPassword(thrown);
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
