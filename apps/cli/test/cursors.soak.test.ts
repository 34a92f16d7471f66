import { startProgram, startReplicaSet, until } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { expect, test } from 'vitest';
import { range, run, shop } from './support/cli.js';
import { service, stored } from './support/service.js';

test('status shows the cursors of another process: with a member that stalls, once it is back, and not after a kill', async () => {
  const { url, orders } = await shop();
  await using program = startProgram(new URL('support/stalling-service.js', import.meta.url), { args: [url] });
  await program.waitForLine('ready');
  const status = async (...args) => (await run(['status', '--url', url, ...args])).stdout;
  const json = async () => JSON.parse(await status('--json'));
  const shows = (members) =>
    until(async () => (await json()).cursors.find((cursor) => cursor.role === 'head' && cursor.members === members));
  const head = await shows(4);
  expect(head.partitions.map(({ id, partition }) => id + partition)).toEqual(['quick0', 'quick1', 'slow0']);

  const padding = 'x'.repeat(10_000);
  for (const first of [0, 100, 200])
    await orders.insertMany(range(first, first + 100).map((_id) => ({ _id, padding })));
  await until(async () => /^slow .* stalled$/m.test(await status()));
  await shows(3);
  const [all, slow, quick, { cursors, subscriptions }] = await Promise.all([
    status(),
    status('slow'),
    status('quick'),
    json(),
  ]);
  const rows = all
    .split('\n')
    .flatMap((line) => (line.startsWith(head.owner) ? line.split(/ +/).slice(2).join(' ') : []));
  expect(rows.sort()).toEqual(['head 3 quick', 'own 1 apart', 'stalled - slow']);
  expect(slow).toMatch(/^0 .* - +stalled +-$/m);
  expect(quick.match(/^[01] .* \d+ +head +3$/gm)).toHaveLength(2);
  const left = { role: 'catch-up', members: 0, instance: head.instance };
  expect(cursors.at(-1)).toEqual({ ...left, owner: head.owner, partitions: [{ id: 'slow', partition: 0 }] });
  expect(subscriptions.find(({ id }) => id === 'slow').partitions[0].cursor).toEqual(left);

  program.kill('SIGUSR2');
  await until(async () => (await orders.insertOne({})) && (await json()).cursors.some(({ members }) => members === 4));
  expect(await status()).not.toMatch(/stalled|catch/);

  program.kill('SIGKILL');
  await until(async () => (await json()).cursors.length === 0);
  expect(await status()).toContain(head.owner);
});

test('doctor notes the privileges that would let subscriptions share a cursor', async () => {
  await using server = await startReplicaSet({ auth: true });
  await using client = new MongoClient(server.url('shop'));
  const watch = (db, collection) => ({ resource: { db, collection }, actions: ['find', 'changeStream'] });
  const privileges = ['orders', 'invoices', 'tailrace'].map((name) => watch('shop', name));
  await client
    .db('admin')
    .command({ createRole: 'few', privileges: [...privileges, watch('eu', 'orders')], roles: [] });
  await client.db().command({ createUser: 'few', pwd: 'secret', roles: [{ role: 'few', db: 'admin' }] });
  const few = server.url('shop', { user: 'few', password: 'secret' });
  async function notesOf(url) {
    const { findings } = JSON.parse((await run(['doctor', '--json', '--url', url])).stdout);
    return findings.flatMap(({ level, message, fix }) => (/share/.test(message) ? `${level}: ${message} ${fix}` : []));
  }
  const tailrace = await service(server.url('shop'));
  await stored(tailrace, 'orders');
  expect(await notesOf(few)).toEqual([]);

  await stored(tailrace, 'invoices', { collection: 'invoices' });
  await stored(tailrace, 'eu', { database: 'eu' });
  expect(await notesOf(few)).toEqual([
    expect.stringMatching(/^note: .*whole deployment.*"readAnyDatabase"/),
    expect.stringMatching(/^note: .*database "shop".*role: "read", db: "shop"/),
  ]);
  expect(await notesOf(server.url('shop'))).toEqual([]);
});
