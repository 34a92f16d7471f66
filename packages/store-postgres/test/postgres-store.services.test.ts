// oxlint-disable vitest/expect-expect -- it does not see the assertions in expectCompareAndSet
import { inspect } from 'node:util';
import { postgresStore, postgresStoreSql } from '@tailrace/store-postgres';
import { startPostgres, uniqueName, until } from '@tailrace/test-rig';
import { Client, Pool } from 'pg';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';

let server;
beforeAll(async () => void (server = await startPostgres()));
afterAll(() => server?.stop());

const record = (key, revision = 'r1', value = 'v') => ({ key, revision, value });
const failureOf = (call) =>
  call.then(
    () => expect.unreachable(),
    (error) => error,
  );
const permanent = (message) => ({ permanent: true, message: expect.stringMatching(message) });

async function keysOf(store, prefix) {
  const keys = [];
  for await (const { key } of store.list(prefix)) keys.push(key);
  return keys;
}

function connect(urlParts = {}) {
  const pool = new Pool({ connectionString: Object.assign(new URL(server.url), urlParts).href });
  pool.on('error', () => {});
  onTestFinished(() => (pool.ending ? undefined : pool.end()));
  return pool;
}

async function connectOne() {
  const client = new Client(server.url).on('error', () => {});
  await client.connect();
  onTestFinished(() => client.end());
  return client;
}

const fresh = (database = connect()) => postgresStore(database, { table: uniqueName('test') });

async function newUser() {
  const username = uniqueName('user');
  await connect().query(`CREATE USER ${username} PASSWORD 'right-secret'`);
  return { username, password: 'right-secret' };
}

async function expectCompareAndSet(store) {
  const second = record('a', 'r2', `'é"\\\n😀`);
  expect(await store.get('a')).toBeUndefined();
  expect(await store.put(record('a'), 'r0')).toBe(false);
  expect(await store.put(record('a'), undefined)).toBe(true);
  expect(await store.put(second, undefined)).toBe(false);
  expect(await store.put(second, 'r1')).toBe(true);
  expect(await store.get('a')).toEqual(second);
  expect(await keysOf(store, '')).toEqual(['a']);
  expect(await store.delete('a', 'r1')).toBe(false);
  expect(await store.delete('a', 'r2')).toBe(true);
  const writes = [['a'], ['b', 'r0']].map(([key, expected]) => ({ record: record(key), expected }));
  expect(await store.putMany(writes)).toEqual([true, false]);
  expect(await store.delete('a', 'r1')).toBe(true);
}

test('batches that name their keys in opposite orders, and update what the other creates, do not deadlock', async () => {
  const [pool, table] = [connect(), uniqueName('test')];
  const store = postgresStore(pool, { table });
  const keys = ['a', 'b', 'c', 'd'];
  await store.putMany(keys.map((key) => ({ record: record(key), expected: undefined })));
  // Each row then takes so long that two statements always overlap.
  await pool.query(`
    CREATE FUNCTION ${table}_slow() RETURNS trigger AS 'BEGIN PERFORM pg_sleep(0.03); RETURN NEW; END' LANGUAGE plpgsql;
    CREATE TRIGGER slow BEFORE INSERT OR UPDATE ON ${table} FOR EACH ROW EXECUTE FUNCTION ${table}_slow()`);
  const race = async (...calls) => {
    const writesOf = (call) => call.map(([key, expected]) => ({ record: record(key, `after ${expected}`), expected }));
    return (await Promise.all(calls.map((call) => store.putMany(writesOf(call))))).flat().filter(Boolean).length;
  };

  const updates = keys.map((key) => [key, 'r1']);
  expect(await race(updates, updates.toReversed())).toBe(4);
  const inserts = keys.map((key) => [`new ${key}`]);
  expect(await race(inserts, inserts.toReversed())).toBe(4);
  expect(await race([['a', 'after r1'], ['b']], [['b', 'after r1'], ['a']])).toBe(2);
});

test('it compares and sets on a pool', () => expectCompareAndSet(fresh()));

test('it compares and sets on one client', async () => expectCompareAndSet(fresh(await connectOne())));

test.for([
  ['a pool', connect],
  ['one client', connectOne],
] as const)('one of many racing writes wins on %s', async ([, open]) => {
  const store = fresh(await open());
  await store.put(record('a', 'first'), undefined);
  const wins = await Promise.all(
    Array.from({ length: 10 }, (_, index) => store.put(record('a', `r${index}`), 'first')),
  );
  expect(wins.filter(Boolean)).toHaveLength(1);
});

