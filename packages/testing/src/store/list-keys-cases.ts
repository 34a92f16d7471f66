import { DECOYS, ESCAPES, MANY, PATTERNS, ABANDONED_LISTS } from './list-cases.js';
import { casesFor, type Cases } from './store-tester.js';

export const LIST_KEYS_CASES: Cases = casesFor('listKeys', {
  async 'gives the keys with both the prefix and the suffix, and their revisions without values'(tester) {
    const names = ['a', 'a/root', 'a/Root', 'a/root/x', 'a/root ', 'a/b/root', 'aroot', 'b/root', 'A/root'];
    const records = await tester.createAll(names);
    await tester.expectKeysListed('', '', records);
    // The prefix "a/" and the suffix "/root" overlap in one key, and the last suffix is a whole key.
    for (const prefix of ['', 'a', 'a/', 'a/root', 'c']) {
      for (const suffix of ['', '/root', 't', 'none', `${tester.root}a`]) {
        await tester.expectKeysListed(tester.root + prefix, suffix, records);
      }
    }
  },

  async 'does not read its prefix or its suffix as a pattern'(tester) {
    const patterns = [...PATTERNS, ...ESCAPES];
    const records = await tester.createAll([...patterns, ...DECOYS]);
    await tester.expectKeysListed(tester.root, '', records);
    for (const pattern of patterns) {
      await tester.expectKeysListed(tester.root + pattern, '', records);
      await tester.expectKeysListed(tester.root, pattern, records);
    }
  },

  async 'comes to show a replacement and a delete'(tester) {
    const [old, gone] = [await tester.create('old'), await tester.create('gone')];
    await tester.expectKeysListed(tester.root, '', [old, gone]);
    const replaced = await tester.replace(old, 'new');
    await tester.remove(gone);
    await tester.expectKeysListed(tester.root, '', [replaced]);
  },

  async 'gives more than a thousand keys, and finds a few on both sides of them'(tester) {
    const records = await tester.createAll([
      'a/root',
      ...Array.from({ length: MANY }, (_, at) => `key${at}`),
      'z/root',
    ]);
    await tester.expectKeysListed(tester.root, '', records);
    await tester.expectKeysListed(tester.root, '/root', records);
  },

  async 'holds nothing up when it is left early'(tester) {
    await tester.expectKeysListed(tester.root, '', await tester.createAll(['a', 'b', 'c']));
    for (let count = 0; count < ABANDONED_LISTS; count++) await tester.listKeys(tester.root, '', 1);
    await tester.expectStored(await tester.create('d'));
  },
});
