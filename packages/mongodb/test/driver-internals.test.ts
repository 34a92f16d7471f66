// Each test pins something that src/driver-internals relies on and that the driver does not document.

import { createRequire } from 'node:module';
import { startProxy } from '@tailrace/test-rig';
import { describe, expect, inject, onTestFinished, test } from 'vitest';
import { setNextBatchSize } from '../src/driver-internals/batch-size.ts';
import { bsonMajorOf, loadedDriverOf } from '../src/driver-internals/loaded-driver.ts';
import { isDirty, markDirty } from '../src/driver-internals/sessions.ts';
import { serversOf } from '../src/driver-internals/topology.ts';

const require = createRequire(new URL('../../../package.json', import.meta.url));

describe.for([
  ['mongodb', 7],
  ['mongodb-oldest', 6],
])('%s', ([name, bsonMajor]) => {
  const driver = require(name);

  async function connect(url = inject('mongoUrl')) {
    const client = await driver.MongoClient.connect(url);
    onTestFinished(() => client.close());
    return client;
  }

  test('is found among the loaded modules, and marks its BSON values with their major version', () => {
    const db = new driver.MongoClient(inject('mongoUrl')).db('shop');
    expect(loadedDriverOf(db)).toEqual({ version: require(`${name}/package.json`).version, bson: driver.BSON });
    expect(bsonMajorOf(new driver.ObjectId())).toBe(bsonMajor);
  });

  test('lets the batch size of a cursor change between its replies', async () => {
    const documents = Array.from({ length: 10 }, (_, n) => ({ n }));
    const cursor = (await connect()).db('admin').aggregate([{ $documents: documents }], { batchSize: 1 });
    const sizes = [];
    for (const next of [3, 2, 100, 100]) {
      await cursor.hasNext();
      sizes.push(cursor.readBufferedDocuments().length);
      setNextBatchSize(cursor, next);
    }
    expect(sizes).toEqual([1, 3, 2, 4]);
  });

  test('lists its servers until the client is closed', async () => {
    const client = await connect();
    expect(serversOf(client)).toMatchObject([{ type: 'RSPrimary', address: new URL(inject('mongoUrl')).host }]);
    await client.close();
    expect(serversOf(client)).toEqual([]);
  });

  test('marks a session dirty after a network error', async () => {
    await using proxy = await startProxy(Number(new URL(inject('mongoUrl')).port));
    const client = await connect(`mongodb://127.0.0.1:${proxy.port}/?directConnection=true`);
    const session = client.startSession();
    const ping = () => client.db('admin').command({ ping: 1 }, { session });
    await ping();
    expect(isDirty(session)).toBe(false);

    client.once('connectionCheckedOut', () => proxy.cut());
    await expect(ping()).rejects.toBeInstanceOf(driver.MongoNetworkError);
    expect(isDirty(session)).toBe(true);
    await client.close();
  });

  test('reuses the id of an ended session, unless the session is marked dirty', async () => {
    const client = await connect();
    async function idOfNextSession(beforeEnd = () => {}) {
      const session = client.startSession();
      const id = session.id.id.toString('hex');
      beforeEnd(session);
      await session.endSession();
      return id;
    }
    const first = await idOfNextSession();
    expect(await idOfNextSession(markDirty)).toBe(first);
    expect(await idOfNextSession()).not.toBe(first);
  });
});
