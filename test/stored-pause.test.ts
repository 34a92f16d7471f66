import { memoryStore } from '@tailrace/starter';
import { until } from '@tailrace/test-rig';
import { expect, test } from 'vitest';
import { coded, collect, EAGER, gate, range, scene } from './support/scene.js';

const untilState = ({ subscription }, state) => until(() => subscription.status().state === state);

test('a stored pause reaches idle owners, standbys and later processes, and nothing is repeated or lost', async () => {
  const { open, insert, cursors } = await scene();
  const pods = [await collect(await open()), await collect(await open())];
  const admin = (await open()).admin('job');
  await insert(1);
  await pods[0].subscription.caughtUp();

  await admin.pause();
  await admin.pause();
  await Promise.all(pods.map((pod) => untilState(pod, 'paused')));
  await until(async () => (await cursors()).length === 0);
  await insert(2);
  pods.push(await collect(await open()));
  await pods[2].subscription.resume();
  expect(pods[2].subscription.status()).toMatchObject({
    state: 'paused',
    reason: expect.stringMatching(/every process/),
  });
  expect(await admin.describe()).toMatchObject({ pausedAt: expect.any(Date), partitions: [{ owner: undefined }] });
  expect(pods.flatMap(({ ids }) => ids())).toEqual([1]);

  await admin.resume();
  await pods[0].subscription.caughtUp();
  expect(pods.flatMap(({ ids }) => ids()).sort((a, b) => a - b)).toEqual([1, 2]);
  expect(await admin.describe()).not.toHaveProperty('pausedAt');
});

test("in the subscriber's process it waits for the call in flight, and a handler may ask for it", async () => {
  const { open, insert } = await scene();
  const tailrace = await open();
  const admin = tailrace.admin('job');
  const slow = gate();
  const log = [];
  const handler = async ({ id }) => {
    log.push(id);
    await (id === 1 ? slow.opened : id === 2 && admin.pause());
  };
  const pod = await collect(tailrace, { handler });
  await insert(1, 2, 3);
  await until(() => log.length > 0);

  const pausing = admin.pause().then(() => log.push('paused'));
  await untilState(pod, 'paused');
  log.push('released');
  slow.open();
  await pausing;
  await admin.resume();
  await until(() => log.includes(2));
  await untilState(pod, 'paused');

  expect(log).toEqual([1, 'released', 'paused', 2]);
});

test("a handle's own pause stays local, and outlasts a stored resume", async () => {
  const { open } = await scene();
  const tailrace = await open();
  const { subscription } = await collect(tailrace);

  await subscription.pause();
  expect(await subscription.describe()).not.toHaveProperty('pausedAt');
  await tailrace.admin('job').pause();
  await tailrace.admin('job').resume();

  expect(subscription.status()).toMatchObject({ state: 'paused', reason: 'Waiting for resume()' });
});

test('it survives a reset and a loss of the store, and ends with a forget', async () => {
  const { open, records, noticesOf } = await scene();
  const pod = await collect(await open(EAGER));
  const admin = (await open()).admin('job');
  await untilState(pod, 'live');
  await admin.pause();
  await untilState(pod, 'paused');
  await admin.reset({ to: 'now' });
  expect(await admin.describe()).toHaveProperty('pausedAt');

  await records.deleteMany({});
  await until(async () => (await admin.describe().catch(() => undefined))?.pausedAt);
  expect(noticesOf('resumed')).toEqual([]);
  await admin.forget();

  expect(await pod.subscription.closed).toMatchObject(coded('FORGOTTEN'));
  await expect(admin.pause()).rejects.toMatchObject(coded('UNKNOWN_ID'));
});

test('one read a second serves all subscriptions, and more edits than the record lists still reach them', async () => {
  const { open } = await scene();
  const inner = memoryStore();
  const reads = [];
  const store = { ...inner, get: (key) => (reads.push(key), inner.get(key)) };
  const tailrace = await open({ store, checkpoint: { quietEvery: '1h' } });
  const pods = await Promise.all(range(80).map((id) => collect(tailrace, { id: `job${id}` })));
  const other = await open({ store: inner });

  await Promise.all(pods.map((pod) => untilState(pod, 'live')));
  reads.length = 0;
  await until(() => reads.length > 0);
  expect(reads).toEqual([expect.stringMatching(/^edits\//)]);
  await Promise.all(range(80).map((id) => other.admin(`job${id}`).pause()));

  await Promise.all(pods.map((pod) => untilState(pod, 'paused')));
});

test('a damaged record of edits is replaced', async () => {
  const { open, records, db } = await scene();
  await records.insertOne({ _id: `edits/${db.databaseName}`, revision: 'a', value: '{"format":1,"cou' });
  const pod = await collect(await open(EAGER));

  await (await open()).admin('job').pause();

  expect(await untilState(pod, 'paused')).toBe(true);
});
