import { randomUUID } from 'node:crypto';
import { corruptRecord, mapInBatches, type Revision, type Stored } from '@tailrace/core/internal';
import type { PageList } from '../formats.js';
import type { SubscriptionRecords } from '../subscription-records.js';
import { LETTER, PAGE, REQUESTS, type Letter, type LetterEntry, type LetterRequest } from './formats.js';

/**
 * The entries in one page. Parking a letter writes the last page anew, and every checkpoint holds the list of pages, so
 * neither should be large.
 */
export const PAGE_SIZE = 128;

/** The keys in one call to the store. A letter's first record is at most 256 KiB, however large the letter is. */
const KEYS_AT_ONCE = 64;

export interface NamedPage {
  readonly name: string;
  readonly entries: readonly LetterEntry[];
}

export function pagesOf(entries: readonly LetterEntry[]): NamedPage[] {
  return Array.from({ length: Math.ceil(entries.length / PAGE_SIZE) }, (_, at) => ({
    name: randomUUID(),
    entries: entries.slice(at * PAGE_SIZE, (at + 1) * PAGE_SIZE),
  }));
}

function* slicesOf<T>(items: readonly T[]): Generator<T[]> {
  for (let at = 0; at < items.length; at += KEYS_AT_ONCE) yield items.slice(at, at + KEYS_AT_ONCE);
}

export function pageListFor(pages: readonly NamedPage[]): PageList {
  return { pages: pages.map(({ name }) => name), count: pages.reduce((sum, { entries }) => sum + entries.length, 0) };
}

/**
 * Reads and writes the records of one id's dead letters. These writes are not fenced. That is safe because a page or a
 * letter counts only once a checkpoint refers to it.
 */
export class LetterRecords {
  readonly #records: SubscriptionRecords;

  constructor(records: SubscriptionRecords) {
    this.#records = records;
  }

  /**
   * Returns `undefined` if a page is missing, which happens when the owner has replaced it. A caller that tries again
   * should pass the same `known` map. It then reads only the new pages, and so catches up with an owner that keeps
   * editing.
   */
  async readPages({ pages }: PageList, known = new Map<string, NamedPage>()): Promise<NamedPage[] | undefined> {
    await mapInBatches(
      pages.filter((name) => !known.has(name)),
      async (name) => {
        const page = await this.#records.read(this.#key(`page/${name}`), PAGE);
        if (page) known.set(name, { name, entries: page.value.tags });
      },
    );
    return pages.every((name) => known.has(name)) ? pages.map((name) => known.get(name)!) : undefined;
  }

  missingPage(partition: number): Error {
    return corruptRecord(this.#records.keys.checkpoint(partition), 'a page of its dead letters is missing');
  }

  async writePages(pages: readonly NamedPage[]): Promise<void> {
    await mapInBatches(pages, ({ name, entries }) =>
      this.#records.write(this.#key(`page/${name}`), PAGE, { tags: entries }, undefined),
    );
  }

  async removePages(names: readonly string[]): Promise<void> {
    await this.removeAll(await this.#revisionsOf(names.map((name) => `page/${name}`)));
  }

  readLetter(id: string): Promise<Stored<Letter> | undefined> {
    return this.#records.read(this.#key(`letter/${id}`), LETTER);
  }

  /**
   * Yields the letters in order, with `undefined` for one that is gone. A large letter's chunks are read only when the
   * caller reaches it.
   */
  async *readLetters<T extends LetterEntry>(entries: readonly T[]): AsyncGenerator<[T, Stored<Letter> | undefined]> {
    const records = this.#records;
    for (const some of slicesOf(entries)) {
      const heads = await records.store.getMany(some.map(({ id }) => this.#key(`letter/${id}`)));
      for (const [index, head] of heads.entries()) yield [some[index]!, head && (await records.open(head, LETTER))];
    }
  }

  missingLetter(id: string): Error {
    return corruptRecord(this.#key(`letter/${id}`), 'it is missing');
  }

  revisionsOfLetters(ids: readonly string[]): Promise<Revision[]> {
    return this.#revisionsOf(ids.map((id) => `letter/${id}`));
  }

  /**
   * Overwrites any record that a crash has left under that id. The new revision keeps an earlier owner's late removal
   * from deleting this one.
   */
  async writeLetter(id: string, letter: Letter, previous?: Revision): Promise<void> {
    while (!(await this.#records.write(this.#key(`letter/${id}`), LETTER, letter, previous))) {
      previous = await this.#records.revisionOf(this.#key(`letter/${id}`));
    }
  }

  async removeAll(revisions: readonly Revision[]): Promise<void> {
    const whole = revisions.filter(({ chunks }) => chunks === 0).map(({ key, revision }) => ({ key, revision }));
    for (const some of slicesOf(whole)) await this.#records.store.deleteMany(some);
    await mapInBatches(
      revisions.filter(({ chunks }) => chunks > 0),
      (record) => this.#records.remove(record),
    );
  }

  async readRequests(): Promise<readonly LetterRequest[]> {
    return (await this.#records.read(this.#key('requests'), REQUESTS))?.value.requests ?? [];
  }

  /** `edit` is called again if somebody else wrote first. */
  async editRequests(
    edit: (requests: readonly LetterRequest[]) => LetterRequest[] | Promise<LetterRequest[]>,
  ): Promise<void> {
    const records = this.#records;
    for (const key = this.#key('requests'); ;) {
      const stored = await records.read(key, REQUESTS);
      const requests = (await edit(stored?.value.requests ?? [])).filter(({ letters }) => letters.length > 0);
      if (requests.length === 0 && !stored) return;
      if (
        await (requests.length > 0
          ? records.write(key, REQUESTS, { ...stored?.value, requests }, stored)
          : records.remove(stored!))
      )
        return;
    }
  }

  async #revisionsOf(names: readonly string[]): Promise<Revision[]> {
    const revisions = [];
    for (const keys of slicesOf(names.map((name) => this.#key(name)))) {
      revisions.push(...(await this.#records.revisionsOf(keys)));
    }
    return revisions;
  }

  #key(rest: string): string {
    return `${this.#records.keys.prefix}dead/${rest}`;
  }
}
