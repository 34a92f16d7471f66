import { spawnSync } from 'node:child_process';
import { posix } from 'node:path';
import { fileURLToPath } from 'node:url';
import { runInNewContext } from 'node:vm';
import { memoryStore } from '@tailrace/core';
import { checkpointStoreSuite } from '@tailrace/testing';
import { expect, test } from 'vitest';
import {
  altered,
  changingValues,
  checkThenAct,
  foldingKeys,
  listing,
  listingBy,
  listingKeys,
  locked,
} from './support/stores.ts';

/** One line for each case that fails. It runs no more cases once a line matches `wanted`. */
async function failuresOf(factory, options = { staleFor: 0, callTimeout: '2s' }, wanted?) {
  const failures = [];
  for (const { name, run } of checkpointStoreSuite(factory, options)) {
    await run().catch((error) => failures.push(`${name}: ${error.message}`));
    if (failures.some((line) => wanted?.test(line))) break;
  }
  return failures;
}

const literal = (text) => text.replace(/[^\w]/g, '\\$&');
const withWildcards = (wildcards) => (key, prefix) =>
  new RegExp(`^${Array.from(prefix, (character) => wildcards[character] ?? literal(character)).join('')}`).test(key);
const beginning = (all, prefix) => all.filter(({ key }) => key.startsWith(prefix));

const ending = (all, suffix) => all.filter(({ key }) => key.endsWith(suffix));

