import { Records } from '@tailrace/core/internal';
import { memoryStore } from '@tailrace/starter';
import { expect, test } from 'vitest';
import { virtualTime } from './simulation/virtual-time.ts';
import { range } from './support/scene.ts';
import { slowStore } from './support/slow-store.ts';

const callerOf = (store, notices = [], urgent = false) =>
  new Records(store, { signal: new AbortController().signal, notify: (notice) => notices.push(notice), urgent }).store;

test.for([50, 700, 3000])(
  'calls to a store that takes %i ms for each are hardly ever repeated, and a heartbeat goes first',
  async (ms) => {
    using time = virtualTime(1);
    const { store, load } = slowStore(() => time.sleep(ms));
    const notices = [];
    let answered = 0;
    for (const key of range(200))
      void callerOf(store, notices)
        .get(String(key))
        .then(() => answered++);
    await time.advance(10 * ms);
    const before = answered;
    let ahead;
    void callerOf(store, [], true)
      .get('heartbeat')
      .then(() => (ahead = answered - before));
    await time.advance(200 * ms);
    expect(answered).toBe(200);
    expect(Math.max(ahead, load.mostWaiting)).toBeLessThanOrEqual(17);
    expect(load.calls).toBeLessThanOrEqual(210);
    const warnings = notices.filter(({ type, repeated }) => type === 'store-waiting' && !repeated);
    expect(warnings.length).toBeGreaterThan(0);
    expect(warnings.length).toBeLessThanOrEqual(1 + time.now / 10_000);
  },
);

test('calls that are never answered do not pile up, and do not hold the others up once the store is back', async () => {
  using time = virtualTime(1);
  let [isDown, calls, answered] = [true, 0, 0];
  const store = { ...memoryStore(), get: () => (calls++, isDown ? new Promise(() => {}) : time.sleep(1)) };
  for (const key of range(200))
    void callerOf(store)
      .get(String(key))
      .then(() => answered++);
  await time.advance(15_000);
  expect(calls).toBeLessThanOrEqual(12);
  isDown = false;
  await time.advance(3000);
  expect(answered).toBe(200);
});

test('callers that stop one after another send no burst, and their unanswered calls hold nobody up for long', async () => {
  using time = virtualTime(1);
  let [isDown, calls, answered] = [true, 0, false];
  const store = { ...memoryStore(), get: () => (calls++, isDown ? new Promise(() => {}) : time.sleep(1)) };
  const stops = range(200).map(() => new AbortController());
  for (const { signal } of stops) new Records(store, { signal, notify() {} }).store.get('key').catch(() => {});
  for (const stop of stops) {
    await time.advance(1);
    stop.abort();
  }
  expect(calls).toBe(4);
  isDown = false;
  void callerOf(store)
    .get('key')
    .then(() => (answered = true));
  await time.advance(2100);
  expect(answered).toBe(true);
});
