import { once } from 'node:events';
import { constants, openSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { execFileSync } from 'node:child_process';
import { createServer, Socket, type AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { until } from '@tailrace/test-rig';
import { expect, onTestFinished, test } from 'vitest';
import { idsOf, idsSoFar, listening, range, says, scratchFile, shell, shop, start, stop } from './support/cli.js';

const TAIL = '"$NODE" "$BIN" tail orders --id audit';
const CLEAN = { code: 0, signal: null };

test.each(['SIGINT', 'SIGTERM'])('after %s amid a backlog, the next run repeats and misses nothing', async (signal) => {
  const { orders, tail } = await shop();
  await stop(await tail('--id', 'audit'));
  await orders.insertMany(range(0, 5000).map((_id) => ({ _id })));
  const first = await tail('--id', 'audit');
  await first.waitForLine('"id":0,');
  expect(await stop(first, signal)).toEqual(CLEAN);
  await orders.insertOne({ _id: 5000 });

  const rest = await idsSoFar(await tail('--id', 'audit'), orders);
  expect([...idsOf(first.lines), ...rest]).toEqual(range(0, 5001));
});

test('Ctrl-C ends it while it is still connecting', async () => {
  const silent = createServer((socket) => socket.on('error', () => {}).resume()).listen(0, '127.0.0.1');
  onTestFinished(() => void silent.close());
  await once(silent, 'listening');
  const url = `mongodb://127.0.0.1:${(silent.address() as AddressInfo).port}/shop?serverSelectionTimeoutMS=600000`;
  const cli = start(['tail', 'orders', '--url', url]);
  await once(silent, 'connection');
  expect(await stop(cli)).toEqual(CLEAN);
});

test('a pipe into head ends it with no error', async () => {
  const { url, orders } = await shop();
  const cli = await listening(shell(`${TAIL} | head -1`, { MONGODB_URI: url }));
  const output = text(cli.child.stdout);
  let next = 0;
  await until(async () => (await orders.insertOne({ _id: next++ })) && cli.child.exitCode !== null);
  expect(await cli.exited).toEqual(CLEAN);
  expect(idsOf((await output).trim().split('\n'))).toEqual([0]);
  expect(cli.stderr).toBe('tailrace: listening to "orders"\n');
});

test('the lines that a closed pipe did not take come again, and no others', async () => {
  const { url, orders, tail } = await shop();
  const cli = await listening(shell(`exec ${TAIL}`, { MONGODB_URI: url }));
  await orders.insertOne({ _id: 1 });
  await once(cli.child.stdout, 'data');
  await once(cli.child.stdout.destroy(), 'close');
  await orders.insertMany([{ _id: 2 }, { _id: 3 }]);
  expect(await cli.exited).toEqual(CLEAN);
  expect(await idsSoFar(await tail('--id', 'audit'), orders)).toEqual([2, 3]);
});

/** Its first batch is larger than a pipe holds, and the reader stops after the first bytes. */
async function stalled() {
  const { url, orders, tail } = await shop();
  await stop(await tail('--id', 'audit'));
  await orders.insertMany(range(0, 300).map((_id) => ({ _id, padding: 'x'.repeat(3000) })));

  const fifo = await scratchFile();
  execFileSync('mkfifo', [fifo]);
  const fd = openSync(fifo, constants.O_RDONLY | constants.O_NONBLOCK);
  const cli = await listening(shell(`exec ${TAIL} > "$FIFO"`, { MONGODB_URI: url, FIFO: fifo }));
  const reader = new Socket({ fd, writable: false });
  onTestFinished(() => void reader.destroy());
  await once(reader, 'readable');
  return { cli, reader, orders, tail };
}

test('with a stalled reader Ctrl-C ends it, leaves whole lines, and the unwritten ones come again', async () => {
  const { cli, reader, orders, tail } = await stalled();
  cli.child.kill('SIGINT');
  expect(await cli.exited).toEqual(CLEAN);
  await says(cli, 'count as not written');

  const written = idsOf((await text(reader)).trim().split('\n'));
  const again = await idsSoFar(await tail('--id', 'audit'), orders);
  expect(written.length).toBeLessThan(300);
  expect([...new Set([...written, ...again])]).toEqual(range(0, 300));
});

test('a second Ctrl-C does not wait for a stalled reader', async () => {
  const { cli } = await stalled();
  await until(() => !cli.child.kill('SIGINT'));
  expect(await cli.exited).toEqual({ code: null, signal: 'SIGINT' });
});

test('a file that fills up amid a line is a failure, and that line comes again', async () => {
  const { url, orders, tail } = await shop();
  const file = await scratchFile();
  const cli = await listening(shell(`ulimit -f 1; exec ${TAIL} > "$FILE"`, { MONGODB_URI: url, FILE: file }));
  await orders.insertOne({ _id: 1 });
  await until(async () => (await readFile(file, 'utf8')).endsWith('\n'));
  await orders.insertOne({ _id: 2, padding: 'x'.repeat(2000) });

  await says(cli, 'HANDLER_FAILED: Standard output cannot be written: EFBIG');
  expect((await cli.exited).code).toBe(1);
  expect(await idsSoFar(await tail('--id', 'audit'), orders)).toEqual([2]);
});
