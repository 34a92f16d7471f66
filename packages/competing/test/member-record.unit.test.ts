import { readFileSync } from 'node:fs';
import { memoryStore } from '@tailrace/core';
import { Records } from '@tailrace/core/internal';
import { expect, test } from 'vitest';
import { membersPrefix } from '../src/member-record.ts';
import { PeerList } from '../src/peer-list.ts';

async function peerListOf(record) {
  const store = memoryStore();
  await store.put(record, undefined);
  const records = new Records(store, { signal: new AbortController().signal, notify() {} });
  const peerList = new PeerList(records, membersPrefix('shop'), 'self', { ttlMs: 10_000, heartbeatMs: 1000 });
  await peerList.poll(performance.now());
  return peerList;
}

const { records } = JSON.parse(readFileSync(new URL('../../../test/fixtures/format-1.json', import.meta.url), 'utf8'));
const stored = records.find(({ key }) => key.startsWith('members/'));

test('a member record of format 1 opens whole', async () => {
  const peerList = await peerListOf(stored);
  const [{ member, subscriptions }] = peerList.peers;
  expect(subscriptions).toEqual([{ id: 'shared', generation: 2, partitions: 3, holds: [0, 1, 2], owns: [0, 1, 2] }]);
  expect([await peerList.holds(member, 'shared', 2), await peerList.holds(member, 'other', 2)]).toEqual([true, false]);
});

test.for(['{"format":2}', '{"format":1,"ttl'])(
  'a member whose record is %s counts as holding everything',
  async (value) => {
    const peerList = await peerListOf({ ...stored, value });
    expect(await peerList.holds(peerList.peers[0].member, 'other', 2)).toBe(true);
  },
);
