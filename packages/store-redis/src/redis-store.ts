import { TailraceError, wrappable, type CheckpointStore, type StoreRecord } from '@tailrace/core';
import { checkKeys, invalidOption } from '@tailrace/core/internal';
import { classifyRedisError } from './classify-error.js';
import { entryOf, headOf, recordOf } from './entry.js';
import { loginWatch } from './login-watch.js';
import type { RedisLike } from './redis-like.js';
import { DELETE, GET, LIST, LIST_KEYS, PUT, type Page, type Script } from './scripts.js';
import { readSettings } from './settings.js';
import { translateError } from './translate-error.js';
import { warningsOf } from './warnings.js';

export interface RedisStoreOptions {
  /** The store's keys are `{<prefix>}:records` and `{<prefix>}:keys`. `'tailrace'` by default. */
  readonly prefix?: string;
}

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
        if (classifyRedisError(error) !== 'missing-script') throw error;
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

  async function* pages(script: Script, prefix: string, suffix: string): AsyncIterable<StoreRecord> {
    for (let from = `[${prefix}`; ;) {
      const [entries, last] = (await run(script, prefix, from, suffix)) as Page;
      for (const [key, entry] of entries) yield recordOf(key, entry);
      if (last === undefined) return;
      from = `(${last}`;
    }
  }

  return wrappable({
    name: 'redisStore',

    async get(key) {
      const entry = await run(GET, key);
      return typeof entry === 'string' ? recordOf(key, entry) : undefined;
    },

    put: (record, expected) => write(PUT, record.key, expected === undefined ? '' : headOf(expected), entryOf(record)),

    delete: (key, expected) => write(DELETE, key, headOf(expected)),

    list: (prefix) => pages(LIST, prefix, ''),

    async *listKeys(prefix, suffix) {
      for await (const { key, revision } of pages(LIST_KEYS, prefix, suffix)) yield { key, revision };
    },

    async warnings() {
      try {
        // A cluster knows its nodes only once it has connected.
        if (client.isCluster) await run(GET, '');
        return warningsOf(await readSettings(client));
      } catch {
        // A server that cannot be asked shows that in the store's other calls.
        return [];
      }
    },
  });
}
