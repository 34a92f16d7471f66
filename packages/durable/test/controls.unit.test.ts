import { describe, expect, it } from 'vitest';
import { newIn, withOtherFilter } from '../src/controls/redefinition.ts';
import { editedSince } from '../src/controls/recent-edits.ts';
import { describeBackfills, nextBackfill, withBackfill, withOutcomes } from '../src/controls/stored-backfills.ts';

describe('the ids that a new record of edits names', () => {
  const last = { count: 5, ids: ['a', 'b', 'c'] };
  it.each([
    ['two more edits', { count: 7, ids: ['c', 'd', 'a'] }, ['d', 'a']],
    ['more edits than it lists', { count: 9, ids: ['x', 'y', 'z'] }, 'all'],
    ['a count that has gone back', { count: 1, ids: ['x'] }, 'all'],
    ['a count that has begun again and passed the old one', { count: 6, ids: ['x', 'y', 'z'] }, 'all'],
    ['no record', undefined, 'all'],
  ])('with %s', (_, now, expected) => expect(editedSince(last, now)).toEqual(expected));
});

describe('a list of backfills', () => {
  const listOf = (count) =>
    Array.from({ length: count }).reduce(
      (list) => withBackfill(list, { summary: 'all', request: { notBefore: 'p' }, nonce: '000000', now: 5 }),
      [],
    );
  const done = ({ id }) => ({ id, rows: 10, total: 10 });

  it('has rising ids, though the clock stands still', () => {
    const [first, second] = listOf(2);
    expect(first.id < second.id).toBe(true);
  });

  it('shows the average progress of the partitions, and is done only when all are past it', () => {
    const list = listOf(3);
    const progresses = [done(list[1]), { id: list[1].id, state: 's', rows: 4, total: 10 }];
    expect(describeBackfills(list, progresses)).toMatchObject([
      { state: 'done' },
      { state: 'running', rows: 7 },
      { state: 'queued' },
    ]);
    expect(progresses.map((progress) => nextBackfill(list, progress))).toMatchObject([
      { backfill: { id: list[2].id }, state: undefined },
      { backfill: { id: list[1].id }, state: 's' },
    ]);
  });

  it('keeps the ended ones that follow an open one, since a partition may stand at one of them', () => {
    const all = listOf(15);
    const progresses = [done(all[1]), undefined];
    const list = all.slice(1).reduce((each, { id }) => withOutcomes(each, progresses, { id, state: 'cancelled' }), all);
    expect([list.length, nextBackfill(list, progresses[0])]).toEqual([15, undefined]);
    expect(withOutcomes(list, [done(all[1]), done(all[0])])).toHaveLength(10);
  });
});

describe('what a definition adds', () => {
  const names = (...names) => ({ names });
  const stored = { source: { pattern: '^o', flags: '' }, filter: { where: 'a' } };

  it('is nothing for a name that the old pattern had, and all of another', () => {
    expect(newIn({ ...stored, source: names('orders') }, stored)).toBeUndefined();
    expect(newIn({ ...stored, source: names('users') }, stored)).toEqual({
      except: { source: stored.source, where: [] },
    });
  });

  it('is everything once more filters have run than are kept', () => {
    const after = (wheres) =>
      wheres.reduce((root, where) => ({ ...root, otherFilters: withOtherFilter(root, { where }) }), stored);
    expect(newIn(stored, after(['b', 'c', 'b'])).except.where).toEqual(['b', 'c']);
    expect([newIn(stored, after('bcdefg'.split(''))), after('bcdefg'.split('')).otherFilters.length]).toEqual([{}, 4]);
  });
});
