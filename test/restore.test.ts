import { memoryStore } from '@tailrace/starter';
import { startReplicaSet, until } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { coded, collect, EAGER, range, scene } from './support/scene.ts';

const MISMATCH = coded('POSITION_MISMATCH', /restored.*reset/);
const READER = { user: 'reader', password: 'secret', authSource: 'admin' };

let server;
beforeAll(async () => {
  server = await startReplicaSet({ auth: true });
  await using client = new MongoClient(server.url());
  await client.db('admin').command({ createUser: READER.user, pwd: READER.password, roles: ['readAnyDatabase'] });
});
afterAll(() => server?.stop());

/** The store is elsewhere. `root` may read the oplog, and `reader` may not. */
async function stage() {
  const at = await scene(server.url());
  const open = (credentials) =>
    at.open({ url: server.url(at.db.databaseName, credentials), store: memoryStore(), ...EAGER });
  /** Moves every subscription to a quiet position. */
  async function writeElsewhere(...running) {
    await at.db.collection('other').insertOne({});
    for (const { subscription } of running) await subscription.caughtUp();
  }
  return { ...at, root: await open(), reader: await open(READER), writeElsewhere };
}

test('a position in a history that is gone is refused, at a start and at a reopening', async () => {
  const { root, reader, db, insert, writeElsewhere, fatal } = await stage();
  const stopAt = async (tailrace, id, marker) => {
    const { subscription, upTo, changes } = await collect(tailrace, { id });
    await insert(marker);
    await upTo(marker);
    await writeElsewhere({ subscription });
    await subscription.stop();
    return changes.at(-1).position;
  };
  const kept = await stopAt(root, 'before', 0);
  const restore = await server.snapshotDisks();
  const undone = await stopAt(root, 'quiet', 1);
  const running = [
    await collect(root, { id: 'running' }),
    await collect(reader, { id: 'running' }),
    await collect(reader, { id: 'pattern', database: new RegExp(`^${db.databaseName}`) }),
  ];
  await insert(2);
  await writeElsewhere(...running);
  const undoneAt = running[0].changes[0].time;

  await restore();
  await insert(3);
  await until(() => fatal.length === 3);
  expect(fatal).toMatchObject([MISMATCH, MISMATCH, MISMATCH]);
  expect(running.map(({ ids }) => ids())).toEqual([[2], [2], [2]]);
  await expect(collect(root, { id: 'quiet' })).rejects.toMatchObject(MISMATCH);
  for (const tailrace of [root, reader]) {
    const options = { id: 'change', start: undone, onHistoryLost: 'skip' };
    await expect(collect(tailrace, options)).rejects.toMatchObject(MISMATCH);
    // What the snapshot has, and a time that is merely in the gap, go on.
    expect(await (await collect(tailrace, { id: 'kept', start: kept })).upTo(3)).toEqual([3]);
    expect(await (await collect(tailrace, { id: 'date', start: undoneAt })).upTo(3)).not.toContain(2);
  }
  expect(await (await collect(root, { id: 'before' })).upTo(3)).toEqual([3]);

  await root.admin('quiet').reset({ to: 'snapshot' });
  expect(await (await collect(root, { id: 'quiet' })).upTo(3)).toEqual([0, 3]);
});

test('a crash and an election are no restore, whatever the position and the filter', async () => {
  const { root, reader, orders, insert, writeElsewhere, fatal } = await stage();
  const idle = await collect(root, { id: 'now' });
  await idle.subscription.stop();
  const running = [await collect(root), await collect(reader)];
  await insert(0);
  await writeElsewhere(...running);
  await server.nodes[0].restart();
  await orders.insertOne({ _id: 1, kind: 'new' });
  for (const { upTo } of [...running, await collect(root, { id: 'now' })]) expect(await upTo(1)).toEqual(range(2));

  const hiding = { id: 'hiding', start: running[0].changes[0].position, filter: { where: { kind: 'new' } } };
  for (const tailrace of [root, reader]) expect(await (await collect(tailrace, hiding)).upTo(1)).toEqual([1]);
  expect(fatal).toEqual([]);
});

test("a token from another collection's stream is no restore", async () => {
  const { reader, db, insert } = await stage();
  await using stream = db.collection('other').watch([], { maxAwaitTimeMS: 10 });
  await stream.tryNext();
  await db.collection('other').insertOne({});
  const { _id } = await stream.next();
  await insert(0);
  expect(await (await collect(reader, { start: _id._data })).upTo(0)).toEqual([0]);
});
