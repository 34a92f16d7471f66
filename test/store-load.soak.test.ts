// What a thousand subscriptions of one process ask of the store and of the source. These count calls, and measure no time.
import { blockingModel } from '@tailrace/blocking';
import { catchUp } from '@tailrace/catch-up';
import { competing } from '@tailrace/competing';
import { capabilities, History, memoryStore, offer, wrappable } from '@tailrace/core';
import { durable } from '@tailrace/durable';
import { mongoStore } from '@tailrace/store-mongodb';
import { startReplicaSet, until } from '@tailrace/test-rig';
import { memoryFeed } from '@tailrace/testing';
import { MongoClient } from 'mongodb';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { range } from './support/scene.ts';

const MANY = 1000;
/** When many calls are due, they are split into this many batches a second at most. */
const MOST_BATCHES = 8;
const optionsOf = (n, more = {}) => ({ id: `tenant-${n}`, collection: `orders${n}`, handler() {}, ...more });
const isLive = (model) => model.status().every(({ state }) => state === 'live');

function modelOn(source, store, { checkpoint, onNotice } = {}) {
  return blockingModel(competing(durable(catchUp(source), { store, checkpoint }), { store }), { onNotice });
}

describe('on fake time, with a source whose quiet position never stops moving', { timeout: 180_000 }, () => {
  function scene({ checkpoint, historyFrom = () => 0 } = {}) {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval', 'performance', 'Date'] });
    const [feed, inner] = [memoryFeed(), memoryStore()];
    const none = { writes: 0, reads: 0, saves: 0, heartbeats: 0, memberBytes: 0, probes: 0, largestWrite: 0 };
    const counts = { ...none };
    const savedAt = new Map();
    const notices = [];

    function write(writes) {
      counts.writes++;
      counts.largestWrite = Math.max(counts.largestWrite, writes.length);
      for (const { record } of writes) {
        const [kind, , id] = record.key.split('/');
        if (kind === 'members') counts.heartbeats++;
        if (kind !== 'subscriptions') counts.memberBytes += record.value.length;
        else savedAt.set(id, (counts.saves++, performance.now()));
      }
      return inner.putMany(writes);
    }
    const store = wrappable({
      ...inner,
      put: async (record, expected) => (await write([{ record, expected }]))[0],
      putMany: write,
      get: (key) => (counts.reads++, inner.get(key)),
      getCurrent: async (keys) => (
        counts.reads++,
        (await Promise.all(keys.map((key) => inner.get(key)))).filter(Boolean)
      ),
    });
    const reaches = async (_request, time) => (counts.probes++, time.getTime() >= historyFrom());
    const source = { ...feed, capability: capabilities([offer(History, { reaches, window: async () => {} })], feed) };
    const model = modelOn(source, store, { checkpoint, onNotice: (notice) => notices.push(notice) });
    onTestFinished(async () => {
      await Promise.all([model.close(), vi.advanceTimersByTimeAsync(2000)]);
      vi.useRealTimers();
    });

    async function during(seconds, eachTenth: (tenth: number) => unknown = () => {}) {
      Object.assign(counts, none);
      for (const tenth of range(seconds * 10)) {
        await eachTenth(tenth);
        await vi.advanceTimersByTimeAsync(100);
      }
      return { ...counts };
    }

    /** They begin at different moments, as those of a real process do. */
    async function start(more?) {
      const subscriptions = [];
      await during(5, async (tenth) => {
        for (const n of range(MANY / 50, (tenth * MANY) / 50))
          subscriptions.push(await model.subscribe(optionsOf(n, more)));
      });
      const starting = { ...counts };
      await during(1);
      expect(isLive(model)).toBe(true);
      return { subscriptions, starting };
    }
    return { feed, model, savedAt, notices, during, start };
  }

  test('idle subscriptions write one small heartbeat a second, and each its position once a minute', async () => {
    const { start, during, savedAt } = scene();
    const { starting } = await start();
    // Without a pause between announcements, each subscription causes several.
    expect(starting.heartbeats).toBeLessThan(150);
    await during(10);

    let longestMs = 0;
    const idle = await during(120, (tenth) => {
      if (tenth % 10 === 0) longestMs = Math.max(longestMs, performance.now() - Math.min(...savedAt.values()));
    });
    expect(idle).toMatchObject({ heartbeats: 120, saves: 2 * MANY, probes: 0 });
    // One read a second looks for edited roots. No root is due to be read again yet.
    expect(idle.reads).toBe(120);
    expect(idle.writes - idle.heartbeats).toBeLessThanOrEqual(idle.saves / 25);
    expect(idle.memberBytes / idle.heartbeats).toBeLessThan(100);
    expect(longestMs).toBeLessThanOrEqual(60_000);
    // The in-memory source has one timer for each subscription.
    expect(vi.getTimerCount() - MANY).toBeLessThan(10);
  });

  test('a quietEvery that is named holds for any number of subscriptions', async () => {
    const { start, during } = scene({ checkpoint: { quietEvery: '5s' } });
    await start();
    const { saves, writes, heartbeats } = await during(20);
    expect(saves).toBe(4 * MANY);
    expect(writes - heartbeats).toBeLessThanOrEqual(20 * MOST_BATCHES);
  });

  test('changes to a few are saved within checkpoint.every, in one write a second, and the rest stay idle', async () => {
    const { feed, start, during, savedAt } = scene();
    await start();
    await during(12);
    const changedAt = new Map();
    const late = [];
    const busy = await during(10, (tenth) => {
      for (const [id, at] of changedAt) {
        if (savedAt.get(id) >= at) changedAt.delete(id);
        else if (performance.now() - at > 1000) late.push(id);
      }
      feed.insert(`orders${tenth % 50}`, {});
      changedAt.set(`tenant-${tenth % 50}`, performance.now());
    });
    expect(late).toEqual([]);
    expect(busy.writes - busy.heartbeats).toBeLessThanOrEqual(11);
    expect(busy.saves).toBeGreaterThanOrEqual(90);
    expect(busy.saves).toBeLessThanOrEqual(100);
    expect(busy.reads).toBe(10);
  });

  test('changes to many are saved in several small writes a second', async () => {
    const { feed, start, during } = scene();
    await start();
    await during(12);
    const change = (tenth) => range(20, tenth * 20).forEach((n) => feed.insert(`orders${n % MANY}`, {}));
    await during(5, change);
    const { saves, largestWrite } = await during(10, change);
    expect(saves).toBeGreaterThan(1900);
    // The changes come twenty at a time. One write a second would have 200.
    expect(largestWrite).toBeLessThanOrEqual(60);
  });

  test('subscriptions that have dead letters look for requests together', async () => {
    const { feed, start, during, notices } = scene();
    await start({ onFailure: 'dead-letter', retry: { attempts: 1 }, handler: () => Promise.reject(new Error('no')) });
    await during(2, (tenth) => range(10, tenth * 10).forEach((n) => feed.insert(`orders${n}`, {})));
    await during(2);
    expect(notices.filter(({ type }) => type === 'dead-lettered')).toHaveLength(200);
    const { reads } = await during(10);
    expect(reads).toBeGreaterThanOrEqual(9);
    expect(reads).toBeLessThanOrEqual(10 * MOST_BATCHES);
  });

  test('paused subscriptions share their questions about the history, and just those near its end are warned', async () => {
    let historyFrom = 0;
    const { start, during, notices } = scene({ historyFrom: () => historyFrom });
    const { subscriptions } = await start();
    const pause = (some) => some.forEach((subscription) => void subscription.pause());
    pause(subscriptions.slice(0, 300));
    await during(30);
    const secondPausedAt = Date.now();
    pause(subscriptions.slice(300));
    await during(5);

    const safe = await during(30);
    expect(safe.probes).toBeGreaterThan(0);
    // One question serves a hundred subscriptions, and the next comes two seconds later.
    expect(safe.probes).toBeLessThanOrEqual(15);
    // Half of these look for edited roots.
    expect(safe.reads).toBeLessThanOrEqual(60);
    historyFrom = secondPausedAt - 30_000;
    // Finding the boundary among a hundred takes at most eight questions.
    expect((await during(30)).probes).toBeLessThanOrEqual(15 * 8);
    const warned = notices.filter(({ type }) => type === 'history-low').map(({ id }) => id);
    expect([warned.length, new Set(warned)]).toEqual([300, new Set(range(300).map((n) => `tenant-${n}`))]);
  });
});