const BROKEN = {
  'creates by check and then write': [checkThenAct((call) => call === 'create'), /racing puts that create/],
  'replaces by check and then write': [checkThenAct((call) => call === 'replace'), /racing puts on one revision/],
  'deletes by check and then write': [checkThenAct((call) => call === 'delete'), /racing deletes/],
  'is atomic only within one process': [
    () => {
      const data = checkThenAct(() => true)();
      return [locked(data), locked(data)];
    },
    /racing puts/,
  ],
  'reads a prefix as a regular expression': [listingBy((key, prefix) => new RegExp(`^${prefix}`).test(key)), /pattern/],
  'reads a prefix as a glob': [listingBy(withWildcards({ '*': '.*', '?': '.' })), /pattern/],
  'reads a prefix as LIKE does': [listingBy(withWildcards({ '%': '.*', _: '.' })), /pattern/],
  'escapes "%" and forgets "_"': [listingBy(withWildcards({ _: '.' })), /pattern/],
  'forgets to escape the backslash': [listingBy(withWildcards({ '\\': '' })), /pattern/],
  'finds a prefix anywhere in a key': [listingBy((key, prefix) => key.includes(prefix)), /begin with the prefix/],
  'lists without regard to case': [
    listingBy((key, prefix) => key.toLowerCase().startsWith(prefix.toLowerCase())),
    /begin with the prefix/,
  ],
  'leaves out the key that equals the prefix': [
    listingBy((key, prefix) => key.startsWith(prefix) && key !== prefix),
    /begin with the prefix/,
  ],
  'ends a range at "~"': [listingBy((key, prefix) => key >= prefix && key < `${prefix}~`), /follow the prefix/],
  'lists only its first page': [listing((all, prefix) => beginning(all, prefix).slice(0, 1000)), /1000 of 1050/],
  'lists a record twice': [listing((all, prefix) => beginning([...all, ...all], prefix)), /twice/],
  'lists keys without their values': [
    listing((all, prefix) => beginning(all, prefix).map(({ key, revision }) => ({ key, revision }))),
    /value is undefined/,
  ],
  'ignores the suffix of listKeys': [listingKeys((all) => all), /listKeys.*does not belong/],
  'reads a suffix as LIKE does': [
    listingKeys((all, suffix) =>
      all.filter(({ key }) => new RegExp(`${literal(suffix).replace('_', '.')}$`).test(key)),
    ),
    /suffix as a pattern/,
  ],
  'looks for a suffix only in its first page': [
    listingKeys((all, suffix) => ending(suffix ? all.slice(0, 1000) : all, suffix)),
    /both sides.*1 of 2/,
  ],
  'gives values from listKeys': [
    listingKeys((all, suffix) => ending(all, suffix).map((each) => ({ ...each, value: 'v' }))),
    /value should have been left out/,
  ],
  'ignores the case of keys': [foldingKeys((key) => key.toLowerCase()), /only in case/],
  'cuts keys at 511 characters': [foldingKeys((key) => key.slice(0, 511)), /512 characters/],
  'ignores trailing spaces in keys': [foldingKeys((key) => key.trimEnd()), /not trimmed/],
  'reads keys as paths': [foldingKeys((key) => posix.normalize(key)), /read as paths/],
  'replaces awkward characters in keys': [foldingKeys((key) => key.replaceAll(':', '_')), /printable/],
  'cuts values at 64 KiB': [changingValues((value) => value.slice(0, 65_535)), /256 KiB.*at character 65535/],
  'cuts the last byte of the largest value': [changingValues((value) => value.slice(0, 262_143)), /256 KiB/],
  'trims values': [changingValues((value) => value.trim()), /very text/],
  'keeps values in Latin-1': [changingValues((value) => Buffer.from(value, 'latin1').toString('latin1')), /very text/],
  'keeps values as parsed JSON': [
    changingValues((value) => (value.startsWith('{') ? JSON.stringify(JSON.parse(value)) : value)),
    /very text/,
  ],
  'gives null for an absent key': [
    altered((inner) => ({ get: async (key) => (await inner.get(key)) ?? null })),
    /null in place of undefined/,
  ],
  'answers with a count': [
    altered((inner) => ({ put: async (...args) => Number(await inner.put(...args)) })),
    /true or false/,
  ],
  'throws on a conflict': [
    altered((inner) => ({ put: async (...args) => (await inner.put(...args)) || Promise.reject(new Error('taken')) })),
    /existing one alone: taken/,
  ],
  'creates a key for which a revision was expected': [
    altered((inner) => ({
      put: async (record, expected) => (await inner.put(record, expected)) || inner.put(record, undefined),
    })),
    /does not create an absent key/,
  ],
  'skips a write of the same value': [
    altered((inner) => ({
      async put(record, expected) {
        const stored = await inner.get(record.key);
        return (stored?.value === record.value && stored.revision === expected) || inner.put(record, expected);
      },
    })),
    /same value/,
  ],
  'deletes whatever the revision': [
    altered((inner) => ({ delete: async (key) => inner.delete(key, (await inner.get(key))?.revision) })),
    /delete refuses/,
  ],
  'answers get from a cache': [
    altered((inner) => {
      const cache = new Map();
      return { get: (key) => cache.get(key) ?? cache.set(key, inner.get(key)).get(key) };
    }),
    /sees each write at once/,
  ],
  'answers putMany by its total': [
    altered((inner) => ({
      async putMany(writes) {
        const answers = await inner.putMany(writes);
        return answers.map(() => answers.every(Boolean));
      },
    })),
    /its own answer.*at index 1/,
  ],
  'ends putMany at the first conflict': [
    altered((inner) => ({
      async putMany(writes) {
        const answers = [];
        for (const { record, expected } of writes)
          answers.push(!answers.includes(false) && (await inner.put(record, expected)));
        return answers;
      },
    })),
    /stops no other/,
  ],
  'answers putMany with a count': [
    altered((inner) => ({ putMany: async (writes) => (await inner.putMany(writes)).length })),
    /true or false for each/,
  ],
  'checks and then writes in putMany': [
    () => {
      const store = checkThenAct(() => true)();
      const putMany = (writes) => Promise.all(writes.map(({ record, expected }) => store.put(record, expected)));
      return { ...locked(store), putMany };
    },
    /racing writes of one key/,
  ],
  'answers getCurrent from a cache': [
    altered((inner) => {
      let cached;
      return { getCurrent: async (keys) => (cached ??= await Promise.all(keys.map((key) => inner.get(key)))) };
    }),
    /getCurrent.*sees each write/,
  ],
  'keeps the connection of a list that is left early': [
    altered((inner) => {
      let free = 10;
      return {
        async *list(prefix) {
          if (free-- <= 0) await new Promise(() => {});
          yield* inner.list(prefix);
          free++;
        },
      };
    }),
    /left early.*no answer/,
  ],
};

