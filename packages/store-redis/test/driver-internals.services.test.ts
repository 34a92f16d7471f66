// Pins what src/driver-internals relies on and ioredis does not document.

import { startRedis } from '@tailrace/test-rig';
import { Redis } from 'ioredis';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { withoutPassword } from '../src/driver-internals/failed-command.js';

let server;
beforeAll(async () => void (server = await startRedis()));
afterAll(() => server?.stop());

function failureOf(send) {
  const client = new Redis(server.url);
  onTestFinished(() => client.disconnect());
  return send(client).catch((error) => error);
}

test.for([
  ['auth', (client) => client.auth('nobody', 'secret')],
  ['hello', (client) => client.hello(2, 'AUTH', 'nobody', 'secret')],
])('the error of %s names its command, and is replaced', async ([name, login]) => {
  const error = await failureOf(login);
  expect(error.command.name).toBe(name);
  expect(withoutPassword(error)).not.toHaveProperty('command');
  expect(withoutPassword(error).message).toBe(error.message);
});

test('the error of another command is kept', async () => {
  const error = await failureOf((client) => client.eval('not a script', 0));
  expect(withoutPassword(error)).toBe(error);
});
