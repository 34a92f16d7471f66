// oxlint-disable vitest/expect-expect -- it does not see the assertions in expectCompareAndSet
import { inspect } from 'node:util';
import { redisStore } from '@tailrace/store-redis';
import { startRedis, uniqueName, until } from '@tailrace/test-rig';
import { Cluster, Redis } from 'ioredis';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';

const record = (key, revision = 'r1', value = 'v') => ({ key, revision, value });
const failureOf = (call) =>
  call.then(
    () => expect.unreachable(),
    (error) => error,
  );

async function keysOf(store, prefix) {
  const keys = [];
  for await (const { key } of store.list(prefix)) keys.push(key);
  return keys;
}

async function listedKeys(store, prefix, suffix) {
  const listed = [];
  for await (const { key } of store.listKeys(prefix, suffix)) listed.push(key);
  return listed;
}

function held(client) {
  client.on('error', () => {});
  onTestFinished(() => client.disconnect());
  return client;
}

const RISKY = ['maxmemory-policy', 'allkeys-lru', 'appendonly', 'no', 'save', ''];
const saying = (...parts) => parts.map((part) => expect.stringContaining(part));

async function expectCompareAndSet(store) {
  const second = record('a', 'r2', '"é"\n\u0000😀');
  expect(await store.get('a')).toBeUndefined();
  expect(await store.put(record('a'), 'r0')).toBe(false);
  expect(await store.put(record('a'), undefined)).toBe(true);
  expect(await store.put(second, undefined)).toBe(false);
  expect(await store.put(second, 'r')).toBe(false);
  expect(await store.put(second, 'r1')).toBe(true);
  expect(await store.get('a')).toEqual(second);
  expect(await keysOf(store, '')).toEqual(['a']);
  expect(await store.delete('a', 'r1')).toBe(false);
  expect(await store.delete('a', 'r2')).toBe(true);
  expect(await store.delete('a', 'r2')).toBe(false);
  expect(await keysOf(store, '')).toEqual([]);
  const writes = [['{a}'], ['{b}', 'r0'], ['{c}']].map(([key, expected]) => ({ record: record(key), expected }));
  expect(await store.putMany(writes)).toEqual([true, false, true]);
  expect([await store.delete('{a}', 'r1'), await store.delete('{c}', 'r1')]).toEqual([true, true]);
}

