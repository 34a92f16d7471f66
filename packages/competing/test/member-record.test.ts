import { readFileSync } from 'node:fs';
import { memoryStore } from '@tailrace/core';
import { Records } from '@tailrace/core/internal';
import { expect, test } from 'vitest';
import { membersPrefix } from '../src/member-record.ts';
import { Roster } from '../src/roster.ts';

async function rosterOf(record) {
  const store = memoryStore();
  await store.put(record, undefined);
  const records = new Records(store, { signal: new AbortController().signal, notify() {} });
  const roster = new Roster(records, membersPrefix('shop'), 'self', { ttlMs: 10_000, heartbeatMs: 1000 });
  await roster.look(performance.now());
  return roster;
}

const { records } = JSON.parse(readFileSync(new URL('../../../test/fixtures/format-1.json', import.meta.url), 'utf8'));
const stored = records.find(({ key }) => key.startsWith('members/'));

test('a member record of format 1 opens whole', async () => {
  const roster = await rosterOf(stored);
  const [{ member, subscriptions }] = roster.peers;
  expect(subscriptions).toEqual([{ id: 'shared', generation: 2, partitions: 3, holds: [0, 1, 2], owns: [0, 1, 2] }]);
  expect([await roster.holds(member, 'shared', 2), await roster.holds(member, 'other', 2)]).toEqual([true, false]);
});

test.for(['{"format":2}', '{"format":1,"ttl'])(
  'a member whose record is %s counts as holding everything',
  async (value) => {
    const roster = await rosterOf({ ...stored, value });
    expect(await roster.holds(roster.peers[0].member, 'other', 2)).toBe(true);
  },
);
