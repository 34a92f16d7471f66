import { expect, test } from 'vitest';
import { LetterIndex, applyEdit } from '../dist/letters/letter-index.js';
import { PAGE_SIZE } from '../dist/letters/letter-records.js';

test.for([1, 2, 3, 4])('pages and the index agree with a plain list after any edits (seed %i)', (seed) => {
  const below = (limit) => (seed = (seed * 48_271) % 2_147_483_647) % limit;
  const letterIndex = new LetterIndex();
  const written = new Map();
  let [pages, list, made] = [[], [], 0];
  for (let step = 0; step < 100; step++) {
    const share = below(100);
    const edit = [
      () => ({ add: Array.from({ length: below(200) }, () => ({ id: `${made++}`, key: `${below(9)}` })) }),
      () => ({ remove: new Set(list.filter(() => below(100) < share).map(({ id }) => id)) }),
      () => ({ amend: new Map([[list[below(list.length || 1)]?.id, { failed: true }]]) }),
    ][below(3)]();
    list = [...list, ...(edit.add ?? [])]
      .filter(({ id }) => !edit.remove?.has(id))
      .map((entry) => ({ ...entry, ...edit.amend?.get(entry.id) }));
    pages = applyEdit(pages, edit);
    letterIndex.apply(edit);

    expect(pages.flatMap(({ entries }) => entries)).toEqual(list);
    for (const page of pages) {
      expect(page.entries.length > 0 && page.entries.length <= PAGE_SIZE).toBe(true);
      expect(written.get(page.name) ?? page).toBe(page);
      written.set(page.name, page);
    }
    const keys = Array.from({ length: 9 }, (_, key) => `${key}`);
    const of = (key) => list.filter((entry) => entry.key === key);
    expect(keys.map((key) => letterIndex.of(key) ?? [])).toEqual(keys.map(of));
    expect(letterIndex.unblocked().toSorted()).toEqual(keys.filter((key) => of(key)[0] && !of(key)[0].failed));
    expect(letterIndex.size).toBe(list.length);
  }
});
