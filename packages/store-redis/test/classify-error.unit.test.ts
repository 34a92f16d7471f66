import { classifyRedisError, redisStore } from '@tailrace/store-redis';
import { expect, test } from 'vitest';

function failingWith(error) {
  const fail = () => Promise.reject(error);
  return redisStore({ status: 'ready', eval: fail, evalsha: fail });
}

test.for([
  ['NOAUTH Authentication required.', 'refused'],
  ['DENIED Redis is running in protected mode', 'refused'],
  ["ERR ACL failure in script: User ann has no permissions to run the 'hset' command", 'refused'],
  ['NOSCRIPT No matching script. Please use EVAL.', 'missing-script'],
  ['MOVED 3999 127.0.0.1:6381', 'invalid'],
  ["ERR unknown command 'evalsha'", 'invalid'],
  ['LOADING Redis is loading the dataset in memory', 'unavailable'],
  ['MISCONF Errors writing to the AOF file: No space left on device', 'unavailable'],
  ['NOREPLICAS Not enough good replicas to write.', 'unavailable'],
  ['ERR max number of clients reached', 'unavailable'],
  ['Too many Cluster redirections. Last error: ReplyError: MOVED 3999 127.0.0.1:6381', 'unknown'],
  ['getaddrinfo ENOTFOUND password-cache', 'unknown'],
])('"%s" is %s', ([message, kind]) => {
  expect(classifyRedisError(new Error(message))).toBe(kind);
});

test('any thrown value is classified, and the store passes it on', async () => {
  const { proxy: revoked, revoke } = Proxy.revocable({}, {});
  revoke();
  const unreadable = new Proxy({}, { get: () => expect.unreachable() });
  for (const thrown of [undefined, null, 7, Symbol('s'), revoked, unreadable, new Error('ERR '.repeat(10_000_000))]) {
    expect(classifyRedisError(thrown)).toBe('unknown');
    expect(
      await failingWith(thrown)
        .get('a')
        .catch((error) => error === thrown),
    ).toBe(true);
  }
});

test('an error that cannot be marked as permanent is wrapped', async () => {
  const cause = Object.freeze(new Error('WRONGTYPE Operation against a key holding the wrong kind of value'));
  await expect(failingWith(cause).get('a')).rejects.toMatchObject({ permanent: true, cause });
});