describe('on one server', () => {
  let server;
  beforeAll(async () => void (server = await startRedis()));
  afterAll(() => server?.stop());

  const connect = (options = {}) => held(new Redis(server.url, options));
  const fresh = (client = connect()) => redisStore(client, { prefix: uniqueName('test') });

  async function userWith(...rules) {
    const username = uniqueName('user');
    await connect().acl('SETUSER', username, 'on', '>right-secret', '+info', ...rules);
    return { username, password: 'right-secret' };
  }

  test.for([
    {},
    { keyPrefix: 'app:' },
    { stringNumbers: true },
    { enableAutoPipelining: true },
    { protocol: 2 },
    { replyMapping: 'resp3' },
  ])('it compares and sets on a client with %o', (options) => expectCompareAndSet(fresh(connect(options))));

  test("its two keys come under the client's keyPrefix, and go with the last record", async () => {
    const store = redisStore(connect({ keyPrefix: 'shop:' }));
    await store.put(record('a'), undefined);
    expect((await connect().keys('shop:*')).sort()).toEqual(['shop:{tailrace}:keys', 'shop:{tailrace}:records']);
    await store.delete('a', 'r1');
    expect(await connect().keys('shop:*')).toEqual([]);
  });

  test('one of many racing clients wins', async () => {
    const stores = Array.from({ length: 8 }, () => redisStore(connect(), { prefix: 'race' }));
    const wins = await Promise.all(stores.map((store, index) => store.put(record('a', `r${index}`), undefined)));
    expect(wins.filter(Boolean)).toHaveLength(1);
  });

  test('a prefix is never a pattern', async () => {
    const store = fresh();
    for (const key of ['a*', 'a*\u007f', 'ab', 'A*', 'a[b]', '[a', '(a']) await store.put(record(key), undefined);
    expect(await keysOf(store, 'a*')).toEqual(['a*', 'a*\u007f']);
    expect(await keysOf(store, 'a[')).toEqual(['a[b]']);
    expect(await keysOf(store, '(')).toEqual(['(a']);
    expect(await keysOf(store, '?')).toEqual([]);
  });

  test('a list of several pages is whole though its records are deleted on the way', async () => {
    const store = fresh();
    const keys = Array.from({ length: 384 }, (_, index) => `k/${1000 + index}`);
    await Promise.all(keys.map((key) => store.put(record(key), undefined)));
    const listed = [];
    for await (const { key } of store.list('k/')) if (await store.delete(key, 'r1')) listed.push(key);
    expect(listed).toEqual(keys);
  });

  test('a list reads only its own records, however full the server and the store are', async () => {
    const client = connect();
    const store = fresh(client);
    await client.eval("for i = 1, 20000 do redis.call('SET', 'members/' .. i, i) end", 0);
    await Promise.all(Array.from({ length: 500 }, (_, index) => store.put(record(`other/${index}`), undefined)));
    await store.put(record('members/1'), undefined);
    await keysOf(store, 'none');
    await client.config('RESETSTAT');
    expect(await keysOf(store, 'members/')).toEqual(['members/1']);
    const calls = Array.from(
      (await client.info('commandstats')).matchAll(/cmdstat_(\w+):calls=(\d+)/g),
      ([, name, count]) => [name, count],
    );
    expect(Object.fromEntries(calls)).toEqual({ evalsha: '1', zcard: '1', hlen: '1', zrangebylex: '1', hget: '1' });
  });

  test('a list of keys receives no values', async () => {
    const client = connect();
    const store = fresh(client);
    for (const key of ['a/root', 'a/dead']) await store.put(record(key, 'r1', 'x'.repeat(100_000)), undefined);
    const before = client.stream.bytesRead;
    expect(await listedKeys(store, 'a/', '/root')).toEqual(['a/root']);
    expect(client.stream.bytesRead - before).toBeLessThan(1000);
  });

  test('a list builds the set of keys again once that alone is lost, also after later writes', async () => {
    const client = connect();
    const store = redisStore(client, { prefix: 'unindexed' });
    for (const key of ['a', 'b']) await store.put(record(key), undefined);
    await client.del('{unindexed}:keys');
    await store.put(record('c'), undefined);
    expect(await keysOf(store, '')).toEqual(['a', 'b', 'c']);
    await client.del('{unindexed}:keys');
    expect(await listedKeys(store, '', 'b')).toEqual(['b']);
  });

  test('once the hash alone is lost the store is empty, and a list clears the keys that are left', async () => {
    const client = connect();
    const store = redisStore(client, { prefix: 'emptied' });
    await Promise.all(Array.from({ length: 300 }, (_, index) => store.put(record(`k${index}`), undefined)));
    await client.del('{emptied}:records');
    expect([await store.get('k1'), await store.put(record('k1', 'r2'), 'r1')]).toEqual([undefined, false]);
    expect(await store.put(record('k99'), undefined)).toBe(true);
    expect(await keysOf(store, '')).toEqual(['k99']);
    expect(await client.zrange('{emptied}:keys', 0, -1)).toEqual(['k99']);
    await client.del('{emptied}:records');
    expect(await listedKeys(store, '', '')).toEqual([]);
  });

  test('an entry that something else wrote is a CORRUPT_RECORD', async () => {
    const client = connect();
    await client.hset('{damaged}:records', 'a', '12\n{}');
    await expect(redisStore(client, { prefix: 'damaged' }).get('a')).rejects.toMatchObject({ code: 'CORRUPT_RECORD' });
  });

  test('a user who may not repair the set of keys can still use the store', async () => {
    const commands = ['eval', 'evalsha', 'hget', 'hset', 'hdel', 'zadd', 'zrem', 'zrangebylex'];
    const user = await userWith('~{narrow}:*', ...commands.map((command) => `+${command}`));
    await expectCompareAndSet(redisStore(connect(user), { prefix: 'narrow' }));
  });

  test.for([
    ['scripts', '~* +@all -@scripting'],
    ['the keys', '~other:* +@all'],
    ['a command inside the script', '~* +@all -hset'],
  ])('a user without the right to %s is UNAUTHORIZED', async ([, rules]) => {
    const store = fresh(connect(await userWith(...rules.split(' '))));
    await expect(store.put(record('a'), undefined)).rejects.toMatchObject({ code: 'UNAUTHORIZED' });
  });

  test.for([2, 3])('a wrong password is UNAUTHORIZED in protocol %i, and is nowhere in the error', async (protocol) => {
    const user = await userWith('~*', '+@all');
    const error = await failureOf(fresh(connect({ ...user, password: 'wrong-secret', protocol })).get('a'));
    expect(error.code).toBe('UNAUTHORIZED');
    expect(inspect(error, { depth: null })).not.toContain('wrong-secret');
  });

  test("another program's key is a permanent error, and is left alone", async () => {
    const client = connect();
    await client.set('{taken}:records', 'theirs');
    await expect(redisStore(client, { prefix: 'taken' }).put(record('a'), undefined)).rejects.toMatchObject({
      permanent: true,
    });
    expect(await client.get('{taken}:records')).toBe('theirs');
  });

  test('a client that has ended is a permanent error', async () => {
    const client = connect();
    await client.quit();
    await until(() => client.status === 'end');
    await expect(fresh(client).get('a')).rejects.toMatchObject({ permanent: true });
  });

  test('a full server is an error to repeat, and changes nothing', async () => {
    const client = connect();
    const store = fresh(client);
    await client.config('SET', 'maxmemory', '1');
    const error = await failureOf(store.put(record('a'), undefined)).finally(() =>
      client.config('SET', 'maxmemory', '0'),
    );
    expect(error.message).toContain('OOM');
    expect(error.permanent).toBeUndefined();
    expect(await store.get('a')).toBeUndefined();
  });

  test('a replica reports no conflict, but an error to repeat', async () => {
    await using replica = await startRedis();
    const client = held(new Redis(replica.url));
    await client.replicaof('127.0.0.1', server.port);
    const error = await failureOf(fresh(client).put(record('a', 'r2'), 'r1'));
    expect(error.message).toContain('READONLY');
    expect(error.permanent).toBeUndefined();
  });

  test('an outage is an error to repeat, and the restarted server has the records but not the scripts', async () => {
    const client = connect({ maxRetriesPerRequest: 0, retryStrategy: () => 20 });
    const store = fresh(client);
    await store.put(record('a'), undefined);
    await server.kill();
    expect((await failureOf(store.get('a'))).permanent).toBeUndefined();
    await server.restart();
    await until(() => client.status === 'ready');
    expect(await store.put(record('a', 'r2'), 'r1')).toBe(true);
    expect(await client.info('errorstats')).toContain('NOSCRIPT');
  });
});

