import { checkKeys, invalidOption, messageOf, TailraceError } from '@tailrace/core';
import type { CheckpointStore } from '@tailrace/core';
import { entryOf, headOf, recordOf } from './entry.js';
import { loginWatch } from './login-watch.js';
import type { RedisLike } from './redis-like.js';
import { DELETE, GET, LIST, PUT, type Script } from './scripts.js';
import { translateError } from './translate-error.js';

export interface RedisStoreOptions {
  /** The store's keys are `{<prefix>}:records` and `{<prefix>}:keys`. `'tailrace'` by default. */
  readonly prefix?: string;
}

/** Redis does nothing else while a script runs, and a value may be 256 KiB. */
const PAGE_SIZE = 128;

/** The client stays the caller's: it is never changed or closed here. */
export function redisStore(client: RedisLike, options: RedisStoreOptions = {}): CheckpointStore {
  if (typeof client?.evalsha !== 'function' || typeof client.eval !== 'function') {
    throw new TailraceError('INVALID_OPTIONS', 'redisStore() takes an ioredis client, such as new Redis(url).');
  }
  checkKeys('redisStore', options, ['prefix']);
  const { prefix: name = 'tailrace' } = options;
  if (typeof name !== 'string' || !/^[^{}]+$/.test(name)) throw invalidOption('prefix', 'a name without braces', name);
  // The braces put both keys in one slot of a cluster.
  const keys = [`{${name}}:records`, `{${name}}:keys`];
  const watched = loginWatch(client);

  function run({ text, digest }: Script, ...args: string[]): Promise<unknown> {
    return watched(client.evalsha(digest, keys.length, ...keys, ...args))
      .catch((error: unknown) => {
        // A server forgets its scripts when it restarts.
        if (!messageOf(error).startsWith('NOSCRIPT')) throw error;
        return client.eval(text, keys.length, ...keys, ...args);
      })
      .catch((error: unknown) => {
        throw translateError(error, client, keys);
      });
  }

  async function write(script: Script, ...args: string[]): Promise<boolean> {
    // With `stringNumbers` the client gives the answer as text.
    return Number(await run(script, ...args)) === 1;
  }

  return {
    name: 'redisStore',

    async get(key) {
      const entry = await run(GET, key);
      return typeof entry === 'string' ? recordOf(key, entry) : undefined;
    },

    put: (record, expected) => write(PUT, record.key, expected === undefined ? '' : headOf(expected), entryOf(record)),

    delete: (key, expected) => write(DELETE, key, headOf(expected)),

    async *list(prefix) {
      for (let from = `[${prefix}`; ;) {
        const page = (await run(LIST, prefix, from, String(PAGE_SIZE))) as [key: string, entry: string][];
        for (const [key, entry] of page) {
          if (entry !== '') yield recordOf(key, entry);
          from = `(${key}`;
        }
        if (page.length < PAGE_SIZE) return;
      }
    },
  };
}