test('on MongoDB they start, start again and close with few commands, on few connections', async () => {
  await using server = await startReplicaSet();
  await using client = new MongoClient(server.url('positions'), { monitorCommands: true });
  const counts = { connections: 0, linearizable: 0, writes: 0 };
  client.on('connectionCreated', () => counts.connections++);
  client.on('commandStarted', ({ commandName, command }) => {
    if (command.readConcern?.level === 'linearizable') counts.linearizable++;
    if (['insert', 'update', 'delete'].includes(commandName)) counts.writes++;
  });
  const [feed, store] = [memoryFeed(), mongoStore(client.db())];

  // Without batches, each start takes 5,000 such reads. A first start's batches are smaller, since it lists keys for each id.
  for (const most of [1000, 200]) {
    Object.assign(counts, { linearizable: 0, writes: 0 });
    await using model = modelOn(feed, store);
    await Promise.all(range(MANY).map((n) => model.subscribe(optionsOf(n))));
    await until(() => isLive(model));
    await model.close();
    expect(Math.max(counts.linearizable, counts.writes)).toBeLessThan(most);
  }
  // One batch of writes, two of reads, two listings, the heartbeat, and the polls for peers and for edited roots.
  expect(counts.connections).toBeLessThanOrEqual(8);
  const records = client.db().collection('tailrace');
  expect([await records.countDocuments(), await records.countDocuments({ value: /"owner"/ })]).toEqual([2 * MANY, 0]);
});
