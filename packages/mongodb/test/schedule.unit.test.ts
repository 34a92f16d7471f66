import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CursorWorld, WRITES_A_SECOND } from './support/cursor-world.ts';

const SEED = Number(process.env.SEED ?? 1);
const runs = (count) => ({ seed: SEED, numRuns: count * Number(process.env.FUZZ_RUNS ?? 1) });
const HOUR = 3600 * WRITES_A_SECOND;
const every = fc.constantFrom(1, 1, 2, 7, 500);

function expectEachWriteOnce({ members, lastWrite }) {
  for (const { start, every, handled } of members) {
    const first = (Math.floor(start / every) + 1) * every;
    const wrong = handled.findIndex((write, index) => write !== first + index * every);
    expect([wrong, handled.length]).toEqual([-1, Math.floor(lastWrite / every) - Math.floor(start / every)]);
  }
}

test('slow and stalled members delay no other, miss nothing, and all end on one cursor', () => {
  const trouble = fc.record({
    every,
    from: fc.nat(20_000),
    lasts: fc.nat(20_000),
    pace: fc.constantFrom(0, 0, 0.1, 0.3, 0.6),
  });
  const check = (troubles) => {
    const world = new CursorWorld(HOUR);
    const quick = [1, 7, 500].map((every) => world.add({ start: HOUR, every }));
    for (const { every, from, lasts, pace } of troubles)
      world.add({ start: HOUR, every, paceAt: (now) => (now >= from && now < from + lasts ? pace : 5) });
    world.run(60_000);

    expect(quick.map(({ leaves }) => leaves)).toEqual([0, 0, 0]);
    expect(Math.max(...quick.map(({ mostDelay }) => mostDelay))).toBeLessThanOrEqual(100);
    expect(world.cursors).toHaveLength(1);
    world.run(1000, false);
    expectEachWriteOnce(world);
  };
  fc.assert(fc.property(fc.array(trouble, { minLength: 1, maxLength: 12 }), check), runs(8));
});

test('members that stall together catch up on one cursor', () => {
  const world = new CursorWorld(HOUR);
  world.add({ start: HOUR });
  const stalled = Array.from({ length: 30 }, () =>
    world.add({ start: HOUR, paceAt: (now) => (now > 1000 && now < 20_000 ? 0 : 10) }),
  );
  world.run(15_000);
  expect([world.cursors.length, stalled.every(({ place }) => place === undefined)]).toEqual([1, true]);
  world.run(15_000);
  expect([world.mostCursors, world.cursors.length]).toEqual([2, 1]);
});

test('members that restart at different positions share a few cursors, and do not delay those that are live', () => {
  const restart = fc.record({ every, behind: fc.double({ min: 0, max: 1, noNaN: true }), waits: fc.nat(1) });
  const check = (restarts) => {
    const world = new CursorWorld(HOUR);
    const live = world.add({ start: HOUR });
    for (const { every, behind, waits } of restarts) {
      // Their distances are spread evenly over the orders of magnitude, up to five minutes.
      world.add({ start: HOUR - Math.floor((300 * WRITES_A_SECOND) ** behind), every });
      world.run(waits * 25);
    }
    world.run(20_000);

    expect(world.mostCursors).toBeLessThanOrEqual(6);
    expect(world.cursors).toHaveLength(1);
    expect(live.mostDelay).toBeLessThanOrEqual(500);
    world.run(1000, false);
    expectEachWriteOnce(world);
  };
  fc.assert(fc.property(fc.array(restart, { minLength: 100, maxLength: 100 }), check), runs(3));
});

test('a member that keeps stalling leaves ever less often', () => {
  const world = new CursorWorld(HOUR);
  world.add({ start: HOUR });
  const fitful = world.add({ start: HOUR, paceAt: (now) => (now % 4000 < 3000 ? 0 : Infinity) });
  world.run(400_000);
  // It stalls 100 times.
  expect(fitful.leaves).toBeGreaterThan(3);
  expect(fitful.leaves).toBeLessThan(15);
  expect(world.opened).toBeLessThan(30);
});
