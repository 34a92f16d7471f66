import { expect, test } from 'vitest';
import { DEFAULTS, play, SMALL } from './schedule.ts';
import { virtualTime } from './virtual-time.ts';
import { world } from './world.ts';

test('200 schedules of faults, some with lost records, break no rule', async () => {
  for (let seed = 1; seed <= 200; seed++) {
    expect((await play(seed, SMALL, seed % 4 === 0 ? ['records lost'] : [])).problems).toEqual([]);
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
