import { backoffDelay, Watermark } from '@tailrace/core/internal';
import fc from 'fast-check';
import { expect, test } from 'vitest';

test('a watermark is always the last position before the oldest unfinished work', () => {
  const step = fc.oneof(fc.constant('begin'), fc.constant('pass'), fc.nat());
  const property = fc.property(fc.array(step, { maxLength: 60 }), (steps) => {
    const watermark = new Watermark();
    const all = [];
    let safe;
    for (const action of steps) {
      const position = String(all.length);
      if (action === 'begin') all.push({ ticket: watermark.begin(position, position), done: false });
      else if (action === 'pass') safe = (all.push({ done: true }) && watermark.pass(position)) ?? safe;
      else if (all[action % all.length]?.ticket) {
        all[action % all.length].done = true;
        safe = watermark.finish(all[action % all.length].ticket) ?? safe;
      }
      const oldest = all.findIndex(({ done }) => !done);
      const finished = oldest === -1 ? all.length : oldest;
      expect(safe).toBe(finished === 0 ? undefined : String(finished - 1));
      expect(watermark.size).toBe(all.filter(({ done }) => !done).length);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('a backoff doubles from its least to its most, with jitter', () => {
  const spread = (attempt) => [0, 1].map((random) => backoffDelay(attempt, { min: 100, max: 30_000 }, random));
  expect([1, 2, 3, 5000].map(spread)).toEqual([
    [100, 200],
    [200, 400],
    [400, 800],
    [15_000, 30_000],
  ]);
});
