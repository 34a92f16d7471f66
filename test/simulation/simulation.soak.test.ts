import { expect, test } from 'vitest';
import { BATCHED, DEFAULTS, play, SMALL, unsettled } from './schedule.ts';
import { virtualTime } from './virtual-time.ts';
import { world } from './world.ts';

const SCHEDULES = Number(process.env.SCHEDULES ?? 2000);

test(`in ${SCHEDULES} schedules of faults no old owner works or stores, and each partition ends with one owner`, async () => {
  let expulsions = 0;
  for (let seed = 1; seed <= SCHEDULES; seed++) {
    const outcome = await play(seed, seed % 4 === 0 ? { ...SMALL, ids: ['a', 'b', 'c'], partitions: 1 } : SMALL);
    expect(outcome.problems).toEqual([]);
    expulsions += outcome.expulsions;
  }
  expect(expulsions).toBeGreaterThan(SCHEDULES / 10);
}, 300_000);

test('when the store also loses its records, no change is skipped and each partition ends with one owner', async () => {
  for (let seed = 1; seed <= SCHEDULES / 4; seed++) {
    expect((await play(seed, SMALL, ['records lost', 'records lost'])).problems).toEqual([]);
  }
}, 300_000);

test('the same holds with batches and with short member records', async () => {
  for (let seed = 1; seed <= SCHEDULES / 2; seed++) {
    expect((await play(seed, BATCHED, seed % 4 === 0 ? ['records lost'] : [])).problems).toEqual([]);
  }
}, 300_000);

test.for([
  ['one subscription', { ids: ['job'], partitions: 1000 }],
  ['ten subscriptions', { ids: Array.from({ length: 10 }, (_, index) => `job${index}`), partitions: 100 }],
])(
  '100 members share 1,000 partitions of %s, at three calls a member each second',
  { timeout: 180_000 },
  async ([, shape]) => {
    using time = virtualTime(1);
    const settings = { ...DEFAULTS, ...shape };
    const pods = world(time, settings);
    for (let count = 0; count < 100; count++) pods.start();
    for (let wait = 0; wait < 60 && unsettled(pods, settings, time.now).length > 0; wait++) await time.advance(1000);
    await time.advance(10_000);
    expect([unsettled(pods, settings, time.now), pods.violations]).toEqual([[], []]);

    const before = { ...pods.calls };
    await time.advance(10_000);
    const each = (name) => (pods.calls[name] - before[name]) / 10;
    // Beside a heartbeat, a list and a look at the edited roots for each member, there is one save for each partition in ten seconds.
    expect([each('put'), each('list'), each('get'), each('delete')]).toEqual([200, 100, 100, 0]);
  },
);
