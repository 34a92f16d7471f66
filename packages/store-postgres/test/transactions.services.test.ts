import { postgresStore } from '@tailrace/store-postgres';
import { startPostgres, uniqueName, until } from '@tailrace/test-rig';
import { Pool } from 'pg';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';

let server;
beforeAll(async () => void (server = await startPostgres()));
afterAll(() => server?.stop());

const OPTIONS = { key: 'key', idleMs: 10_000 };
const record = (revision) => ({ key: 'key', revision, value: 'v' });
const failureOf = (call) =>
  call.then(
    () => expect.unreachable(),
    (error) => error,
  );

async function scene(poolOptions = {}) {
  const pool = new Pool({ connectionString: server.url, ...poolOptions }).on('error', () => {});
  onTestFinished(() => pool.end());
  const table = uniqueName('store');
  const store = postgresStore(pool, { table });
  await store.put(record('r0'), undefined);
  await pool.query(`CREATE TABLE ${table}_counter AS SELECT 0 AS n`);
  const raise = (client) => client.query(`UPDATE ${table}_counter SET n = n + 1`);
  const state = async () => [(await pool.query(`TABLE ${table}_counter`)).rows[0].n, (await store.get('key')).revision];
  const attempt = (work, options = OPTIONS) => failureOf(store.transaction(work, options));
  return { pool, store, raise, state, attempt };
}

test('a write and a record commit together, and the timeout does not outlast them', async () => {
  const { pool, store, raise, state } = await scene();
  await store.transaction(async (client, put) => {
    await raise(client);
    expect([await put(record('r1'), 'stale'), await put(record('r1'), 'r0')]).toEqual([false, true]);
  }, OPTIONS);
  const { rows } = await pool.query('SHOW idle_in_transaction_session_timeout');
  expect([await state(), rows, pool.totalCount]).toEqual([
    [1, 'r1'],
    [{ idle_in_transaction_session_timeout: '0' }],
    1,
  ]);
});

test('a rejection rolls both back, and the handler cannot write afterwards', async () => {
  const { raise, state, attempt } = await scene();
  const error = new Error('no');
  let kept;
  const failure = await attempt(async (client, put) => {
    await raise((kept = client));
    await put(record('r1'), 'r0');
    throw error;
  });
  expect(failure).toBe(error);
  await expect(raise(kept)).rejects.toMatchObject({ code: 'INVALID_STATE' });
  expect(await state()).toEqual([0, 'r0']);
});

test('a rejection does not wait for a query that is still running', async () => {
  const { raise, state, attempt } = await scene();
  const slow = [];
  await attempt(async (client) => {
    await raise(client);
    slow.push(failureOf(client.query('SELECT pg_sleep(600)')));
    throw new Error('timed out');
  });
  expect((await slow[0]).message).toMatch(/terminated/);
  expect(await state()).toEqual([0, 'r0']);
});

test.for([
  ['swallows an error before the put', 'SELECT 1/0', true, /savepoint/],
  ['swallows an error before the commit', 'SELECT 1/0', false, /savepoint/],
  ['rolls back by itself', 'ROLLBACK', true, /may not send/],
] as const)('a handler that %s fails', async ([, statement, puts, message]) => {
  const { store, raise, state, attempt } = await scene();
  const failure = await attempt(async (client, put) => {
    await raise(client);
    await client.query(statement).catch(() => {});
    if (puts) await put(record('r1'), 'r0');
  });
  expect(failure.message).toMatch(message);
  expect([store.isTransient(failure), await state()]).toEqual([false, [0, 'r0']]);
});

test('a silent transaction gives up its locks, and says why it failed', async () => {
  const { store, raise, state, attempt } = await scene();
  const silent = async (client, put) => {
    await raise(client);
    await put(record('r1'), 'r0');
    await store.put(record('next'), 'r0');
  };
  const failure = await attempt(silent, { ...OPTIONS, idleMs: 299.5 });
  expect(failure.message).toMatch(/after 300 ms without a statement/);
  expect([store.isTransient(failure), await state()]).toEqual([false, [0, 'next']]);
});

test("a lost connection and a deadlock are transient, and a handler's other network errors are not", async () => {
  const { pool, store, raise, attempt } = await scene();
  const ended = await attempt(async (client) => {
    await pool.query('SELECT pg_terminate_backend($1, 5000)', [client.processID]);
    await raise(client);
  });
  const cut = await attempt(async (client) => {
    client.connection.stream.destroy();
    await raise(client).catch((cause) => Promise.reject(new Error('wrapped', { cause })));
  });
  const deadlock = await attempt((client) => client.query('DO $$ BEGIN RAISE deadlock_detected; END $$'));
  const foreign = await attempt(() => Promise.reject(Object.assign(new Error('reset'), { code: 'ECONNRESET' })));
  expect([ended, cut, deadlock, foreign].map((error) => store.isTransient(error))).toEqual([true, true, true, false]);
});

test('a statement that the client gives up on is transient', async () => {
  const { store, attempt } = await scene();
  const failure = await attempt((client) => client.query({ text: 'SELECT pg_sleep(1)', query_timeout: 1 }));
  expect([failure.message, store.isTransient(failure)]).toEqual(['Query read timeout', true]);
});

test('an error that a handler throws twice is transient only when the store has failed', async () => {
  const { store, attempt } = await scene();
  const shared = new Error('could not save');
  const failingWith = (condition) => (client) =>
    client.query(`DO $$ BEGIN RAISE ${condition}; END $$`).catch(() => Promise.reject(shared));
  expect(store.isTransient(await attempt(failingWith('disk_full')))).toBe(true);
  expect(store.isTransient(await attempt(failingWith('unique_violation')))).toBe(false);
});

test('a connection that takes no writes is replaced, since the next may lead to the new primary', async () => {
  const { pool, store, raise, state, attempt } = await scene();
  await pool.query('SET default_transaction_read_only = on');
  expect(store.isTransient(await attempt(raise))).toBe(true);
  await store.transaction(raise, OPTIONS);
  expect(await state()).toEqual([1, 'r0']);
});

test('transactions leave one connection of the pool free', async () => {
  const { store, raise, state } = await scene({ max: 2 });
  const held = [];
  const work = (client) => new Promise((resolve) => held.push(resolve)).then(() => raise(client));
  const both = Promise.all(['a', 'b'].map((key) => store.transaction(work, { ...OPTIONS, key })));
  for (const turn of [0, 1]) {
    const resume = await until(() => held[turn]);
    expect(await state()).toEqual([turn, 'r0']);
    resume();
  }
  await both;
});

test('a pool of one is refused for good', async () => {
  const { attempt } = await scene({ max: 1 });
  expect(await attempt(async () => {})).toMatchObject({ code: 'INVALID_OPTIONS', permanent: true });
});
