import type { StoreRecord } from '@tailrace/core';
import { PRINTABLE } from './text-cases.js';
import type { Cases, StoreTester } from './store-tester.js';

/** More than the page size of 1,000 that many services have. */
export const MANY = 1050;
/** More lists than a pool has connections by default, so that a list which leaks its connection exhausts the pool. */
export const ABANDONED_LISTS = 25;

export const PATTERNS = [
  'a.c',
  'a.*',
  'a+',
  'ab?',
  'a|b',
  '(a)',
  'a{1}',
  '^a',
  'a$',
  'a*',
  'a?c',
  '[a]',
  'a[',
  'a%',
  'a_c',
];
export const ESCAPES = ['a\\', 'a\\b', 'a\\\\', 'a\\%', 'a\\*', "a'", 'a"'];
export const DECOYS = ['a', 'aa', 'ab', 'abc', 'abc/x', 'a/x', 'b'];

export const LIST_CASES: Cases = {
  async 'list gives nothing for a prefix that no key has'(tester) {
    await tester.create('a');
    await tester.expectListed(`${tester.root}b`, []);
  },

  async 'list gives the keys that begin with the prefix, wherever it ends'(tester) {
    const names = ['a', 'a/', 'a/b', 'a/b/c', 'ab', 'a0', 'A/b', 'b', `b/${tester.root}a`];
    await expectPrefixes(tester, await tester.createAll(names), ['', 'a', 'a/', 'a/b', 'a/b/c', 'A']);
  },

  async 'list takes in every character that can follow the prefix'(tester) {
    const names = PRINTABLE.flatMap((character) => [`b${character}`, `b${character}~`]);
    await expectPrefixes(tester, await tester.createAll([...names, 'a~', 'c']), ['b', 'b~', 'b ', 'bZ', 'bz']);
  },

  async 'list does not read its prefix as a pattern'(tester) {
    const prefixes = [...PATTERNS, ...ESCAPES];
    const names = [...prefixes.map((prefix) => `${prefix}/x`), ...DECOYS];
    await expectPrefixes(tester, await tester.createAll(names), prefixes);
  },

  async 'list with an empty prefix gives every record'(tester) {
    await tester.expectListed('', await tester.createAll(['a', 'b/c']));
  },

  async 'list comes to show a replacement and a delete'(tester) {
    const [kept, old, gone] = [await tester.create('kept'), await tester.create('old'), await tester.create('gone')];
    await tester.expectListed(tester.root, [kept, old, gone]);
    const replaced = await tester.replace(old, 'new');
    await tester.remove(gone);
    await tester.expectListed(tester.root, [kept, replaced]);
  },

  async 'list gives more than a thousand records, each once'(tester) {
    await tester.expectListed(tester.root, await tester.createAll(Array.from({ length: MANY }, (_, at) => `key${at}`)));
  },

  async 'a list that is left early holds nothing up'(tester) {
    const records = await tester.createAll(['a', 'b', 'c']);
    await tester.expectListed(tester.root, records);
    for (let count = 0; count < ABANDONED_LISTS; count++) await tester.list(tester.root, 1);
    await tester.expectStored(await tester.create('d'));
  },
};

async function expectPrefixes(
  tester: StoreTester,
  records: readonly StoreRecord[],
  names: readonly string[],
): Promise<void> {
  // Wait until every key is listed. Otherwise a stale list could pass just because it lacks the keys that it must leave
  // out.
  await tester.expectListed(tester.root, records);
  for (const prefix of names.map((name) => tester.root + name)) {
    await tester.expectListed(
      prefix,
      records.filter(({ key }) => key.startsWith(prefix)),
    );
  }
}
