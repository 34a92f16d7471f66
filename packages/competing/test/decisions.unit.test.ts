import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { assign } from '../src/assignment.ts';
import { observe, recencyAfter, workUntil } from '../src/membership.ts';

const names = (count) => Array.from({ length: count }, (_, index) => `m${String(index).padStart(2, '0')}`);

/** The assignment for these members, when each owns what `owners` says. */
function next(sizes, members, owners = []) {
  const ownedBy = (id, at) => owners[at]?.flatMap((owner, index) => (owner === id ? [index] : [])) ?? [];
  return assign(
    sizes.map((partitions, at) => ({ partitions, members: members.map((id) => ({ id, owns: ownedBy(id, at) })) })),
  );
}

const spread = (owners, members) => {
  const counts = members.map((id) => owners.filter((owner) => owner === id).length);
  return Math.max(...counts) - Math.min(...counts);
};
const moves = (before, after) => before.flat().filter((owner, index) => owner !== after.flat()[index]).length;

describe('the assignment', () => {
  const sizes = fc.array(fc.oneof(fc.constant(1), fc.integer({ min: 1, max: 20 })), { minLength: 1, maxLength: 12 });
  const check = (body) =>
    fc.assert(fc.property(sizes, fc.integer({ min: 1, max: 8 }), body), { seed: 1, numRuns: 150 });

  test('is even in each subscription and in all, stays as it is, and ignores the order of members', () => {
    check((partitions, count) => {
      const members = names(count);
      const owners = next(partitions, members);
      for (const each of [...owners, owners.flat()]) expect(spread(each, members)).toBeLessThanOrEqual(1);
      expect(owners.flat().every((owner) => members.includes(owner))).toBe(true);
      expect(next(partitions, members.toReversed(), owners)).toEqual(owners);
    });
  });

  test("a join moves only the newcomer's share of one subscription, and a leave only the leaver's", () => {
    check(([partitions], count) => {
      const before = next([partitions], names(count));
      const after = next([partitions], ['a newcomer', ...names(count)], before);
      expect(moves(before, after)).toBe(Math.floor(partitions / (count + 1)));
      const rest = ['a newcomer', ...names(count).slice(1)];
      expect(moves(after, next([partitions], rest, after))).toBe(after[0].filter((owner) => owner === 'm00').length);
    });
  });

  test('subscriptions of one partition are spread over a newcomer, with no other move', () => {
    check((partitions, count) => {
      const singles = [...partitions, ...partitions].map(() => 1);
      const before = next(singles, names(count));
      const after = next(singles, names(count + 1), before);
      expect(moves(before, after)).toBe(Math.floor(singles.length / (count + 1)));
    });
  });

  test('is the same as in the first release, whose processes may take part', () => {
    let state = 1;
    const below = (count) => (state = (state * 48_271) % 2_147_483_647) % count;
    const hash = createHash('sha256');
    for (let round = 0; round < 300; round++) {
      const all = names(2 + below(5));
      const inputs = Array.from({ length: 1 + below(60) }, () => {
        const partitions = below(3) === 0 ? 1 + below(7) : 1;
        const owners = Array.from({ length: partitions }, () => all[below(1 + below(all.length))]);
        const ownedBy = (id) => owners.flatMap((owner, index) => (owner === id ? index : []));
        return { partitions, members: all.filter(() => below(8) > 0).map((id) => ({ id, owns: ownedBy(id) })) };
      });
      hash.update(JSON.stringify(assign(inputs)));
    }
    // That release gives this digest for the same inputs.
    expect(hash.digest('hex').slice(0, 16)).toBe('1c6da6ab9cd6f5c5');
  });

  test('after a join, moving one partition at a time ends even', () => {
    check((partitions, count) => {
      const members = names(count + 1);
      const owners = next(partitions, names(count));
      for (let steps = 0; moves(owners, next(partitions, members, owners)) > 0; steps++) {
        const wanted = next(partitions, members, owners);
        const at = owners.findIndex((each, index) => moves([each], [wanted[index]]) > 0);
        const index = owners[at].findIndex((owner, position) => owner !== wanted[at][position]);
        owners[at][index] = owners[at][index] === undefined ? wanted[at][index] : undefined;
        expect(steps).toBeLessThan(2 * owners.flat().length);
      }
      expect(spread(owners.flat(), members)).toBeLessThanOrEqual(1);
    });
  });
});

describe('membership', () => {
  const beat = (revision) => [{ member: 'a', revision, ttlMs: 10 }];
  const expiredAfter = (looks) => {
    let last = { lastSeen: new Map() };
    for (const [revision, now, wasBlind] of looks) last = observe(last.lastSeen, beat(revision), now, wasBlind);
    return last.expired.length > 0;
  };

  test.for([
    [
      'unchanged for a whole ttl',
      [
        ['r1', 100],
        ['r1', 110],
      ],
      true,
    ],
    [
      'unchanged for less',
      [
        ['r1', 100],
        ['r1', 109],
      ],
      false,
    ],
    [
      'changed meanwhile',
      [
        ['r1', 100],
        ['r2', 105],
        ['r2', 110],
      ],
      false,
    ],
    [
      'unchanged across an outage',
      [
        ['r1', 100],
        ['r1', 160, true],
        ['r1', 169],
      ],
      false,
    ],
  ])('a record that is %s', ([, looks, expired]) => {
    expect(expiredAfter(looks)).toBe(expired);
  });

  test('a record counts as made after a poll only once its revision has changed twice since', () => {
    const polls = Object.entries({ 1: 'r1', 2: 'r1', 30: 'retried', 31: 'r3', 32: 'r3', 33: 'r4' });
    let recency;
    const madeAfter = polls.map(([at, revision]) => (recency = recencyAfter(recency, revision, Number(at))).madeAfter);
    expect(madeAfter).toEqual([-Infinity, -Infinity, -Infinity, 2, 2, 30]);
  });

  test('a member stops before anyone can expel it', () => {
    expect(workUntil(100, 10)).toBeLessThan(observe(new Map(), beat('r1'), 100, false).nextExpiry);
  });
});
