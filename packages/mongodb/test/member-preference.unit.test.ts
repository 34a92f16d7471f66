import { expect, test } from 'vitest';
import { eligibleMembers } from '../src/scan/member-preference.ts';

const SECONDARIES = [
  { host: 'a', tags: { dc: 'east', use: 'reports' }, lastWriteMs: 0 },
  { host: 'b', tags: { dc: 'east' }, lastWriteMs: 20_000 },
  { host: 'c', tags: undefined, lastWriteMs: 100_000 },
];

test.for([
  [{}, 'abc'],
  [{ tags: [{ dc: 'east' }] }, 'ab'],
  [{ tags: [{ dc: 'east', use: 'reports' }, { dc: 'east' }] }, 'a'],
  [{ tags: [{ dc: 'west' }] }, ''],
  [{ tags: [{ dc: 'west' }, {}] }, 'abc'],
  [{ maxStalenessSeconds: 90 }, 'bc'],
  [{ maxStalenessSeconds: -1 }, 'abc'],
  [{ maxStalenessSeconds: 90, tags: [{ use: 'reports' }, { dc: 'east' }] }, 'b'],
])('the preference %j leaves the members "%s"', ([preference, hosts]) => {
  const eligible = eligibleMembers(SECONDARIES, preference, { newestWriteMs: 100_000, heartbeatMs: 10_000 });
  expect(eligible.map(({ host }) => host).join('')).toBe(hosts);
});
