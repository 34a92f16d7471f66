import { setTimeout as sleep } from 'node:timers/promises';
import { createTailrace, mongoStore, type CheckpointStore, type StoreRecord } from '@tailrace/starter';
import { startReplicaSet, until } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { COLLECTION } from '../orders.js';
import { checkTarget } from '../report.js';
import type { Scenario } from './scenario.js';

const SUBSCRIPTIONS = 200;
const QUIET_EVERY_S = 10;
const SECONDS = 30;

export const idleWrites: Scenario = async () => {
  console.log(`Calls to the store in ${SECONDS} s, by ${SUBSCRIPTIONS} idle subscriptions of one process`);
  await using server = await startReplicaSet();
  await using client = await MongoClient.connect(server.url('bench'));
  await client.db().createCollection(COLLECTION);
  const none = { positions: 0, 'calls that save them': 0, heartbeats: 0, reads: 0 };
  const calls = { ...none };
  const inner = mongoStore(client.db());
  const store: CheckpointStore = {
    ...inner,
    get: (key) => (calls.reads++, inner.get(key)),
    list: (prefix) => (calls.reads++, inner.list(prefix)),
    put: (record, expected) => (count([record]), inner.put(record, expected)),
    putMany: (writes) => (count(writes.map(({ record }) => record)), inner.putMany!(writes)),
  };
  function count(records: readonly StoreRecord[]): void {
    const positions = records.filter(({ key }) => key.startsWith('subscriptions/')).length;
    calls.positions += positions;
    calls['calls that save them'] += Math.min(1, positions);
    calls.heartbeats += records.length - positions;
  }
  await using tailrace = await createTailrace({
    url: server.url('bench'),
    store,
    logger: false,
    checkpoint: { quietEvery: QUIET_EVERY_S * 1000 },
  });
  for (let n = 0; n < SUBSCRIPTIONS; n++)
    await tailrace.subscribe({ id: `idle-${n}`, collection: COLLECTION, handler() {} });
  await until(() => tailrace.status().every(({ state }) => state === 'live'));

  Object.assign(calls, none);
  await sleep(SECONDS * 1000);
  for (const [name, count] of Object.entries(calls))
    console.log(`  ${name.padEnd(28)} ${(count / SECONDS).toFixed(1).padStart(8)}/s`);
  const allowed = (SUBSCRIPTIONS * SECONDS) / QUIET_EVERY_S;
  return checkTarget('Against one position each for every quietEvery,', calls.positions / allowed, { atMost: 1 });
};
