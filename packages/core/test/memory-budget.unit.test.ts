import { MemoryAccount, MemoryBudget } from '@tailrace/core/internal';
import fc from 'fast-check';
import { expect, test } from 'vitest';

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

/** A holder as the product has them: it takes a change while it is within its limit, and handles the oldest first. */
function holderOn(budget, share) {
  const ended = new AbortController();
  const account = new MemoryAccount(budget, share, { until: ended.signal });
  const changes = [];
  return {
    changes,
    ended,
    read: (bytes) => {
      if (account.held > account.limit) return false;
      changes.push(bytes);
      account.add(bytes);
      return true;
    },
    handle: () => account.release(changes.shift() ?? 0),
  };
}

test('holders stay within the budget plus one change each, and those that stall stop nobody', () => {
  const holder = fc.record({ share: fc.constantFrom(1 / 4, 1 / 8, 1 / 16), stalls: fc.boolean() });
  const step = fc.record({
    who: fc.nat(),
    action: fc.oneof(
      { arbitrary: fc.constant('read'), weight: 30 },
      { arbitrary: fc.constant('handle'), weight: 9 },
      { arbitrary: fc.constant('end'), weight: 1 },
    ),
    bytes: fc.oneof(fc.integer({ min: 1, max: 20 }), fc.integer({ min: 1, max: 2000 })),
    times: fc.integer({ min: 1, max: 40 }),
  });
  const property = fc.property(
    fc.integer({ min: 100, max: 20_000 }),
    fc.array(holder, { minLength: 1, maxLength: 40, size: 'max' }),
    fc.array(step, { maxLength: 200, size: 'max' }),
    (total, plans, steps) => {
      const budget = new MemoryBudget(total);
      const holders = plans.map(({ share, stalls }) => ({ ...holderOn(budget, share), stalls }));
      for (const { who, action, bytes, times } of steps) {
        const { read, handle, ended, changes, stalls } = holders[who % holders.length];
        if (action === 'end') ended.abort();
        for (let turn = 0; turn < times; turn++) {
          if (action === 'handle' && !stalls) handle();
          if (action === 'read' && !read(bytes) && changes.length === 0) throw new Error('An empty holder must wait');
        }
        const live = holders.filter((each) => !each.ended.signal.aborted);
        expect(budget.used).toBe(sum(live.map((each) => sum(each.changes))));
        expect(budget.used - sum(live.map((each) => each.changes.at(-1) ?? 0))).toBeLessThanOrEqual(total);
      }
      for (const { ended } of holders) ended.abort();
      expect(budget.used).toBe(0);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test('holders that stall together get equal parts, and leave room for one that comes later', () => {
  const budget = new MemoryBudget(120_000);
  const holders = Array.from({ length: 8 }, () => holderOn(budget, 1 / 4));
  while (holders.filter(({ read }) => read(100)).length > 0);
  // Each holds h = (120,000 - 7h) / 4.
  for (const { changes } of holders) expect(Math.abs(sum(changes) - 120_000 / 11)).toBeLessThan(200);
  expect(new MemoryAccount(budget, 1 / 4).limit).toBeGreaterThan(8000);
});
