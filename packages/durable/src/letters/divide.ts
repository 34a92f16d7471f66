import { Codec, mapFew, Partitioner, requireCapability, type AdminRequest, type Capable } from '@tailrace/core';
import type { Divide } from '../generations.js';
import type { Ledger } from '../ledger.js';
import type { Tag } from './formats.js';
import { LetterRecords, pagesOf, shelfFor } from './letter-records.js';

/** Letters may be large, so only this many are held at once. */
const ASKED_AT_ONCE = 64;

/** Only the source knows which partition a key is in, so it is asked about one letter of each. */
export function divideLetters(ledger: Ledger, source: Capable, request: AdminRequest): Divide {
  const records = new LetterRecords(ledger);
  /** Kept between tries, so that a later one is quick enough to finish before an owner claims its partition back. */
  const homes = new Map<string, number>();

  return async ({ value: root, revision }, shelves, count) => {
    const codec = requireCapability(source, Codec, 'A dead letter');
    const partitioner = requireCapability(source, Partitioner, 'A repartition with dead letters');
    /** An owner that claims its partition back rewrites the root, and may then remove what was to be read here. */
    async function missing(error: Error): Promise<undefined> {
      if ((await ledger.readRoot()).root?.revision === revision) throw error;
      return undefined;
    }

    const byKey = new Map<string, Tag[]>();
    for (const [index, shelf] of shelves.entries()) {
      const pages = (await records.readPages(shelf)) ?? (await missing(records.missingPage(index))) ?? [];
      for (const tag of pages.flatMap(({ tags }) => tags))
        if (!byKey.get(tag.key)?.push(tag)) byKey.set(tag.key, [tag]);
    }

    const groups = [...byKey].filter(([key]) => !homes.has(key)).map(([, tags]) => tags);
    for (let at = 0; at < groups.length; at += ASKED_AT_ONCE) {
      const some = groups.slice(at, at + ASKED_AT_ONCE);
      const letters = await mapFew(
        some,
        async ([first]) => (await records.readLetter(first!.id)) ?? missing(records.missingLetter(first!.id)),
      );
      if (letters.includes(undefined)) return [];
      const changes = letters.map((letter) => codec.decode(letter!.value.change, { lossy: true }));
      const indexes = await partitioner.partitionsOf({ ...request, keyBy: root.keyBy ?? undefined }, changes, count);
      for (const [place, [first]] of some.entries()) homes.set(first!.key, indexes[place]!);
    }

    const shares = Array.from({ length: count }, (): Tag[] => []);
    for (const [key, tags] of byKey) for (const tag of tags) shares[homes.get(key)!]!.push(tag);
    const pages = shares.map((tags) => pagesOf(tags));
    await records.writePages(pages.flat());
    return pages.map((each) => shelfFor(each));
  };
}
