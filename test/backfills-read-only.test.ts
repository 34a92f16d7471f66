import { memoryStore } from '@tailrace/starter';
import { startReplicaSet, uniqueName } from '@tailrace/test-rig';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { fill, rowIds } from './support/backfills.js';
import { collect, range, scene } from './support/scene.js';

let server;
beforeAll(async () => {
  // Otherwise the server's own no-ops could not be told from any that a read might cause.
  server = await startReplicaSet({ auth: true, args: ['--setParameter', 'writePeriodicNoops=false'] });
});
afterAll(() => server?.stop());

test('a user with the role read can backfill, redefine and pause, and the oplog gets no entry', async () => {
  const { client, db, orders, open } = await scene(server.url());
  await fill(orders, 50);
  const user = uniqueName('user');
  await db.command({ createUser: user, pwd: 'secret', roles: ['read'] });
  const oplog = client.db('local').collection('oplog.rs');
  const { ts } = await oplog.findOne({}, { sort: { $natural: -1 } });
  const tailrace = await open({ url: server.url(db.databaseName, { user, password: 'secret' }), store: memoryStore() });
  const options = { start: 'snapshot', snapshot: { mode: 'interleaved', pageSize: 10 }, onRedefine: 'backfill' };

  const narrow = await collect(tailrace, { ...options, filter: { where: { _id: { $lt: 20 } } } });
  await narrow.subscription.backfill({ where: { tenant: 'a' } });
  await tailrace.admin('job').pause();
  await tailrace.admin('job').resume();
  await narrow.subscription.drain();
  const wide = await collect(tailrace, options);
  await wide.subscription.drain();

  expect(rowIds(narrow.changes)).toEqual([...range(20), ...range(10).map((at) => 2 * at)]);
  expect(rowIds(wide.changes)).toEqual(range(30, 20));
  expect(await oplog.find({ ts: { $gt: ts }, ns: { $not: /^config\.|^admin\.system\.keys/ } }).toArray()).toEqual([]);
});
