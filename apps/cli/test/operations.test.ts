import { until } from '@tailrace/test-rig';
import { Long } from 'mongodb';
import { expect, test } from 'vitest';
import { resetPlan } from '../src/operations/plans.js';
import { idsSoFar } from './support/cli.js';
import { onTerminal, scene, stored } from './support/service.js';

const BAD = '\u001b[2J\u009b\r\u202e';
const PRINTABLE = /^[ -~…\n]+$/;

test('a damaged subscription hides no other, and can be forgotten', async () => {
  const { db, tailrace, cli } = await scene();
  await stored(tailrace, 'broken');
  await stored(tailrace, 'sound');
  await db.collection('tailrace').updateOne({ _id: /broken\/root$/ }, { $set: { value: `{${BAD}` } });

  const { code, stdout } = await cli('status');
  expect(code).toBe(3);
  expect(stdout).toMatch(/^broken .* unreadable\nsound +orders +0\/1 .* no owner$/m);
  expect(stdout).toContain('broken: CORRUPT_RECORD');
  expect(stdout).toMatch(PRINTABLE);

  expect(await cli('forget', 'broken', '--yes')).toMatchObject({ code: 0, stderr: expect.stringContaining('damaged') });
  expect(await tailrace.storedIds()).toEqual(['sound']);
});

test('status --watch shows an owner that comes later, and ends on Ctrl-C', async () => {
  const { tailrace, env } = await scene();
  const watching = onTerminal('status --watch --every 100ms', env);
  await watching.shows('Nothing is stored');
  await tailrace.subscribe({ id: 'late', collection: 'orders', handler() {} });
  await watching.shows(`:${process.pid} `);
  expect(await watching.type('\u0003')).toBe(0);
});

test('nothing is changed without a yes: not without a terminal, and not on Enter', async () => {
  const { tailrace, env, cli } = await scene();
  await stored(tailrace, 'audit');
  const before = (await tailrace.admin('audit').describe()).generation;

  const lines = ['reset audit --to now', 'repartition audit 2', 'forget audit'];
  for (const result of await Promise.all(lines.map((line) => cli(...line.split(' '))))) {
    expect(result).toEqual({ code: 2, stdout: '', stderr: expect.stringMatching(/SKIPPED[^]*Add --yes/) });
  }
  const terminal = onTerminal('forget audit', env);
  await terminal.shows('[y/N]');
  expect(await terminal.type('\n')).toBe(4);
  expect((await tailrace.admin('audit').describe()).generation).toBe(before);
});

test('a reset to a resume token, confirmed on a terminal, replays what followed it', async () => {
  const { tailrace, orders, env, tail } = await scene();
  await using stream = orders.watch([], { maxAwaitTimeMS: 10 });
  await stream.tryNext();
  await orders.insertMany([{ _id: 1 }, { _id: 2 }]);
  const { _id: token } = await stream.next();
  await stored(tailrace, 'audit');

  const terminal = onTerminal(`reset audit --to ${token._data}`, env);
  await terminal.shows('[y/N]');
  expect(terminal.screen()).toContain('REPLAYED');
  expect(await terminal.type('y\n')).toBe(0);
  const following = await tail('--id', 'audit', '--where', '{ _id: { $nin: [NumberLong(7), /^x/, MinKey()] } }');
  expect(await idsSoFar(following, orders)).toEqual([2]);
});

test('a reset between the positions of two partitions both skips and replays', () => {
  const at = (minute) => new Date(Date.UTC(2025, 2, 1, 10, minute));
  const subscription = { id: 'a', owners: [], time: at(0), partitions: [{ time: at(0) }, { time: at(30) }] };
  expect(resetPlan(subscription, at(10)).slice(1)).toEqual([
    'SKIPPED: the changes from 2025-03-01T10:00:00Z to 2025-03-01T10:10:00Z (10m), in some partitions.',
    'REPLAYED: the changes from 2025-03-01T10:10:00Z to 2025-03-01T10:30:00Z (20m), in some partitions.',
  ]);
});

test('dead letters are shown safely and exactly, retried, and discarded only as far as was agreed', async () => {
  const { tailrace, orders, env, cli } = await scene();
  const handled = [];
  let mended = false;
  const { deadLetters } = await tailrace.subscribe({
    id: 'invoices',
    collection: 'orders',
    retry: { attempts: 1 },
    onFailure: 'dead-letter',
    handler({ id }) {
      if (!mended) throw new Error(`${BAD} at redis://:s3cret@cache`);
      handled.push(id);
    },
  });
  const parked = async () => (await deadLetters.list()).map(({ change }) => change.id);
  await orders.insertMany([{ _id: BAD, [BAD]: Long.fromString('9007199254740993') }, { _id: 2 }]);
  await until(async () => (await parked()).length === 2);
  const [{ id: letter }] = await deadLetters.list();

  const lines = ['list invoices', `show invoices ${letter}`, `show invoices ${letter} --json`];
  const outputs = await Promise.all(lines.map(async (line) => (await cli('dead-letters', ...line.split(' '))).stdout));
  for (const output of outputs) expect(output).toMatch(PRINTABLE);
  expect(outputs.join()).not.toContain('s3cret');
  expect(JSON.parse(outputs[2]).change.document).toEqual({ _id: BAD, [BAD]: { $numberLong: '9007199254740993' } });

  const terminal = onTerminal('dead-letters discard invoices --all', env);
  await terminal.shows('[y/N]');
  await orders.insertOne({ _id: 3 });
  await until(async () => (await parked()).length === 3);
  expect(await terminal.type('yes\n')).toBe(0);
  await until(async () => (await parked()).length <= 1);
  expect(await parked()).toEqual([3]);

  mended = true;
  expect(JSON.parse((await cli('dead-letters', 'retry', 'invoices', '--all', '--json')).stdout).letters).toBe(1);
  await until(() => handled.length > 0);
  expect(handled).toEqual([3]);
});

test("a reset to a snapshot's row announces the rows, and a repartition is then refused before any question", async () => {
  const { tailrace, orders, cli } = await scene();
  await orders.insertMany([{ _id: 1 }, { _id: 2 }]);
  const positions = [];
  const handler = ({ position }) => void positions.push(position);
  const subscription = await tailrace.subscribe({ id: 'audit', collection: 'orders', start: 'snapshot', handler });
  await subscription.caughtUp();
  await subscription.stop();

  const reset = await cli('reset', 'audit', '--to', positions[0], '--yes');
  expect(reset).toMatchObject({ code: 0, stderr: expect.stringContaining('REPLAYED: the documents in orders') });
  const repartition = await cli('repartition', 'audit', '2');
  expect(repartition).toMatchObject({ code: 1, stderr: expect.stringMatching(/^tailrace: INVALID_STATE/) });
});
