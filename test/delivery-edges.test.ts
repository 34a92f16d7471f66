// Where timeouts, transactions, dead letters and the end of a run meet. In memory, so that each moment can be held.
import { memoryStore } from '@tailrace/core';
import { until } from '@tailrace/test-rig';
import { describe, expect, test } from 'vitest';
import { letterScene, nameOf } from './support/letters.ts';
import { gate, range } from './support/scene.ts';

const SOON = { timeout: 5000 };

/** `commits` has the position that each transaction has stored. */
function transactionalScene() {
  const store = memoryStore();
  const commits = [];
  const transaction = (work) =>
    work({}, (record, expected) => {
      commits.push(JSON.parse(record.value).position);
      return store.put(record, expected);
    });
  return { ...letterScene({ ...store, transaction, isTransient: () => false }), commits };
}

describe('a call that has timed out and is still running', () => {
  const isShown = (subscription) => until(() => /timed out/.test(subscription.status().reason), SOON);

  test.for([{ transactional: true, batch: { size: 1 } }, { batch: { size: 1, ordered: true } }])(
    'lets no other key pass a change that waits for it, with %j',
    async (options) => {
      const { subscribe, write } = transactionalScene();
      const late = gate();
      const begun = [];
      const subscription = await subscribe({
        ...options,
        timeout: 10,
        onFailure: 'skip',
        handler: (change) => (begun.push(nameOf(change)) === 1 ? late.opened : undefined),
      });
      write('a1', 'a2', 'b1');
      await isShown(subscription);
      late.open();
      await subscription.caughtUp();
      expect(begun).toEqual(['a1', 'a2', 'b1']);
    },
  );

  test('shows in the status when so many have piled up that other keys wait', async () => {
    const { subscribe, write } = letterScene();
    const late = gate();
    const subscription = await subscribe({ concurrency: 50, timeout: 1, handler: () => late.opened });
    write(...range(200).map((index) => `${index}k1`));
    await isShown(subscription);
    late.open();
    await subscription.caughtUp();
    expect(subscription.status()).toMatchObject({ state: 'live', reason: undefined });
  });

  test("holds back no other key if it is a dead letter's, and its own with a reason", async () => {
    const { subscribe, write, letters, settled } = letterScene();
    const late = gate();
    const begun = [];
    const subscription = await subscribe({
      timeout: 10,
      handler(change) {
        if (begun.push(nameOf(change)) === 1) throw new Error('bad');
        return nameOf(change) === 'a1' ? late.opened : undefined;
      },
    });
    write('a1');
    await settled(1);
    await letters.retry();
    await until(() => begun.length === 2);
    write('a2', 'b1');
    await until(() => begun.includes('b1'), SOON);
    await isShown(subscription);
    late.open();
    await settled(2);
    expect(begun).toEqual(['a1', 'a1', 'b1']);
  });
});

test('a stop ends a transaction early, and begins none for the rest of its batch', async () => {
  const { subscribe, write, commits } = transactionalScene();
  const [begun, slow] = [gate(), gate()];
  const subscription = await subscribe({ transactional: true, handler: () => (begun.open(), slow.opened) });
  write('a1', 'b1', 'c1', 'd1');
  await begun.opened;
  const stopped = subscription.stop();
  slow.open();
  await stopped;
  expect(commits).toHaveLength(1);
});

test('a transaction stores the position of a change from which the handler has taken it', async () => {
  const { subscribe, write, commits } = transactionalScene();
  const positions = [];
  const subscription = await subscribe({
    transactional: true,
    handler(change) {
      positions.push(change.position);
      delete change.position;
    },
  });
  write('a1');
  await subscription.caughtUp();
  expect(commits).toEqual(positions);
});

test('a claim goes on ending transactions for as long as its write waits for one', async () => {
  const { subscribe, open, store } = transactionalScene();
  await (await subscribe({ transactional: true }, open({ alone: true, every: 60_000 }))).caughtUp();
  const unlocked = gate();
  let endings = 0;
  const through = {
    ...store,
    endTransactions: async () => ++endings === 2 && unlocked.open(),
    put: (record, expected) => unlocked.opened.then(() => store.put(record, expected)),
  };
  const subscription = await subscribe({ transactional: true }, open({ alone: true, through }));
  await until(() => subscription.status().state === 'live', SOON);
  expect(endings).toBe(2);
});

test('the next run waits for the calls of one that lost its partition while parking', async () => {
  const store = memoryStore();
  const { subscribe, write, open, admin } = letterScene(store);
  const [slow, parking, refused] = [gate(), gate(), gate()];
  async function put(record, expected) {
    if (record.key.includes('dead/letter')) await (parking.open(), refused.opened);
    return store.put(record, expected);
  }
  const calls = [];
  async function handler(change) {
    if (nameOf(change) === 'b1') throw new Error('bad');
    calls.push(`begin ${nameOf(change)}`);
    if (nameOf(change) === 'a1') await slow.opened;
    calls.push(`end ${nameOf(change)}`);
  }
  const subscription = await subscribe({ concurrency: 2, handler }, open({ alone: true, through: { ...store, put } }));
  write('a1', 'b1');
  await parking.opened;
  await admin.reset({ to: 'now' });
  write('a2');
  refused.open();
  await until(() => calls.length > 1 || /call of the last run/.test(subscription.status().reason), SOON);
  slow.open();
  await subscription.caughtUp();
  expect(calls).toEqual(['begin a1', 'end a1', 'begin a2', 'end a2']);
});

test('an invalid date is a key on a feed that has no BSON', async () => {
  const { subscribe, feed, handled } = letterScene();
  const subscription = await subscribe({ concurrency: 2 });
  feed.insert('orders', { _id: new Date(NaN), name: 'far' });
  await subscription.caughtUp();
  expect(handled).toEqual(['far']);
});
