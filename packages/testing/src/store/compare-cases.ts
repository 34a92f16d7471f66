import assert from 'node:assert/strict';
import { newRevision, type Cases } from './trial.js';

export const COMPARE_CASES: Cases = {
  async 'get gives undefined for a key that was never written'(trial) {
    await trial.expectAbsent(`${trial.root}a`);
  },

  async 'put creates an absent key, and get sees it at once'(trial) {
    await trial.expectAbsent(`${trial.root}a`);
    await trial.expectStored(await trial.create('a'));
  },

  async 'put that expects no record leaves an existing one alone'(trial) {
    const stored = await trial.create('a');
    assert.ok(!(await trial.put(trial.record('a', 'other'), undefined)), 'put created a key that exists.');
    await trial.expectStored(stored);
  },

  async 'put replaces the expected revision, and get sees each write at once'(trial) {
    let stored = await trial.create('a');
    for (const value of ['a much longer value than the first', 'short', 'last']) {
      await trial.expectStored(stored);
      stored = await trial.replace(stored, value);
    }
    await trial.expectStored(stored);
  },

  async 'put of the same value stores the new revision'(trial) {
    const first = await trial.create('a');
    await trial.expectStored(await trial.replace(first, first.value));
  },

  async 'put refuses every revision but the stored one'(trial) {
    const first = await trial.create('a');
    const stored = await trial.replace(first, 'second');
    const other = await trial.create('b');
    for (const revision of [first.revision, other.revision, ...nearMisses(stored.revision)]) {
      assert.ok(!(await trial.put(trial.record('a', 'third'), revision)), 'put took a revision that is not stored.');
    }
    await trial.expectStored(stored, other);
  },

  async 'put that expects a revision does not create an absent key'(trial) {
    const record = trial.record('a');
    assert.ok(!(await trial.put(record, newRevision())), 'put took a revision for a key that is absent.');
    await trial.expectAbsent(record.key);
  },

  async 'delete removes the expected revision, once'(trial) {
    const stored = await trial.create('a');
    await trial.expectStored(stored);
    await trial.remove(stored);
    await trial.expectAbsent(stored.key);
    assert.ok(!(await trial.delete(stored.key, stored.revision)), 'delete gave true for a key that is absent.');
  },

  async 'delete refuses every revision but the stored one'(trial) {
    const first = await trial.create('a');
    const stored = await trial.replace(first, 'second');
    const other = await trial.create('b');
    for (const revision of [first.revision, other.revision, ...nearMisses(stored.revision)]) {
      assert.ok(!(await trial.delete(stored.key, revision)), 'delete took a revision that is not stored.');
    }
    await trial.expectStored(stored, other);
  },

  async 'delete leaves the keys above and below its own'(trial) {
    const [target, ...others] = await trial.createAll(['a/b', 'a', 'a/b/c', 'a/bc']);
    await trial.remove(target!);
    await trial.expectStored(...others);
  },

  async 'a deleted key can be created again, and its old revision counts for nothing'(trial) {
    const old = await trial.create('a');
    await trial.remove(old);
    assert.ok(!(await trial.put(trial.record('a'), old.revision)), 'put took the revision of a deleted record.');
    const stored = await trial.create('a', 'again');
    assert.ok(!(await trial.delete(old.key, old.revision)), 'delete took the revision of a deleted record.');
    await trial.expectStored(stored);
  },
};

function nearMisses(revision: string): string[] {
  return [revision.slice(1), revision.slice(0, -1), `${revision}0`];
}
