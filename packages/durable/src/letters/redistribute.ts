import { Codec, Partitioner, requireCapability, type AdminRequest, type Capable, type Change } from '@tailrace/core';
import { batchBytesOf } from '@tailrace/core/internal';
import type { RedistributeLetters } from '../generations.js';
import type { SubscriptionRecords } from '../subscription-records.js';
import { orderKeyOf, type LetterEntry } from './formats.js';
import { LetterRecords, pageListFor, pagesOf } from './letter-records.js';

const ASKED_AT_ONCE = 64;

/** Only the source can compute a key's partition, so it is asked about one letter of each key. */
export function redistributeLetters(
  records: SubscriptionRecords,
  source: Capable,
  request: AdminRequest,
): RedistributeLetters {
  const letterRecords = new LetterRecords(records);
  /** Kept between attempts, so that a later one is quick enough to finish before an owner claims its partition back. */
  const partitionOfKey = new Map<string, number>();

  return async ({ value: root, revision }, pageLists, count) => {
    const codec = requireCapability(source, Codec, 'A dead letter');
    const partitioner = requireCapability(source, Partitioner, 'A repartition with dead letters');
    /**
     * Throws `error` unless the root has changed. An owner that claims its partition back rewrites the root, and may
     * then remove the records that are read here.
     */
    async function missing(error: Error): Promise<undefined> {
      if ((await records.readRoot()).root?.revision === revision) throw error;
      return undefined;
    }

    const byKey = new Map<string, LetterEntry[]>();
    for (const [index, pageList] of pageLists.entries()) {
      const pages =
        (await letterRecords.readPages(pageList)) ?? (await missing(letterRecords.missingPage(index))) ?? [];
      for (const entry of pages.flatMap(({ entries }) => entries))
        if (!byKey.get(orderKeyOf(entry))?.push(entry)) byKey.set(orderKeyOf(entry), [entry]);
    }

    const firsts = [...byKey].filter(([key]) => !partitionOfKey.has(key)).map(([, [first]]) => first!);
    const asked = new Map<string, Change>();
    let bytes = 0;
    for await (const [entry, letter] of letterRecords.readLetters(firsts)) {
      if (!letter) return (await missing(letterRecords.missingLetter(entry.id))) ?? [];
      asked.set(orderKeyOf(entry), codec.decode(letter.value.change, { lossy: true }));
      bytes += letter.value.change.length;
      if (asked.size < ASKED_AT_ONCE && bytes < batchBytesOf(source) && entry !== firsts.at(-1)) continue;
      const keyBy = root.keyBy ?? undefined;
      const indexes = await partitioner.partitionsOf({ ...request, keyBy }, [...asked.values()], count);
      for (const [at, key] of [...asked.keys()].entries()) partitionOfKey.set(key, indexes[at]!);
      asked.clear();
      bytes = 0;
    }

    const shares = Array.from({ length: count }, (): LetterEntry[] => []);
    for (const [key, entries] of byKey) for (const entry of entries) shares[partitionOfKey.get(key)!]!.push(entry);
    const pages = shares.map((entries) => pagesOf(entries));
    await letterRecords.writePages(pages.flat());
    return pages.map((each) => pageListFor(each));
  };
}
