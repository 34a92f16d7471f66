// Each test pins something that src/driver-internals relies on and that the driver does not document.

import { startLoadBalancedCluster, uniqueName } from '@tailrace/test-rig';
import * as newest from 'mongodb';
import * as oldest from 'mongodb-oldest';
import { afterAll, beforeAll, describe, expect, inject, onTestFinished, test } from 'vitest';
import { guardSession, unpin } from '../src/driver-internals/session.js';
import { withSignals, writeSignal } from '../src/driver-internals/write-signal.js';

let cluster;
beforeAll(async () => void (cluster = await startLoadBalancedCluster({ shards: 1 })));
afterAll(() => cluster?.stop());

describe.for([
  ['the newest driver', newest],
  ['the oldest driver', oldest],
])('%s', ([, { MongoClient }]) => {
  async function connect(url = inject('mongoUrl')) {
    const client = new MongoClient(url, { monitorCommands: true });
    onTestFinished(() => client.close());
    const db = client.db(uniqueName('internals'));
    await db.collection('rows').insertOne({ _id: 1 });
    return { client, db, rows: db.collection('rows') };
  }

  test.for([
    ['insertOne', (rows, options) => rows.insertOne({}, options)],
    ['updateOne', (rows, options) => rows.updateOne({}, { $set: { n: 1 } }, options)],
    ['deleteOne', (rows, options) => rows.deleteOne({}, options)],
    ['deleteMany', (rows, options) => rows.deleteMany({}, options)],
  ])('ends a waiting %s when its signal is aborted', async ([, write]) => {
    const { client, rows } = await connect();
    const controller = new AbortController();
    const reason = new Error('No reply');
    client.once('commandStarted', () => controller.abort(reason));
    await expect(write(rows, writeSignal(controller.signal))).rejects.toBe(reason);
  });

  test("honours a signal that is added to a handler's write", async () => {
    const { client, db } = await connect();
    const session = client.startSession();
    const reason = new Error('No reply');
    const rows = withSignals(db, session, () => AbortSignal.abort(reason)).collection('rows');
    await expect(rows.insertOne({}, { session })).rejects.toBe(reason);
    await expect(rows.insertOne({})).resolves.toMatchObject({ acknowledged: true });
  });

  test('refuses a revoked session, also for a write that is waiting for a connection', async () => {
    const { client, rows } = await connect();
    const session = client.startSession();
    const { handlerSession, revoke } = guardSession(session);
    await rows.insertOne({ _id: 2 }, { session: handlerSession });

    client.once('connectionCheckOutStarted', revoke);
    for (const _id of [3, 4]) {
      await expect(rows.insertOne({ _id }, { session: handlerSession })).rejects.toMatchObject({
        name: 'MongoExpiredSessionError',
      });
    }
    expect(await rows.distinct('_id', {}, { session })).toEqual([1, 2]);
  });

  test('keeps a connection after a commit behind a load balancer, and releases it without a command', async () => {
    const { client, rows } = await connect(cluster.balancedUrl());
    const events = [];
    const session = client.startSession();
    session.startTransaction();
    await rows.insertOne({}, { session });
    client.on('connectionCheckedIn', () => events.push('released'));
    client.on('commandStarted', ({ commandName }) => events.push(commandName));

    await session.commitTransaction();
    expect(events).toEqual(['commitTransaction']);
    await unpin(session, {});
    expect(events).toEqual(['commitTransaction', 'released']);
  });
});