describe('its warnings', () => {
  let server;
  beforeAll(async () => void (server = await startRedis()));
  afterAll(() => server?.stop());

  const connect = (options = {}) => held(new Redis(server.url, options));

  test.for([
    ['volatile-lru', 'yes', '', []],
    ['noeviction', 'no', '3600 1', []],
    ['allkeys-lfu', 'no', '3600 1', ['"allkeys-lfu"']],
    ['noeviction', 'no', '', ['no persistence']],
  ] as const)('with %s, appendonly %s and save "%s"', async ([policy, appendonly, save, parts]) => {
    await connect().config('SET', 'maxmemory-policy', policy, 'appendonly', appendonly, 'save', save);
    for (const options of [{}, { protocol: 2 }, { replyMapping: 'resp3' }, { enableAutoPipelining: true }]) {
      expect(await redisStore(connect(options)).warnings()).toEqual(saying(...parts));
    }
  });

  test.for([
    ['-config', ['"allkeys-lru"', 'does not say whether it saves snapshots']],
    ['-info', ['"allkeys-lru"', 'no persistence']],
    ['-info -config', []],
  ] as const)('for a user with %s', async ([rules, parts]) => {
    const [client, username] = [connect(), uniqueName('user')];
    await client.config('SET', ...RISKY);
    await client.acl('SETUSER', username, 'on', '>secret', '~*', '+@all', ...rules.split(' '));
    const store = redisStore(connect({ username, password: 'secret', enableReadyCheck: false }));
    expect(await store.warnings()).toEqual(saying(...parts));
  });
});

