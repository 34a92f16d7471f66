import { readFileSync } from 'node:fs';
import { memoryStore } from '@tailrace/core';
import { Records } from '@tailrace/core/internal';
import { expect, test } from 'vitest';
import { memberKeysOf } from '../src/member-record.ts';
import { PeerList } from '../src/peer-list.ts';

async function peerListOf(...records) {
  const store = memoryStore();
  for (const record of records) await store.put(record, undefined);
  const caller = new Records(store, { signal: new AbortController().signal, notify() {} });
  const peerList = new PeerList(caller, memberKeysOf('shop'), 'self', { ttlMs: 10_000, heartbeatMs: 1000 });
  await peerList.poll(performance.now());
  return peerList;
}

const fixture = (name) => JSON.parse(readFileSync(new URL(`../../../test/fixtures/${name}`, import.meta.url), 'utf8'));
const stored = fixture('format-1.json').records.find(({ key }) => key.startsWith('members/'));

test.for([
  [1, [stored]],
  [2, fixture('short-member.json')],
])('a member record of format %i opens whole', async ([, records]) => {
  const peerList = await peerListOf(...records);
  const [{ member, subscriptions }] = peerList.peers;
  expect(subscriptions).toEqual([{ id: 'shared', generation: 2, partitions: 3, holds: [0, 1, 2], owns: [0, 1, 2] }]);
  expect([await peerList.holds(member, 'shared', 2), await peerList.holds(member, 'other', 2)]).toEqual([true, false]);
});

test.for(['{"format":3}', '{"format":2,"ttlMs":10000,"list":"lost"}', '{"format":1,"ttl'])(
  'a member whose record is %s counts as holding everything',
  async (value) => {
    const peerList = await peerListOf({ ...stored, value });
    expect(await peerList.holds(peerList.peers[0].member, 'other', 2)).toBe(true);
  },
);