test('many processes that start at once share one new table', async () => {
  const clients = await Promise.all(Array.from({ length: 8 }, connectOne));
  for (let round = 0; round < 20; round++) {
    const table = uniqueName('race');
    const wins = await Promise.all(
      clients.map((client) => postgresStore(client, { table }).put(record('a'), undefined)),
    );
    expect(wins.filter(Boolean)).toHaveLength(1);
  }
});

test('a creation that waits for a migration goes on when that commits', async () => {
  const [migration, pool, table] = [await connectOne(), connect(), uniqueName('test')];
  await migration.query(`BEGIN; ${postgresStoreSql({ table })}`);
  const put = postgresStore(pool, { table }).put(record('a'), undefined);
  await until(async () => (await pool.query('SELECT FROM pg_locks WHERE NOT granted')).rowCount);
  await migration.query('COMMIT');
  expect(await put).toBe(true);
});

test('a user who may not create is UNAUTHORIZED until the table exists and is granted', async () => {
  const [user, table] = [await newUser(), uniqueName('test')];
  const store = postgresStore(connect(user), { table });
  await expect(store.get('a')).rejects.toThrow(/^UNAUTHORIZED.*postgresStoreSql/);
  await connect().query(postgresStoreSql({ table }));
  await expect(keysOf(store, '')).rejects.toMatchObject({ code: 'UNAUTHORIZED' });
  await connect().query(`GRANT SELECT, INSERT, UPDATE, DELETE ON ${table} TO ${user.username}`);
  await expectCompareAndSet(store);
});

test.for(['wrong-secret', ''])('the password "%s" is UNAUTHORIZED, and is nowhere in the error', async (password) => {
  const error = await failureOf(fresh(connect({ password })).get('a'));
  expect(error.code).toBe('UNAUTHORIZED');
  expect(inspect(error, { depth: null })).not.toContain('wrong-secret');
});

test('with createTable: false a missing table is a permanent error that says what to do', async () => {
  const store = postgresStore(connect(), { table: 'absent', createTable: false });
  await expect(store.get('a')).rejects.toMatchObject(permanent(/"absent".*postgresStoreSql/));
});

test('a table that is dropped while in use is made again, as a store that has lost its records', async () => {
  const pool = connect();
  const store = postgresStore(pool, { table: 'dropped' });
  for (const [call, answer] of [
    [() => store.get('a'), undefined],
    [() => store.put(record('a', 'r2'), 'r1'), false],
    [() => store.delete('a', 'r1'), false],
    [() => keysOf(store, ''), []],
  ] as const) {
    expect(await store.put(record('a'), undefined)).toBe(true);
    await pool.query('DROP TABLE dropped');
    expect(await call()).toEqual(answer);
  }
});

test('a dropped table that the store may not create is a permanent error', async () => {
  const [pool, user, table] = [connect(), await newUser(), uniqueName('test')];
  await pool.query(`${postgresStoreSql({ table })} GRANT ALL ON ${table} TO ${user.username}`);
  const stores = [postgresStore(pool, { table, createTable: false }), postgresStore(connect(user), { table })];
  for (const store of stores) await store.get('a');
  await pool.query(`DROP TABLE ${table}`);
  for (const store of stores) await expect(store.get('a')).rejects.toMatchObject(permanent(/dropped or renamed/));
});

test('it warns of a table that a crash or a closed connection empties, and of no other', async () => {
  const [pool, client, table] = [connect(), await connectOne(), uniqueName('Test')];
  const store = postgresStore(connect(await newUser()), { table, schema: 'public' });
  expect(await store.warnings()).toEqual([]);
  await pool.query(postgresStoreSql({ table }));
  expect(await store.warnings()).toEqual([]);
  await pool.query(`ALTER TABLE "${table}" SET UNLOGGED`);
  expect(await store.warnings()).toEqual([expect.stringContaining(`ALTER TABLE "public"."${table}" SET LOGGED`)]);
  await client.query(postgresStoreSql({ table: 'brief' }).replace('CREATE', 'CREATE TEMPORARY'));
  expect(await postgresStore(client, { table: 'brief' }).warnings()).toEqual([expect.stringContaining('temporary')]);
  expect(await fresh(connect({ password: 'wrong-secret' })).warnings()).toEqual([]);
});

test('it warns of a server without fsync', async () => {
  const pool = connect();
  const set = (setting) => pool.query(`ALTER SYSTEM ${setting}`).then(() => pool.query('SELECT pg_reload_conf()'));
  await set('SET fsync = off');
  const warning = await until(async () => (await fresh(pool).warnings())[0]).finally(() => set('RESET fsync'));
  expect(warning).toContain('fsync off');
});

