import { expect, test } from 'vitest';
import { shardsSince } from '../src/server/placement.ts';
import { causeOf, nextDelay, NO_DELAY } from '../src/member/delay.ts';
import { nextReplication } from '../src/watchdog/replication.ts';

const at = (t) => ({ t, i: 1 });

/** Whether the majority is late after each poll, given `[lastWrite, commitPoint]` every two seconds. */
function lateness(...polls) {
  let replication = { isLate: false };
  return polls.map(([lastWrite, commitPoint], index) => {
    const times = { askedAt: index * 2000, answeredAt: index * 2000 + 1 };
    replication = nextReplication(replication, { lastWrite: at(lastWrite), commitPoint: at(commitPoint), ...times });
    return replication.isLate;
  });
}

test('a majority is late while one write stays uncommitted, and not when each is committed by the next poll', () => {
  expect(lateness([2, 1], [3, 1], [4, 1], [5, 5])).toEqual([false, false, true, false]);
  expect(lateness([2, 1], [3, 2], [4, 3], [5, 4])).toEqual([false, false, false, false]);
});

test('a steady lag is reported once', () => {
  const polls = [10, 12, 14, 16, 18, 20, 22, 24].map((lastWrite) => [lastWrite, lastWrite - 6]);
  expect(lateness(...polls)).toEqual([false, false, true, true, true, true, true, true]);
});

function causeAfter(seconds, { sharded = false, position, lastReply }) {
  let delay = NO_DELAY;
  for (let tick = 0; tick < seconds; tick++)
    delay = nextDelay(delay, { ms: 1000, sharded, head: at(100), position: at(position), lastReply });
  return causeOf(delay, sharded);
}

test.each([
  ['an idle set', 60, { position: 100, lastReply: 'empty' }, undefined],
  ['a short skip', 1, { position: 50, lastReply: 'none' }, undefined],
  ['a long skip', 2, { position: 50, lastReply: 'none' }, 'skipping'],
  ['repeats of the last transaction', 2, { position: 100, lastReply: 'events' }, 'skipping'],
  ['an idle cluster', 20, { sharded: true, position: 95, lastReply: 'empty' }, undefined],
  ['a router that waits for a shard', 26, { sharded: true, position: 95, lastReply: 'empty' }, 'shard'],
])('what holds up %s', (_, seconds, sample, cause) => {
  expect(causeAfter(seconds, sample)).toBe(cause);
});

test('a collection was on its primary shard until it was sharded, and is again after a drop', () => {
  const history = [
    { collection: undefined, time: at(1), shards: ['primary'] },
    { collection: 'orders', time: at(10), shards: ['a', 'b'] },
    { collection: 'orders', time: at(20), shards: ['b'] },
    { collection: 'orders', time: at(30), shards: [] },
  ];
  expect(shardsSince(history, ['orders'], at(5))).toEqual(['primary', 'a', 'b']);
  expect(shardsSince(history, ['orders'], at(25))).toEqual(['b', 'primary']);
  expect(shardsSince(history, ['other'], at(15))).toEqual(['primary']);
  expect(shardsSince(history, undefined, at(15))).toEqual(['primary', 'a', 'b']);
});
