// Pins what src/driver-internals/pinned-router.ts relies on, on the oldest and the newest driver.

import { createRequire } from 'node:module';
import { startShardedCluster, until } from '@tailrace/test-rig';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { pinToRouter } from '../src/driver-internals/pinned-router.ts';
import { serversOf } from '../src/driver-internals/topology.ts';

const require = createRequire(new URL('../../../package.json', import.meta.url));

let cluster;
beforeAll(async () => {
  cluster = await startShardedCluster({ shards: 1, routers: 2 });
});
afterAll(() => cluster?.stop());

test.for(['mongodb', 'mongodb-oldest'])('%s keeps a pinned session on one router, in no transaction', async (name) => {
  const client = await require(name).MongoClient.connect(cluster.url(), {
    monitorCommands: true,
    localThresholdMS: 60_000,
  });
  onTestFinished(() => client.close());
  await until(() => serversOf(client).every(({ type }) => type === 'Mongos'));
  const started = [];
  client.on('commandStarted', (event) => started.push(event));
  async function routersOf(session) {
    for (let count = 0; count < 40; count++) await client.db('admin').command({ ping: 1 }, { session });
    return new Set(started.slice(-40).map(({ address }) => address));
  }

  const session = client.startSession();
  expect((await routersOf(session)).size).toBe(2);
  await pinToRouter(client, session, new AbortController().signal);
  expect((await routersOf(session)).size).toBe(1);
  expect(started.filter(({ command }) => 'txnNumber' in command)).toEqual([]);
  await session.endSession();
  expect((await routersOf(client.startSession())).size).toBe(2);
});
