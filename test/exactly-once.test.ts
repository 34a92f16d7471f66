import { mongoStore } from '@tailrace/starter';
import { startReplicaSet, startStandalone, until } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { exactlyOnceSuite, JOB, QUICKLY, TAKEOVER, testKills } from './suites/exactly-once.ts';
import { countingScene } from './support/counting-scene.ts';
import { coded, gate, scene } from './support/scene.ts';

// A server has one failCommand fail point, so this file does not use the shared one.
let mongo;
beforeAll(async () => void (mongo = await startReplicaSet()));
afterAll(() => mongo?.stop());

describe('a counter in MongoDB', () => {
  testKills(4, () => countingScene(mongo.url()));
  exactlyOnceSuite('MongoDB', () => countingScene(mongo.url()));
});

test('a transaction that the last owner begins after the takeover is ended too', async () => {
  const { open, store, count, write, counted, exact, name, db } = await countingScene(mongo.url());
  const subscription = await (await open({ store })).subscribe({ ...JOB, retry: QUICKLY, handler: count });
  await write(1);
  await until(async () => (await counted()).n === 1);
  const [locked, thawed] = [gate(), gate()];
  async function freeze(transaction) {
    await count({ id: 100 }, { transaction });
    locked.open();
    await thawed.opened;
    throw new Error('fenced');
  }
  const frozen = mongoStore(db).transaction(freeze, { key: `subscriptions/${name}/job/checkpoint/0`, idleMs: 1 });
  await locked.opened;
  await write(1);
  await subscription.caughtUp({ signal: AbortSignal.timeout(TAKEOVER.timeout) }).finally(thawed.open);
  await expect(frozen).rejects.toThrow('fenced');
  expect(await counted()).toEqual(exact());
});

test('forget leaves only the tombstone of a transactional subscription', async () => {
  const { open, store, count, write, records } = await countingScene(mongo.url());
  const subscription = await (await open({ store })).subscribe({ ...JOB, handler: count });
  await write(1);
  await subscription.caughtUp();
  await subscription.forget();
  expect(await records.distinct('_id', { _id: /^subscriptions/ })).toEqual([expect.stringMatching(/root$/)]);
});

test('a store on a standalone server is refused by subscribe', async () => {
  const server = await startStandalone();
  const client = new MongoClient(server.url('positions'));
  onTestFinished(() => client.close().then(() => server.stop()));
  const tailrace = await (await scene()).open({ store: mongoStore(client.db()) });
  await expect(tailrace.subscribe({ ...JOB, handler() {} })).rejects.toMatchObject(
    coded('MISSING_CAPABILITY', /standalone/),
  );
});
