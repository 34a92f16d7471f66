import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { startProxy, until } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { afterEach, beforeEach, expect, inject, test } from 'vitest';

let echo, proxy;

beforeEach(async () => {
  echo = createServer((socket) => socket.on('error', () => {}).pipe(socket));
  await once(echo.listen(0, '127.0.0.1'), 'listening');
  proxy = await startProxy(echo.address().port);
});

afterEach(async () => {
  await proxy.stop();
  // Completes only if the proxy has let go of its side of every connection.
  await once(echo.close(), 'close');
});

function open() {
  const socket = connect(proxy.port, '127.0.0.1').on('error', () => {});
  let heard = '';
  socket.on('data', (data) => (heard += data.toString()));
  return {
    async echoes(text) {
      socket.write(text);
      await until(() => heard.endsWith(text) || socket.closed);
      return heard.endsWith(text);
    },
  };
}

test('cut destroys the present connections and lets new ones through', async () => {
  const connection = open();
  expect(await connection.echoes('before')).toBe(true);
  proxy.cut();
  expect(await connection.echoes('after')).toBe(false);
  expect(await open().echoes('new')).toBe(true);
});

test('refuse turns new connections away until accept, and keeps the present ones', async () => {
  const connection = open();
  expect(await connection.echoes('before')).toBe(true);
  proxy.refuse();
  expect(await open().echoes('refused')).toBe(false);
  expect(await connection.echoes('still')).toBe(true);
  proxy.accept();
  expect(await open().echoes('accepted')).toBe(true);
});

test('stop ends the present connections', async () => {
  const connection = open();
  expect(await connection.echoes('before')).toBe(true);
  await proxy.stop();
  expect(await connection.echoes('after')).toBe(false);
});

test('a direct MongoDB client depends on the proxy alone', async () => {
  await using front = await startProxy(Number(new URL(inject('mongoUrl')).port));
  await using client = new MongoClient(`mongodb://127.0.0.1:${front.port}/?directConnection=true`);
  const ping = () => client.db('admin').command({ ping: 1 });
  expect(await ping()).toMatchObject({ ok: 1 });

  front.refuse();
  front.cut();
  await expect(client.db('admin').command({ ping: 1 }, { timeoutMS: 500 })).rejects.toMatchObject({
    name: expect.stringMatching(/^Mongo|^Pool/),
  });

  front.accept();
  await until(() => ping().catch(() => false));
});

test('lifting a limit lets through what was waiting, and holds up no new connection', async () => {
  proxy.limit(1);
  const heard = once(echo, 'connection').then(([socket]) => once(socket, 'data'));
  const waiting = open().echoes('x'.repeat(1000));
  await heard;
  // Two turns of the event loop, in which the proxy reads the reply.
  await new Promise((resolve) => setImmediate(() => setImmediate(resolve)));
  proxy.limit(Infinity);
  expect(await waiting).toBe(true);
  expect(await open().echoes('next')).toBe(true);
});
