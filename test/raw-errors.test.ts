import { createRequire } from 'node:module';
import { memoryStore } from '@tailrace/starter';
import { startReplicaSet } from '@tailrace/test-rig';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { collect, scene } from './support/scene.ts';

const require = createRequire(import.meta.url);
const NOT_PRIMARY = 10107;

// A server of its own, for the fail point.
let server;
beforeAll(async () => {
  server = await startReplicaSet();
});
afterAll(() => server?.stop());

test.for(['mongodb', 'mongodb-oldest'])(
  'after a stream hears "not primary", %s still retries a write',
  async (driver) => {
    const { url, client, db, open, insert } = await scene(server.url());
    const options = { appName: driver, heartbeatFrequencyMS: 1000, minPoolSize: 2, monitorCommands: true };
    const borrowed = new (require(driver).MongoClient)(url, options);
    onTestFinished(() => borrowed.close());
    const { upTo } = await collect(await open({ client: borrowed, database: db.databaseName, store: memoryStore() }));
    await insert(0);
    await upTo(0);

    const failure = { errorCode: NOT_PRIMARY, errorLabels: ['RetryableWriteError'] };
    const delay = { blockConnection: true, blockTimeMS: 300 };
    const { count } = await client.db('admin').command({
      configureFailPoint: 'failCommand',
      mode: { times: 2 },
      data: { failCommands: ['getMore', 'insert'], appName: driver, ...failure, ...delay },
    });
    await client.db('admin').command({ waitForFailPoint: 'failCommand', timesEntered: count + 1, maxTimeMS: 20_000 });
    await borrowed.db().collection('orders').insertOne({ _id: 1 });
    expect(await upTo(1)).toEqual([0, 1]);
  },
);
