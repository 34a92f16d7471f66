import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { check } from '../src/check/check.js';
import { departureOf, REMOVAL } from '../src/check/evidence.js';

const write = (key, step, acknowledged = true) => ({ key, step, acknowledged });
const handled = (by, key, step, fence = 2, frozen = false) =>
  ({ type: 'handled', by, key, step, run: `${by}/${fence}`, fence, position: `p${step}`, frozen }) as const;
const fault = (phase, kind) => ({ type: 'fault', phase, kind, time: 0 }) as const;
const during = (kind, ...entries) => [fault('begin', kind), ...entries, fault('end', kind)];
const item = (_id, steps, rank) => ({ _id, steps, open: true, rank, zone: 1, area: -1 });
const copied = (key, step, snapshotId = 's2', fence = 2) => ({ type: 'copied', key, step, snapshotId, fence }) as const;
const snapshot = (phase, snapshotId) => ({ type: 'snapshot', phase, snapshotId }) as const;

/** Steps 2 and 3 of `a` were in doubt: the first was committed, and the second rolled back. `b` was deleted. */
function soundRun(): Parameters<typeof check>[0] {
  const deliveries = (by) => [
    ...[1, 2].map((step) => handled(by, 'a', step, 1)),
    ...[1, 2, 4].map((step) => handled(by, 'a', step)),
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
      documents: [item('a', [1, 2, 4], 2)],
    },
    rare: { writes: [write('r', 1)], documents: [item('r', [1], 3)] },
    untouched: [item('old', [1], 1)],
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
    killed: ['killed'],
    leftovers: { cursors: [], transactions: [], members: [], processes: [] },
  };
}

const found = (planted) => check({ ...soundRun(), ...planted }).map(({ rule, detail }) => `${rule}: ${detail}`);
const textOf = (entry) => JSON.stringify(entry, ['type', 'by', 'key', 'step', 'phase', 'snapshotId']);
const without = (entry) => soundRun().journal.filter((other) => textOf(other) !== textOf(entry));
const followedBy = (...entries) => [...soundRun().journal, ...entries];

