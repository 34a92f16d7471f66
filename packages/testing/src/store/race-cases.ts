import assert from 'node:assert/strict';
import type { StoreRecord } from '@tailrace/core';
import { together, type Cases, type Trial } from './trial.js';

const RIVALS = 8;
/** A pool opens its connections one by one, so the first round is often no race at all. */
const ROUNDS = 10;

const times = <T>(count: number, make: (index: number) => T) => Array.from({ length: count }, (_, at) => make(at));

export const RACE_CASES: Cases = {
  async 'of racing puts that create a key, exactly one wins'(trial) {
    for (let round = 0; round < ROUNDS; round++) await racePuts(trial, `key${round}`, undefined);
  },

  async 'of racing puts on one revision, exactly one wins'(trial) {
    let stored = await trial.create('a');
    for (let round = 0; round < ROUNDS; round++) stored = await racePuts(trial, 'a', stored.revision);
  },

  async 'of racing deletes, exactly one wins'(trial) {
    for (let round = 0; round < ROUNDS; round++) {
      const { key, revision } = await trial.create(`key${round}`);
      winnerOf(await together(times(RIVALS, () => trial.delete(key, revision))));
      await trial.expectAbsent(key);
    }
  },

  async 'of puts and deletes that race on one revision, exactly one wins'(trial) {
    for (let round = 0; round < ROUNDS; round++) {
      const { key, revision } = await trial.create(`key${round}`);
      const rivals = times(RIVALS, (at) => ((at + round) % 2 === 0 ? trial.record(`key${round}`) : undefined));
      const calls = rivals.map((record) => (record ? trial.put(record, revision) : trial.delete(key, revision)));
      const winner = rivals[winnerOf(await together(calls))];
      await (winner ? trial.expectStored(winner) : trial.expectAbsent(key));
    }
  },

  async 'writes to different keys do not conflict'(trial) {
    let stored = await trial.createAll(times(RIVALS, (at) => `key${at}`));
    for (let round = 0; round < ROUNDS; round++) {
      stored = await together(stored.map((record) => trial.replace(record, `${record.key} in round ${round}`)));
    }
    await trial.expectStored(...stored);
  },

  async 'a counter that several writers raise loses no step, and is never seen half written'(trial) {
    const [writers, steps] = [4, 8];
    const first = await trial.create('counter', '0');
    const written = new Map([[first.revision, first.value]]);

    async function raise(): Promise<void> {
      for (let done = 0, conflicts = 0; done < steps;) {
        const seen = await trial.get(first.key);
        assert.ok(seen, 'get found no record while it was being replaced.');
        assert.ok(written.get(seen.revision) === seen.value, "get gave one write's revision with another's value.");
        const next = trial.record('counter', String(Number(seen.value) + 1));
        written.set(next.revision, next.value);
        if (await trial.put(next, seen.revision)) done++;
        // Each conflict takes a step by another writer between the read and the write.
        else assert.ok(++conflicts <= (writers - 1) * steps, 'get is stale, or put gave false with no conflict.');
      }
    }

    await together(times(writers, raise));
    const total = (await trial.get(first.key))?.value;
    assert.ok(total === String(writers * steps), `${writers * steps} puts gave true, and the counter is ${total}.`);
  },
};

async function racePuts(trial: Trial, name: string, expected: string | undefined): Promise<StoreRecord> {
  const rivals = times(RIVALS, (at) => trial.record(name, `rival ${at}`));
  const winner = rivals[winnerOf(await together(rivals.map((record) => trial.put(record, expected))))]!;
  await trial.expectStored(winner);
  return winner;
}

function winnerOf(answers: readonly boolean[]): number {
  const wins = answers.filter(Boolean).length;
  assert.ok(wins === 1, `${wins} of ${answers.length} racing calls gave true. Compare and write in one atomic step.`);
  return answers.indexOf(true);
}
