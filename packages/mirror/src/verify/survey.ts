import { byteHash } from '../bson/hash.js';
import type { Key } from '../bson/key.js';
import type { Pair } from '../pair/pair.js';
import { IDS, type View } from '../pair/side.js';
import { compare } from './compare.js';

const BYTES: View<string> = { keep: byteHash };

export interface SurveyedPage {
  readonly side: keyof Pair;
  readonly rows: number;
  /** They differed when they were read, which a live write can explain. */
  readonly suspects: readonly Key[];
}

/**
 * Pages each side and looks its ids up in the other, so the two need not sort alike. The target comes first: an extra
 * document may hold an `_id`, or a value of a unique index, that a missing one needs.
 */
export async function* survey(pair: Pair, signal: AbortSignal): AsyncIterable<SurveyedPage> {
  const { source, target } = pair;
  for await (const page of target.pages(IDS, signal)) {
    const present = await source.lookUp(page.keys(), IDS, signal);
    yield { side: 'target', rows: page.size, suspects: [...page.keys()].filter((key) => !present.has(key)) };
  }
  for await (const page of source.pages(BYTES, signal)) {
    const copies = await target.lookUp(page.keys(), BYTES, signal);
    const keys = [...page.keys()];
    const unlike = keys.filter((key) => copies.has(key) && copies.get(key) !== page.get(key));
    const different = (await compare(pair, unlike, signal)).map(({ key }) => key);
    yield { side: 'source', rows: page.size, suspects: [...keys.filter((key) => !copies.has(key)), ...different] };
  }
}
