// Each test pins something that src/driver-internals relies on and that pg does not document.

import { once } from 'node:events';
import { createServer } from 'node:net';
import { startPostgres } from '@tailrace/test-rig';
import { Client, Pool, Query } from 'pg';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { classifyPostgresError } from '../src/classify-error.js';
import { isSingleClient, maxConnectionsOf, returnsPromise } from '../src/driver-internals/pg.js';

let server;
beforeAll(async () => void (server = await startPostgres()));
afterAll(() => server?.stop());

const kindOf = (call) => call.then(() => 'no error', classifyPostgresError);

async function connect(options = {}) {
  const client = new Client({ connectionString: server.url, ...options });
  client.on('error', () => {});
  onTestFinished(() => client.end());
  await client.connect();
  return client;
}

test('a client can be told from a pool', () => {
  expect([new Client(), new Pool()].map(isSingleClient)).toEqual([true, false]);
});

test('a pool shows its size, also the default one', () => {
  expect([new Pool({ max: 3 }), new Pool()].map(maxConnectionsOf)).toEqual([3, 10]);
});

test.for([
  ['text', () => ['SELECT 1']],
  ['text and values', () => ['SELECT $1::int', [1]]],
  ['a config', () => [{ text: 'SELECT 1' }]],
  ['a callback', () => ['SELECT 1', () => {}]],
  ['a config with a callback', () => [{ text: 'SELECT 1', callback() {} }]],
  ['a submittable', () => [new Query('SELECT 1')]],
])('whether a query with %s returns a promise is known beforehand', async ([, makeArguments]) => {
  const client = await connect();
  const args = makeArguments();
  const expected = returnsPromise(args);
  const drained = once(client, 'drain');
  expect(client.query(...args) instanceof Promise).toBe(expected);
  await drained;
});

test('the errors of a closed client and a closed pool are known by their text', async () => {
  const client = await connect();
  const pool = new Pool({ connectionString: server.url });
  await Promise.all([client.end(), pool.end()]);
  expect([await kindOf(client.query('SELECT 1')), await kindOf(pool.query('SELECT 1'))]).toEqual([
    'invalid',
    'invalid',
  ]);
});

test('the error of a client that has lost its connection is known by its text', async () => {
  const [client, other] = [await connect(), await connect()];
  const { rows } = await client.query('SELECT pg_backend_pid() AS pid');
  await Promise.all([once(client, 'error'), other.query('SELECT pg_terminate_backend($1)', [rows[0].pid])]);
  expect(await kindOf(client.query('SELECT 1'))).toBe('invalid');
});

test("the error of the client's query timeout is known by its text", async () => {
  const client = await connect({ query_timeout: 10 });
  expect(await kindOf(client.query('SELECT pg_sleep(30)'))).toBe('unavailable');
});

test('the error of a SASL login that the client cannot make is known by its text', async () => {
  // AuthenticationSASL, offering one mechanism that no client has.
  const offer = Buffer.from('R\0\0\0\x0e\0\0\0\x0aNONE\0\0', 'latin1');
  const fake = createServer((socket) => socket.on('error', () => {}).once('data', () => socket.end(offer)));
  await once(fake.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void fake.close());
  const client = new Client({ host: '127.0.0.1', port: fake.address().port, user: 'app', password: 'secret' });
  client.on('error', () => {});
  expect(await kindOf(client.connect())).toBe('refused');
});
