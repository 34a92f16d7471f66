import { fileURLToPath } from 'node:url';
import { mirror, verify } from '@tailrace/mirror';
import { createTailrace, memoryStore } from '@tailrace/starter';
import { rollOplog, startProgram, startReplicaSet, until } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { insertOdd, ODD_COUNT } from './support/odd-documents.ts';
import { coded, twins } from './support/twins.ts';

const MIRRORING = fileURLToPath(new URL('support/mirroring.js', import.meta.url));

describe('with a second replica set', () => {
  let second;
  beforeAll(async () => void (second = await startReplicaSet({ smallOplog: true })));
  afterAll(() => second.stop());

  test('a first copy to the same name there goes on after kill -9, and misses nothing', async () => {
    const { url, db, orders, tailrace, fill, storedPosition, unlike } = await twins();
    const to = second.url(db.databaseName);
    await using client = new MongoClient(to);
    const copy = client.db().collection('orders');
    await fill(4000);
    await copy.insertOne({ _id: 'stray' });
    const run = (settings) => startProgram(MIRRORING, { args: [JSON.stringify({ url, to, ...settings })] });

    await using first = run({ stallAfter: 4 });
    await first.waitForLine('stalled');
    await until(storedPosition);
    const { generation } = await tailrace.admin('copy').describe();
    first.kill('SIGKILL');
    await first.exited;
    const report = await verify(tailrace, { id: 'copy', collection: 'orders', to: copy, patience: 300 });
    expect(report).toMatchObject({ equal: false, extra: 1, mirror: 'not-running' });
    expect(report.missing).toBeGreaterThan(1000);
    expect(report.missing).toBeLessThan(4000);

    await orders.updateMany({ _id: { $mod: [100, 0] } }, { $inc: { n: 1 } });
    await orders.deleteMany({ _id: { $mod: [100, 1] } });
    await orders.insertOne({ _id: -1 });
    await using next = run({});
    await next.waitForLine('caught up', { timeout: 45_000 });
    expect(await unlike(copy)).toEqual([]);
    expect((await tailrace.admin('copy').describe()).generation).toBe(generation);
  });

  test('lost history fails a mirror that fails on a drop, since it may hide one', async () => {
    const { client, orders, copy, fill, mirrored } = await twins(second.url());
    await fill(10);
    await (await mirrored({ onDrop: 'fail' })).stop();
    await orders.drop();
    await rollOplog(client);
    await expect(mirrored({ onDrop: 'fail' })).rejects.toMatchObject(coded('HISTORY_LOST'));
    expect(await copy.countDocuments()).toBe(10);
  });

  test('a mirror that the oplog has left behind rebuilds its copy', async () => {
    const { client, orders, fill, mirrored, noticesOf, unlike } = await twins(second.url());
    await fill(10);
    await (await mirrored()).stop();
    await orders.deleteOne({ _id: 3 });
    await orders.updateOne({ _id: 4 }, { $inc: { n: 1 } });
    await rollOplog(client);
    await mirrored();
    expect(await unlike()).toEqual([]);
    expect(noticesOf('gap')).toMatchObject([{ reason: 'history-lost' }]);
  });
});

test('read on the source and readWrite on the target are enough, and less is refused by side', async () => {
  await using server = await startReplicaSet({ auth: true });
  await using root = new MongoClient(server.url('shop'));
  const roles = [
    { role: 'read', db: 'shop' },
    { role: 'readWrite', db: 'backup' },
  ];
  await root.db().command({ createUser: 'ann', pwd: 'secret', roles });
  await insertOdd(root.db().collection('orders'));
  await using client = new MongoClient(server.url('shop', { user: 'ann', password: 'secret' }));
  await using tailrace = await createTailrace({ client, database: 'shop', store: memoryStore(), logger: false });
  const start = (to) => mirror(tailrace, { id: 'copy', collection: 'orders', to: client.db(to) });

  await expect(start('other')).rejects.toMatchObject(coded('UNAUTHORIZED', /The target "other.orders"/));
  const handle = await start('backup');
  await handle.caughtUp();
  expect(await handle.verify()).toMatchObject({ equal: true, checked: ODD_COUNT });
});