/** What the checker finds if `by` gets `a` as the text says: `step@fence`, with `!` for a frozen call. */
function foundIn(by, ...texts) {
  const entries = texts.flatMap((text) =>
    typeof text !== 'string'
      ? text
      : text.split(' ').map((word) => handled(by, 'a', ...word.split('@').map((n) => parseInt(n)), word.endsWith('!'))),
  );
  const others = soundRun().journal.filter((entry) => entry.type !== 'handled' || entry.by !== by || entry.key !== 'a');
  return found({ journal: [...others, ...entries] }).map((problem) => problem.replace(/ \(step@fence.*/, ''));
}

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
    const journal = followedBy({ type: 'failed', id: 'quiet', code: 'HISTORY_LOST', message: 'HISTORY_LOST' });
    expect(found({ journal })).toEqual(['failed: quiet: HISTORY_LOST']);
  });

  it('allows STORE_LOST only while the store is lost, and only where records cannot be stored again', () => {
    const failed = (id, code = 'STORE_LOST') => ({ type: 'failed', id, code, message: code });
    const whileLost = (...entries) => found({ journal: followedBy(...during('store-lost', ...entries)) });
    expect(whileLost(failed('counter'), failed('parking'))).toEqual([]);
    expect(whileLost(failed('log'), failed('counter', 'FORGOTTEN'))).toEqual([
      'failed: log: STORE_LOST',
      'failed: counter: FORGOTTEN',
    ]);
    const journal = followedBy(...during('store-lost'), ...during('store-down', failed('counter')));
    expect(found({ journal })).toEqual(['failed: counter: STORE_LOST']);
  });

  it.each([
    ['history-lost', 'history-lost'],
    ['dropped', 'resharded'],
  ])('allows the gap %s only from the fault %s', (reason, kind) => {
    const foundDuring = (kind) => found({ journal: followedBy(...during(kind, { type: 'gap', reason })) });
    expect(foundDuring(kind)).toEqual([]);
    expect(foundDuring('oplog-rolled')).toEqual([`failed: copy met a gap that no fault had made: ${reason}`]);
  });

  it('catches every cursor that is left, but for those of a process that was killed', () => {
    const cursors = ['killed', 'alive', undefined].map((owner) => ({ description: 'items on router 0', owner }));
    expect(found({ leftovers: { ...soundRun().leftovers, cursors } })).toEqual([
      'left-open: cursors: items on router 0, of alive',
      'left-open: cursors: items on router 0, of no consumer',
    ]);
  });

  it("excuses a killed router's cursors only on the config server", () => {
    const cursors = [
      { description: 'with the router', owner: 'alive', isOnConfigServer: true, lastReadAt: -400 },
      { description: 'long after', owner: 'alive', isOnConfigServer: true, lastReadAt: 20_000 },
      { description: 'on a shard', owner: 'alive', isOnConfigServer: false, lastReadAt: -400 },
    ];
    const leftovers = { ...soundRun().leftovers, cursors };
    expect(found({ leftovers, journal: followedBy(...during('router-killed')) })).toEqual([
      'left-open: cursors: long after, of alive',
      'left-open: cursors: on a shard, of alive',
    ]);
    expect(found({ leftovers, journal: followedBy(...during('shard-killed')) })).toHaveLength(3);
  });

  it.each(['transactions', 'members', 'processes'])('catches %s that are left open', (kind) => {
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

describe('the order of a key', () => {
  it.each([
    ['a takeover', '1@1 2@2 4@2'],
    ['a replay by each new owner', '1@1 2@1 4@1 2@2 1@3 2@3 4@3'],
    ['one frozen call of an earlier owner', '1@1 1@2 2@2 4@2 2@1!'],
  ])('may have %s', (_, text) => {
    expect(foundIn('log', text)).toEqual([]);
  });

  it.each([
    ['a first delivery out of order', '2@1 1@2 2@2 4@2', 'skipped ahead to step 2 of a'],
    ['a repeat within a run', '1@1 2@1 2@1 4@1', 'stepped back to step 2 of a within one run'],
    ['a replay within a run', '1@1 2@1 1@1 2@1 4@1', 'stepped back to step 1 of a within one run'],
    ['a replay with a gap', '1@1 2@1 4@1 1@2 4@2', 'skipped ahead to step 4 of a'],
    ['a gap between two replays', '1@1 2@1 4@1 1@2 4@3', 'skipped ahead to step 4 of a'],
    ['a replay that stops short', '1@1 2@1 4@1 1@2 2@2', 'ended on step 2 of a, which is not the last'],
    ['a late call that was not frozen', '1@1 1@2 2@2 4@2 2@1', 'handled step 2 of a in a run that had been replaced'],
    ['a second late call', '1@1 1@2 2@2 4@2 2@1! 4@1!', 'handled step 4 of a in a run that had been replaced'],
  ])('may not have %s', (_, text, detail) => {
    expect(foundIn('log', text)).toEqual([`reordered: log ${detail}`]);
  });

  it('may have inherited dead letters before one replay, in a key that had any', () => {
    const refused = { type: 'refused', key: 'a' };
    const back = ['reordered: parking stepped back to step 1 of a within one run'];
    expect(foundIn('parking', '1@1', refused, '2@2 4@2 1@2 2@2 4@2')).toEqual([]);
    expect(foundIn('parking', '1@1 2@2 4@2 1@2 2@2 4@2')).toEqual(back);
    expect(foundIn('parking', '1@1', refused, '2@1 4@1 1@1 2@1 4@1')).toEqual(back);
    expect(foundIn('parking', '1@1', refused, '2@2 1@2 2@2 1@2 2@2 4@2')).toEqual(back);
  });

  it('may be replayed only from the stored position, unless the store has lost that', () => {
    const saved = { type: 'saved', run: 'log/1', position: 'p1' };
    expect(foundIn('log', '1@1 2@1', saved, '2@2 4@2')).toEqual([]);
    expect(foundIn('log', '1@1 2@1', saved, during('store-lost'), '1@2 2@2 4@2')).toEqual([]);
    expect(foundIn('log', during('store-lost'), '1@1 2@1', saved, '1@2 2@2 4@2')).toEqual([
      'repeated: log got step 1 of a again, from before its stored position',
    ]);
  });
});

describe('a document that moves to another shard', () => {
  const departure = departureOf(2);

  /** Step 2 has taken `m` from zone 1 to zone 2. */
  function foundWith(steps, { count = 4, rows = [] as object[] } = {}) {
    const { items, journal, counts } = soundRun();
    return found({
      items: {
        writes: [...items.writes, write('m', 1), { ...write('m', 2, false), shardKey: 'moves' }, write('m', 3)],
        documents: [...items.documents, item('m', [1, 2, 3], 0)],
      },
      journal: [
        ...journal.filter(({ type }) => type !== 'live'),
        ...steps.map((step) => handled('log', 'm', step)),
        ...[1, departure, 2, 3].map((step) => handled('parking', 'm', step)),
        { ...copied('m', 3), zone: 2 },
        ...rows,
      ],
      counts: [...counts, { _id: 'm', count }],
      consumers: 0,
    }).map((problem) => problem.replace(/ \(step@fence.*/, ''));
  }

  it('comes as a delete and an insert, in either order, between the writes around it', () => {
    expect(foundWith([1, departure, 2, 3])).toEqual([]);
    expect(foundWith([1, 2, departure, 3])).toEqual([]);
    expect(foundWith([1, 2, 3, departure])).toEqual(['reordered: log skipped ahead to step 3 of m']);
    expect(foundWith([1, 2, 3], { count: 3 })).toEqual([
      'lost: log never handled the delete that belongs to step 2 of m',
      'miscounted: m counts 3, and not 4',
    ]);
  });

  it('stays in the copy after the delete of its old shard key, and after no other removal', () => {
    const after = (zone) => foundWith([1, 2, departure, 3], { rows: [{ ...copied('m', REMOVAL), zone }] });
    expect(after(1)).toEqual([]);
    for (const zone of [2, undefined]) expect(after(zone)).toEqual(['diverged: copy has nothing of m, and not step 3']);
  });
});
