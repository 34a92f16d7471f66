import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { JoinedReads } from '../src/server/joined-reads.ts';

function stage() {
  const joined = new JoinedReads();
  const reads = [];
  const read = (signal) => new Promise((resolve, reject) => reads.push({ signal, resolve, reject }));
  return { reads, join: (signal = new AbortController().signal) => joined.join('key', read, signal) };
}

test('callers that ask during a read share the next one, also if that read fails', async () => {
  const { reads, join } = stage();
  const first = join();
  await nextTurn();
  const later = [join(), join()];
  await nextTurn();
  expect(reads).toHaveLength(1);
  reads[0].reject(new Error('old'));
  await expect(first).rejects.toThrow('old');
  await nextTurn();
  reads[1].resolve('new');
  expect([await Promise.all(later), reads.length]).toEqual([['new', 'new'], 2]);
});

test('a read that never ends is aborted with its last caller, and holds no later one back', async () => {
  const { reads, join } = stage();
  const callers = [new AbortController(), new AbortController()];
  const given = Promise.allSettled(callers.map(({ signal }) => join(signal)));
  await nextTurn();
  const later = join();
  callers[0].abort();
  await nextTurn();
  expect(reads.map(({ signal }) => signal.aborted)).toEqual([false]);
  callers[1].abort();
  await given;
  await nextTurn();
  expect(reads.map(({ signal }) => signal.aborted)).toEqual([true, false]);
  reads[1].resolve('new');
  expect(await later).toBe('new');
});
