// Whatever gathers changes stays within the memory budget, so a backlog of 300 MB passes through a small process.
import { startProgram, startReplicaSet } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { afterAll, beforeAll, expect, test } from 'vitest';

const COUNT = 300;
let server;
let start;

beforeAll(async () => {
  // The backlog would push other tests' changes out of the shared server's oplog.
  server = await startReplicaSet();
  const client = new MongoClient(server.url('shop'));
  const orders = await client.db().createCollection('orders');
  start = new Date(Date.now() - 1000);
  const text = 'x'.repeat(1024 * 1024);
  for (let _id = 0; _id < COUNT; _id++) await orders.insertOne({ _id, text });
  await client.close();
});
afterAll(() => server?.stop());

test.for(['batches', 'windows', 'open', 'letters'])(
  'large documents fit a small heap: %s',
  { timeout: 180_000 },
  async (way) => {
    await using program = startProgram(new URL('support/small-heap-consumer.js', import.meta.url), {
      args: [JSON.stringify({ url: server.url('shop'), way, start, count: COUNT })],
      env: { NODE_OPTIONS: '--max-old-space-size=256' },
    });
    await program.exited;
    expect({ lines: program.lines, stderr: program.stderr }).toEqual({ lines: ['done'], stderr: '' });
  },
);

test.for(['live', 'snapshot'].flatMap((phase) => [1, 10].map((concurrency) => ({ phase, concurrency }))))(
  'eight partitions of 1 MB documents stay within the budget: $phase, concurrency $concurrency',
  { timeout: 180_000 },
  async ({ phase, concurrency }) => {
    const settings = { start: phase === 'live' ? start : phase, count: COUNT, memory: '32MB', concurrency };
    await using program = startProgram(new URL('support/large-documents-consumer.js', import.meta.url), {
      args: [JSON.stringify({ url: server.url('shop'), ...settings })],
    });
    await program.exited;
    expect(program.stderr).toBe('');
    const { counted, growth } = JSON.parse(program.lines[0]);
    expect(counted).toBeGreaterThan(8);
    // Each partition has a cursor or a scan, and a window. Each of those may take one change beyond the budget.
    expect(counted).toBeLessThan(32 + 8 * 2);
    // The rest is decoded copies, and garbage that waits for the collector.
    expect(growth).toBeLessThan(320);
  },
);