describe('on a cluster', () => {
  let server;
  beforeAll(async () => void (server = await startRedis({ cluster: true })));
  afterAll(() => server?.stop());

  const connect = (options = {}) => held(new Cluster([server.url], options));

  test.for([{}, { keyPrefix: 'app:' }, { keyPrefix: '{app}:' }, { scaleReads: 'all' }, { enableAutoPipelining: true }])(
    'it compares and sets in the slots of every node with %o',
    async (options) => {
      const client = connect(options);
      for (const prefix of ['a', 'b', 'c']) await expectCompareAndSet(redisStore(client, { prefix }));
    },
  );

  test("braces in a record's key do not move it to another slot", async () => {
    const store = redisStore(connect());
    for (const key of ['{a}', '{b}', '{c}']) await store.put(record(key), undefined);
    expect(await keysOf(store, '{')).toEqual(['{a}', '{b}', '{c}']);
  });

  test('a keyPrefix that undoes the hash tag is a permanent error', async () => {
    await expect(redisStore(connect({ keyPrefix: '{}' })).get('a')).rejects.toMatchObject({ permanent: true });
  });

  test("a plain client on another slot's node is a permanent error", async () => {
    await expect(redisStore(held(new Redis(server.url)), { prefix: 'a' }).get('a')).rejects.toMatchObject({
      permanent: true,
    });
  });

  test('a wrong password is UNAUTHORIZED', async () => {
    const client = connect({ redisOptions: { username: 'nobody', password: 'wrong-secret' } });
    const error = await failureOf(redisStore(client).get('a'));
    expect(error.code).toBe('UNAUTHORIZED');
    expect(inspect(error, { depth: null })).not.toContain('wrong-secret');
    expect(client.listenerCount('node error')).toBe(0);
  });

  test('records outlive a restart of every node', async () => {
    await redisStore(connect()).put(record('kept'), undefined);
    await server.restart();
    expect(await redisStore(connect()).get('kept')).toEqual(record('kept'));
  });

  test('it warns once of a setting, whichever primaries have it', async () => {
    const client = connect();
    expect(await redisStore(client).warnings()).toEqual([]);
    for (const node of client.nodes('master').slice(1)) await node.config('SET', ...RISKY);
    expect(await redisStore(connect({ lazyConnect: true })).warnings()).toEqual(saying('allkeys', 'no persistence'));
  });
});

test('wrong arguments are refused by name, and a URL is not repeated', () => {
  const client = new Redis({ lazyConnect: true });
  expect(() => redisStore(client, { prefx: 'a' })).toThrow(/INVALID_OPTIONS.*prefx/);
  for (const prefix of ['', '{a}', 7]) expect(() => redisStore(client, { prefix })).toThrow(/INVALID_OPTIONS: prefix/);
  expect(() => redisStore('redis://:secret@cache')).toThrow(/^INVALID_OPTIONS(?!.*secret)/);
});