test.for(Object.keys(BROKEN))('the suite fails a store that %s', async (flaw) => {
  const [factory, failure] = BROKEN[flaw];
  expect(await failuresOf(factory, undefined, failure)).toContainEqual(expect.stringMatching(failure));
});

test('the stores that those are made from pass', async () => {
  const sound = [checkThenAct(() => false), foldingKeys(String), listingBy(withWildcards({}))];
  for (const factory of [...sound, () => locked(checkThenAct(() => true)())]) {
    expect(await failuresOf(factory)).toEqual([]);
  }
});

test('a list may be stale and in any order, but only for as long as staleFor', async () => {
  function trailing() {
    let known = [];
    return listing((all, prefix) => {
      const stale = known;
      known = all;
      return beginning(stale, prefix).reverse();
    })();
  }
  expect(await failuresOf(trailing, {})).toEqual([]);
  const never = listing(() => []);
  expect(await failuresOf(never, { staleFor: 30 })).toContainEqual(expect.stringMatching(/After 30 ms.*left out/));
});

test('the suite leaves a store as it found it', async () => {
  const store = memoryStore();
  const record = { key: 'mine', revision: '1', value: 'kept' };
  await store.put(record, undefined);
  expect(await failuresOf(async () => store)).toEqual([]);
  const left = [];
  for await (const each of store.list('')) left.push(each);
  expect(left).toEqual([record]);
});

test("records may come from another realm, as under jest, and have fields of the store's own", async () => {
  const foreign = runInNewContext('(record) => record && { ...record, updatedAt: 1 }');
  const factory = altered((inner) => ({
    get: async (key) => foreign(await inner.get(key)),
    async *list(prefix) {
      for await (const record of inner.list(prefix)) yield foreign(record);
    },
  }));
  expect(await failuresOf(factory)).toEqual([]);
});

test('a runner gets functions that declare no parameter and pass none on', async () => {
  const registered = [];
  const given = [];
  const factory = (...args) => (given.push(...args), memoryStore());
  const cases = checkpointStoreSuite(factory, { test: (name, run) => registered.push({ name, run }) });
  expect(registered).toEqual(cases);
  expect(new Set(cases.map(({ run }) => run.length))).toEqual(new Set([0]));
  await registered[0].run({ context: true });
  expect(given).toEqual([]);
});

test('under node:test a right store passes every case, and a broken one fails the run', () => {
  const file = fileURLToPath(new URL('support/under-node-test.js', import.meta.url));
  const run = (...args) => spawnSync(process.execPath, ['--test-reporter=tap', file, ...args], { encoding: 'utf8' });
  const passed = `# pass ${checkpointStoreSuite(memoryStore).length}\n`;
  expect(run()).toMatchObject({ status: 0, stdout: expect.stringContaining(passed) });
  expect(run('broken')).toMatchObject({ status: 1, stdout: expect.stringMatching(/not ok \d+ - delete removes/) });
});

test('a store in place of a factory, a misspelt option and a factory that gives no store are refused', async () => {
  expect(() => checkpointStoreSuite(memoryStore())).toThrow(/INVALID_OPTIONS.*a function that returns the store/);
  expect(() => checkpointStoreSuite(memoryStore, { stalefor: 1 })).toThrow(/Did you mean "staleFor"/);
  await expect(checkpointStoreSuite(() => undefined)[0].run()).rejects.toThrow(/INVALID_OPTIONS.*get, put/);
});