test('a list of keys receives no values', async () => {
  const client = await connectOne();
  const store = fresh(client);
  for (const key of ['a/root', 'a/dead']) await store.put(record(key, 'r1', 'x'.repeat(100_000)), undefined);
  const before = client.connection.stream.bytesRead;
  const listed = [];
  for await (const each of store.listKeys('a/', '/root')) listed.push(each);
  expect(listed).toEqual([{ key: 'a/root', revision: 'r1' }]);
  expect(client.connection.stream.bytesRead - before).toBeLessThan(1000);
});

test('a missing database or schema, and a table of another shape, are permanent errors', async () => {
  const pool = connect();
  await pool.query('CREATE TABLE theirs (id int)');
  await expect(fresh(connect({ pathname: '/absent' })).get('a')).rejects.toMatchObject(permanent(/absent/));
  await expect(postgresStore(pool, { schema: 'absent' }).get('a')).rejects.toMatchObject(permanent(/absent/));
  await expect(postgresStore(pool, { table: 'theirs' }).get('a')).rejects.toMatchObject(permanent(/key/));
});

test('names are taken as they are written', async () => {
  const pool = connect();
  await pool.query('CREATE SCHEMA "My.Schema"');
  await expectCompareAndSet(postgresStore(pool, { schema: 'My.Schema', table: 'a"; $1 --' }));
  const { rows } = await pool.query("SELECT tablename FROM pg_tables WHERE schemaname = 'My.Schema'");
  expect(rows).toEqual([{ tablename: 'a"; $1 --' }]);
});

test('a prefix is exact and never a pattern, also in a database that sorts by language', async () => {
  await connect().query("CREATE DATABASE english TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en'");
  const store = fresh(connect({ pathname: '/english' }));
  for (const key of ['a%', 'a%\u007f', 'a%z', 'A%', 'ab', 'a_', 'a\\b']) await store.put(record(key), undefined);
  expect(await keysOf(store, 'a%')).toEqual(['a%', 'a%z', 'a%\u007f']);
  expect(await keysOf(store, 'a_')).toEqual(['a_']);
  expect(await keysOf(store, 'a\\')).toEqual(['a\\b']);
});

test('a list of several pages is whole, and uses the index', async () => {
  const pool = connect();
  await pool.query(`${postgresStoreSql({ table: 'large' })}
    INSERT INTO large SELECT n % 40 || '/' || n, 'r1', 'v' FROM generate_series(1, 40 * 512) n; ANALYZE large`);
  const plans = [];
  async function query(text, values) {
    plans.push(JSON.stringify((await pool.query(`EXPLAIN ${text}`, values)).rows));
    return pool.query(text, values);
  }
  const keys = await keysOf(postgresStore({ query }, { table: 'large' }), '7/');
  expect([keys.length, new Set(keys).size]).toEqual([512, 512]);
  expect(plans).toEqual(Array(3).fill(expect.stringMatching(/large_pkey.*Index Cond/)));
});

test('a pool that has ended is a permanent error', async () => {
  const pool = connect();
  await pool.end();
  await expect(fresh(pool).get('a')).rejects.toMatchObject({ permanent: true });
});

test('after a crash a pool goes on with its records, and a single client fails for good', async () => {
  const [pooled, single] = [fresh(), fresh(await connectOne())];
  await pooled.put(record('a'), undefined);
  await server.kill();
  expect((await failureOf(pooled.get('a'))).permanent).toBeUndefined();
  await server.restart();
  expect(await pooled.get('a')).toEqual(record('a'));
  await expect(single.get('a')).rejects.toMatchObject({ permanent: true });
});

test('wrong arguments are refused by name, and a URL is not repeated', () => {
  const pool = connect();
  expect(() => postgresStore(pool, { tabel: 'a' })).toThrow(/INVALID_OPTIONS.*tabel/);
  expect(() => postgresStoreSql({ shema: 'a' })).toThrow(/INVALID_OPTIONS.*shema/);
  expect(() => postgresStore(pool, { createTable: 'no' })).toThrow(/INVALID_OPTIONS: createTable/);
  for (const table of ['', 'é'.repeat(32), 'a\0', 7])
    expect(() => postgresStore(pool, { table })).toThrow(/INVALID_OPTIONS: table/);
  expect(() => postgresStore(server.url)).toThrow(/^INVALID_OPTIONS(?!.*@)/);
});
