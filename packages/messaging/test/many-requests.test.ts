import { startProgram, startReplicaSet } from '@tailrace/test-rig';
import { expect, test } from 'vitest';

const COUNT = 100_000;

// It has a server of its own, because so many writes would delay every other test's cursor.
test('100,000 requests leave no timer, listener or memory behind', { timeout: 300_000 }, async () => {
  await using server = await startReplicaSet();
  const args = [JSON.stringify({ url: server.url('shop'), count: COUNT })];
  await using program = startProgram(new URL('support/many-requests.js', import.meta.url), { args });
  // Most requests have a timeout of an hour, so one timer that was left would keep the process from ending.
  expect({ ...(await program.exited), stderr: program.stderr }).toEqual({ code: 0, signal: null, stderr: '' });

  const { before, after, outcomes } = JSON.parse(program.lines[0]);
  const tenth = COUNT / 10;
  expect(outcomes).toEqual({ answered: 7 * tenth, REMOTE_ERROR: tenth, REQUEST_TIMEOUT: tenth, aborted: tenth });
  expect(after.listeners).toBe(0);
  // Heartbeats and saves have a few timers that come and go.
  expect(after.timers).toBeLessThan(before.timers + 10);
  // Keeping only the id of each request would take over 100 bytes. V8's compiled code grows by about 15 for each.
  expect((after.bytes - before.bytes) / COUNT).toBeLessThan(50);
});
