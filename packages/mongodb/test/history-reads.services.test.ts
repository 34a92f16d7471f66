import { startProxy, startReplicaSet, until } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { expect, onTestFinished, test } from 'vitest';
import { bsonOf } from '../src/bson/library.ts';
import { repliesFrom } from '../src/cursor/history-reads.ts';

/** A server with one insert in its history, and a read of that history through a proxy. */
async function history() {
  const set = await startReplicaSet({ members: 1 });
  onTestFinished(() => set.stop());
  const proxy = await startProxy(set.nodes[0].port);
  const [server, client] = [set.nodes[0], proxy].map(
    ({ port }) => new MongoClient(`mongodb://127.0.0.1:${port}/shop?directConnection=true`),
  );
  onTestFinished(() => Promise.all([server.close(), client.close()]).then(() => proxy.stop()));
  await using session = client.startSession();
  const db = client.db();
  await db.collection('orders').insertOne({}, { session });
  const info = { db, bson: bsonOf(db), selection: { target: { database: 'shop' } } };
  const replies = repliesFrom(info, { from: session.operationTime, stages: [] }, new AbortController().signal);
  const admin = server.db('admin');
  const streams = () =>
    admin.aggregate([{ $currentOp: { idleCursors: true } }, { $match: { 'cursor.tailable': true } }]).toArray();
  return { admin, db, proxy, replies, streams };
}

test('no cursor is left if the driver opens the stream a second time, because the first reply was lost', async () => {
  const { admin, db, proxy, replies, streams } = await history();
  const holdReply = (mode) =>
    admin.command({
      configureFailPoint: 'waitAfterCommandFinishesExecution',
      mode,
      data: { commands: ['aggregate'], ns: 'shop.$cmd.aggregate' },
    });
  await holdReply('alwaysOn');
  const first = replies.next();
  await until(async () => (await streams()).length === 1);
  // Once one connection's error has cleared the pool, the errors of the others do not mark their sessions as dirty.
  const data = { failCommands: ['ping'], errorCode: 91 };
  await admin.command({ configureFailPoint: 'failCommand', mode: { times: 1 }, data });
  await expect(db.command({ ping: 1 })).rejects.toMatchObject({ code: 91 });
  proxy.cut();
  await holdReply('off');
  expect((await first).value.hasEvent).toBe(true);
  await replies.return();
  await expect.poll(streams, { timeout: 20_000 }).toEqual([]);
});

test('no cursor is left if the driver resumes the stream, and fails to kill its first cursor', async () => {
  const { admin, replies, streams } = await history();
  await replies.next();
  const data = { failCommands: ['getMore', 'killCursors'], errorCode: 91, errorLabels: ['ResumableChangeStreamError'] };
  await admin.command({ configureFailPoint: 'failCommand', mode: { times: 2 }, data });
  expect((await replies.next()).value.hasEvent).toBe(false);
  await replies.return();
  await expect.poll(streams, { timeout: 20_000 }).toEqual([]);
});
