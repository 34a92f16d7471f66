import { expect, test } from 'vitest';
import { BATCHED, DEFAULTS, play, SMALL } from './schedule.ts';
import { virtualTime } from './virtual-time.ts';
import { world } from './world.ts';

test('200 schedules of faults, some with lost records, break no rule', async () => {
  for (let seed = 1; seed <= 200; seed++) {
    expect(
      (await play(seed, seed % 5 === 0 ? BATCHED : SMALL, seed % 4 === 0 ? ['records lost'] : [])).problems,
    ).toEqual([]);
  }
});

test('the simulation catches a fence check that is removed', async () => {
  const found = [];
  for (let seed = 1; seed <= 200; seed++) found.push(...(await play(seed, { ...SMALL, fenced: false })).problems);
  expect(found.flatMap(({ problems }) => problems)).toContainEqual(expect.stringContaining('stored by an old owner'));
});

test('a store that keeps failing now and then does not keep a dead process alive', async () => {
  using time = virtualTime(1);
  const settings = { ...DEFAULTS, ids: ['job'], partitions: 2 };
  const pods = world(time, settings);
  const [dead, survivor] = [pods.start(), pods.start()];
  await time.advance(5000);
  dead.crash();
  for (let second = 0; second < 15; second++) {
    survivor.downUntil = time.now + 600;
    await time.advance(1000);
  }
  expect([survivor.readers.size, pods.violations]).toEqual([2, []]);
});

test('an outage of both the source and the store moves no partition, whenever it begins and the store returns', async () => {
  for (let seed = 1; seed <= 12; seed++) {
    using time = virtualTime(seed);
    const pods = world(time, { ...DEFAULTS, ids: ['job'], partitions: 2, pings: true });
    pods.start();
    await time.advance(Math.floor(time.random() * 1000));
    pods.start();
    await time.advance(5000 + Math.floor(time.random() * 1000));
    const fences = () => Array.from(pods.checkpoints.values(), ({ fence }) => fence);
    const before = fences();
    // The heartbeats that are retried all through the outage still say that the source is reached.
    const outage = { cutOffUntil: time.now + 30_000, downUntil: time.now + 6000 + 2000 * seed };
    for (const process of pods.processes) Object.assign(process, outage);
    await time.advance(50_000);
    expect([seed, fences(), pods.violations]).toEqual([seed, before, []]);
  }
});

test('a process that alone is cut off from the source hands over within two leases', async () => {
  using time = virtualTime(1);
  const pods = world(time, { ...DEFAULTS, ids: ['job'], partitions: 2, pings: true });
  const [cutOff, other] = [pods.start(), pods.start()];
  await time.advance(5000);
  cutOff.cutOffUntil = Infinity;
  await time.advance(20_000);
  expect([cutOff.readers.size, other.readers.size]).toEqual([0, 2]);
});

test('a store that is down for a minute, and a clock that jumps, move no partition', async () => {
  using time = virtualTime(1);
  const settings = { ...DEFAULTS, ids: ['job'], partitions: 4 };
  const pods = world(time, settings);
  for (let count = 0; count < 3; count++) pods.start();
  await time.advance(20_000);
  const fences = () => Array.from(pods.checkpoints.values(), ({ fence }) => fence);
  const ticks = () => Array.from(pods.handled.values(), ({ tick }) => tick);
  const before = fences();
  time.skew = 3_600_000;
  for (const process of pods.processes) process.downUntil = time.now + 60_000;
  await time.advance(59_000);
  expect(ticks()).toEqual([2, 2, 2, 2]);
  await time.advance(21_000);
  expect([fences(), ticks(), pods.violations]).toEqual([before, [10, 10, 10, 10], []]);
});
