import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { check } from '../src/check/check.js';
import { REMOVAL } from '../src/check/evidence.js';

const write = (key, step, acknowledged = true) => ({ key, step, acknowledged });
const handled = (by, key, step) => ({ type: 'handled', by, key, step }) as const;
const copied = (key, step, snapshotId = 's2', fence = 2) => ({ type: 'copied', key, step, snapshotId, fence }) as const;
const snapshot = (phase, snapshotId) => ({ type: 'snapshot', phase, snapshotId }) as const;

/** Steps 2 and 3 of `a` were in doubt: the first was committed, and the second rolled back. `b` was deleted. */
function soundRun(): Parameters<typeof check>[0] {
  const deliveries = (by) => [
    ...[1, 2, 1, 2, 4].map((step) => handled(by, 'a', step)),
    ...[1, REMOVAL].map((step) => handled(by, 'b', step)),
  ];
  return {
    items: {
      writes: [
        write('a', 1),
        write('a', 2, false),
        write('a', 3, false),
        write('a', 4),
        write('b', 1),
        write('b', REMOVAL, false),
      ],
      documents: [{ _id: 'a', steps: [1, 2, 4], open: true, rank: 2 }],
    },
    rare: { writes: [write('r', 1)], documents: [{ _id: 'r', steps: [1], open: true, rank: 3 }] },
    untouched: [{ _id: 'old', steps: [1], open: true, rank: 1 }],
    journal: [
      ...deliveries('log'),
      ...deliveries('parking'),
      handled('quiet', 'r', 1),
      snapshot('begin', 's1'),
      copied('b', 1, 's1', 1),
      snapshot('begin', 's2'),
      copied('old', 1),
      snapshot('end', 's2'),
      copied('a', 4, 's2', 3),
      // A frozen owner has woken.
      copied('a', 2),
      {
        type: 'live',
        rows: [
          { key: 'a', step: 4 },
          { key: 'old', step: 1 },
        ],
      },
    ],
    counts: [
      { _id: 'a', count: 3 },
      { _id: 'b', count: 2 },
    ],
    consumers: 1,
    leftovers: { cursors: [], transactions: [], members: [], processes: [] },
  };
}

const found = (planted) => check({ ...soundRun(), ...planted }).map(({ rule, detail }) => `${rule}: ${detail}`);
const without = (entry) => soundRun().journal.filter((other) => JSON.stringify(other) !== JSON.stringify(entry));
const followedBy = (entry) => [...soundRun().journal, entry];

describe('the checker', () => {
  it('passes repeats, writes in doubt, a snapshot that was given up and a late write under an old fence', () => {
    expect(found({})).toEqual([]);
  });

  it.each([
    ['an acknowledged write', handled('log', 'a', 4), 'log never handled step 4 of a'],
    ['a write in doubt that was committed', handled('log', 'a', 2), 'log never handled step 2 of a'],
    ['a write to a key that is gone', handled('log', 'b', 1), 'log never handled step 1 of b'],
    ['a delete', handled('parking', 'b', REMOVAL), 'parking never handled the removal of b'],
    ['a rare write', handled('quiet', 'r', 1), 'quiet never handled step 1 of r'],
  ])('catches the loss of %s', (_, entry, detail) => {
    expect(found({ journal: without(entry) })).toEqual([`lost: ${detail}`]);
  });

  it('catches a reordering, even if a replay in order follows', () => {
    const journal = [handled('log', 'a', 2), ...soundRun().journal];
    expect(found({ journal })).toEqual(['reordered: log first saw a as 2,1,4, and not 1,2,4']);
  });

  it.each([
    [handled('log', 'a', 3), 'log handled step 3 of a'],
    [handled('log', 'a', REMOVAL), 'log handled the removal of a'],
    [copied('a', 3, 's1'), 'copy handled step 3 of a'],
  ])('catches the delivery of what was never committed (%#)', (entry, detail) => {
    expect(found({ journal: followedBy(entry) })).toEqual([`uncommitted: ${detail}`]);
  });

  it('catches a count that is too high, missing, or of no write', () => {
    expect(
      found({
        counts: [
          { _id: 'a', count: 4 },
          { _id: 'c', count: 1 },
        ],
      }),
    ).toEqual([
      'miscounted: a counts 4, and not 3',
      'miscounted: b counts 0, and not 2',
      'miscounted: c counts 1, and not 0',
    ]);
  });

  it.each([
    ['stale', copied('a', 2, 's2', 3), 'step 2 of a, and not step 4'],
    ['missing', copied('a', REMOVAL, 's2', 3), 'nothing of a, and not step 4'],
    ['deleted', copied('b', 1), 'step 1 of b, and not nothing'],
  ])('catches a %s row in the copy', (_, entry, detail) => {
    expect(found({ journal: followedBy(entry) })).toEqual([`diverged: copy has ${detail}`]);
  });

  it('catches a snapshot that ends before its rows, or never', () => {
    expect(found({ journal: followedBy(snapshot('end', 's1')) })).toEqual([
      'incomplete: snapshot s1 ended without old',
    ]);
    expect(found({ journal: without(snapshot('end', 's2')) })).toEqual(['incomplete: the last snapshot never ended']);
  });

  it('catches a live query with a wrong result, or none', () => {
    expect(found({ journal: followedBy({ type: 'live', rows: [{ key: 'a', step: 4 }] }) })).toEqual([
      'diverged: a live query ended as a@4, and not a@4,old@1',
    ]);
    expect(found({ consumers: 2 })).toEqual(['diverged: only 1 of 2 live queries gave a result']);
  });

  it('catches a subscription that has failed', () => {
    const journal = followedBy({ type: 'failed', id: 'quiet', message: 'HISTORY_LOST' });
    expect(found({ journal })).toEqual(['failed: quiet: HISTORY_LOST']);
  });

  it.each(['cursors', 'transactions', 'members', 'processes'])('catches %s that are left open', (kind) => {
    expect(found({ leftovers: { ...soundRun().leftovers, [kind]: ['one'] } })).toEqual([`left-open: ${kind}: one`]);
  });

  it('trusts no collection that lacks an acknowledged write', () => {
    const { writes, documents } = soundRun().items;
    expect(found({ items: { writes: [...writes, write('a', 5)], documents } })).toEqual([
      'unsound: step 5 of a was acknowledged, and the server does not have it',
    ]);
  });

  it('imports nothing from outside its folder', () => {
    const folder = new URL('../src/check/', import.meta.url);
    const source = readdirSync(folder).map((name) => readFileSync(new URL(name, folder), 'utf8'));
    expect(new Set(source.join().match(/(?<=from ')[^/']+/g))).toEqual(new Set(['.']));
  });
});
