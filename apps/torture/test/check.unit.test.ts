import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { check } from '../src/check/check.js';
import { departureOf, REMOVAL, STALLING, TENANTS } from '../src/check/evidence.js';
import { SOUND_SYNC, VERIFIED } from './support/sound-sync.js';

const write = (key, step, acknowledged = true) => ({ key, step, acknowledged });
const handled = (by, key, step, fence = 2, frozen = false) =>
  ({ type: 'handled', by, key, step, run: `${by}/${fence}`, fence, position: `p${step}`, frozen }) as const;
const fault = (phase, kind) => ({ type: 'fault', phase, kind, time: 0 }) as const;
const during = (kind, ...entries) => [fault('begin', kind), ...entries, fault('end', kind)];
const item = (_id, steps, rank) => ({ _id, steps, step: steps.at(-1), tenant: 0, open: true, rank, zone: 1, area: -1 });
const copied = (key, step, snapshotId = 's2', fence = 2) =>
  ({ type: 'copied', by: 'copy', key, step, snapshotId, fence }) as const;
const snapshot = (phase, snapshotId) => ({ type: 'snapshot', by: 'copy', phase, snapshotId }) as const;

/** Steps 2 and 3 of `a` were in doubt: the first was committed, and the second rolled back. `b` was deleted. */
function soundRun(): Parameters<typeof check>[0] {
  const deliveries = (by) => [
    ...[1, 2].map((step) => handled(by, 'a', step, 1)),
    ...[1, 2, 4].map((step) => handled(by, 'a', step)),
    ...[1, REMOVAL].map((step) => handled(by, 'b', step)),
  ];
  return {
    recorded: [
      { id: 'log', sources: ['items'] },
      { id: 'parking', sources: ['items'] },
      { id: 'quiet', sources: ['rare'] },
    ],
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
    bulky: { writes: [], documents: [] },
    branches: { writes: [], documents: [] },
    copies: ['copy'],
    untouched: [item('old', [1], 1)],
    journal: [
      ...deliveries('log'),
      ...deliveries('parking'),
      handled('quiet', 'r', 1),
      VERIFIED,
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
    countedRows: [],
    sync: SOUND_SYNC,
    messages: { stored: [], ledgers: [] },
    consumers: 1,
    killed: ['killed'],
    leftovers: { cursors: [], transactions: [], members: [], peers: [], processes: [] },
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
      'incomplete: snapshot s1 of copy ended without old',
    ]);
    expect(found({ journal: without(snapshot('end', 's2')) })).toEqual([
      'incomplete: the last snapshot of copy never ended',
    ]);
  });

  it('catches a live query with a wrong result, or none', () => {
    expect(found({ journal: followedBy({ type: 'live', rows: [{ key: 'a', step: 4 }] }) })).toEqual([
      'diverged: a live query ended as a@4, and not a@4,old@1',
    ]);
    expect(found({ consumers: 2, journal: followedBy(VERIFIED) })).toEqual([
      'diverged: only 1 of 2 live queries gave a result',
    ]);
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
    const foundDuring = (kind) => found({ journal: followedBy(...during(kind, { type: 'gap', by: 'copy', reason })) });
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

  it('excuses a cursor that was never read only on the config server', () => {
    const cursors = [
      { description: 'never read', owner: 'alive', isOnConfigServer: true, batches: 1 },
      { description: 'read', owner: 'alive', isOnConfigServer: true, batches: 2 },
      { description: 'on a shard', owner: 'alive', isOnConfigServer: false, batches: 1 },
    ];
    expect(found({ leftovers: { ...soundRun().leftovers, cursors } })).toEqual([
      'left-open: cursors: read, of alive',
      'left-open: cursors: on a shard, of alive',
    ]);
  });

  it.each(['transactions', 'members', 'peers', 'processes'])('catches %s that are left open', (kind) => {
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

/** What the checker finds for one more subscription, `member`, if these were the only writes that it could get. */
function foundForMember(subscription, writes, documents, entries) {
  const { recorded, journal } = soundRun();
  return check({
    ...soundRun(),
    recorded: [...recorded, { id: 'member', sources: ['branches'], ...subscription }],
    branches: { writes, documents },
    journal: [...journal, ...entries],
  }).map(({ rule, detail }) => `${rule}: ${detail}`);
}

describe("a tenant's subscription", () => {
  const keys = ['k-1', 'k-2', `k-${TENANTS + 1}`];
  const foundWith = (...got) =>
    foundForMember(
      { tenant: 1 },
      keys.map((key) => write(key, 1)),
      keys.map((key) => item(key, [1], 0)),
      got.map((key) => handled('member', key, 1)),
    );

  it("must get all of its tenant's writes, and no other's", () => {
    expect(foundWith(keys[0], keys[2])).toEqual([]);
    expect(foundWith(keys[0])).toEqual([`lost: member never handled step 1 of ${keys[2]}`]);
    expect(foundWith(...keys)).toEqual(['uncommitted: member handled step 1 of k-2']);
  });
});

describe('latest images', () => {
  const got = (step, imageStep, zone?) => ({ ...handled('member', 'k', step), image: { step: imageStep, zone } });
  const updates = [1, 2, 3].map((step) => write('k', step));
  const foundWith = (entries, writes: object[] = updates, documents = [item('k', [1, 2, 3], 0)]) =>
    foundForMember({ images: 'latest' }, writes, documents, entries);

  it('may be newer than their change, and not older', () => {
    expect(foundWith([got(1, 1), got(2, 3), got(3, 3)])).toEqual([]);
    expect(foundWith([got(1, 1), got(2, 1), got(3, 3)])).toEqual([
      'stale: member got step 2 of k with the image of step 1',
    ]);
  });

  it('must leave a copy like the collection', () => {
    expect(foundWith([got(1, 1), got(2, 3), got(3, 2)])).toContain('diverged: member has step 2 of k, and not step 3');
  });

  it('may be missing only for a document that is deleted later, or whose shard key changes later', () => {
    const entries = [got(1, 1), got(2, REMOVAL), got(3, 3)];
    expect(foundWith(entries)).toEqual(['stale: member got step 2 of k with no image']);
    expect(foundWith([...entries, got(REMOVAL, REMOVAL)], [...updates, write('k', REMOVAL)], [])).toEqual([]);
    expect(foundWith(entries, updates.with(2, { ...write('k', 3), shardKey: 'stays' } as never))).toEqual([]);
  });

  it('come with the delete of a move, which is known by its shard key', () => {
    const writes = [write('k', 1), { ...write('k', 2, false), shardKey: 'moves', fromZone: 7 }, write('k', 3)];
    expect(foundWith([got(1, 1, 7), got(2, 2, 8), got(REMOVAL, REMOVAL, 7), got(3, 3, 8)], writes)).toEqual([]);
    expect(foundWith([got(1, 1, 7), got(2, 2, 8), got(3, 3, 8)], writes)).toEqual([
      'lost: member never handled the delete that belongs to step 2 of k',
    ]);
  });
});

describe('the sharing of cursors', () => {
  const faults = (count) => Array.from({ length: count }, () => during('sockets-cut')).flat();
  const cursors = (mostMembers) => ({ type: 'cursors', cursors: 2, mostMembers });
  const [left, rejoined] = ['cursor-left', 'cursor-rejoined'].map((type) => ({ type, id: STALLING }));
  const foundAfter = (count, ...entries) =>
    found({ journal: followedBy(...faults(count), ...entries) }).filter(
      (problem) => !/backfill|message|request/.test(problem),
    );

  it('must be tested by a run of ten faults or more', () => {
    expect(foundAfter(9)).toEqual([]);
    expect(foundAfter(10, cursors(10), left, rejoined)).toEqual([]);
    expect(foundAfter(10, cursors(9), left, rejoined)).toEqual(['untested: no cursor had 10 members: the most was 9']);
    expect(foundAfter(10, cursors(10), { ...left, id: 'log' })).toEqual(['untested: stalling never left a cursor']);
    expect(foundAfter(10, cursors(10), left)).toEqual(['untested: stalling never rejoined a cursor']);
  });
});
