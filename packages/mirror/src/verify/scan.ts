import { byteHash, contentHash } from '../bson/hash.js';
import type { Key } from '../bson/key.js';
import type { Pair } from '../pair/pair.js';
import { IDS, type Extractor } from '../pair/side.js';
import type { DifferenceKind } from './report.js';

const BYTES: Extractor<string> = { keep: byteHash };

export interface ScannedPage {
  readonly side: keyof Pair;
  readonly rows: number;
  /**
   * The keys that differed when they were read. A concurrent write may explain that, so they have yet to be confirmed.
   */
  readonly candidates: readonly Key[];
}

/**
 * Pages through each side and looks its ids up in the other, so the two sides need not sort alike. The target comes
 * first, because an extra document may have an `_id`, or a value in a unique index, that a missing document needs.
 */
export async function* scanBothSides(pair: Pair, signal: AbortSignal): AsyncIterable<ScannedPage> {
  const { source, target } = pair;
  for await (const page of target.pages(IDS, signal)) {
    const present = await source.lookUp(page.keys(), IDS, signal);
    yield { side: 'target', rows: page.size, candidates: [...page.keys()].filter((key) => !present.has(key)) };
  }
  for await (const page of source.pages(BYTES, signal)) {
    const copies = await target.lookUp(page.keys(), BYTES, signal);
    const keys = [...page.keys()];
    const unlike = keys.filter((key) => copies.has(key) && copies.get(key) !== page.get(key));
    const different = (await compareKeys(pair, unlike, signal)).map(({ key }) => key);
    yield { side: 'source', rows: page.size, candidates: [...keys.filter((key) => !copies.has(key)), ...different] };
  }
}

export interface Mismatch {
  readonly key: Key;
  readonly kind: DifferenceKind;
}

const CONTENT: Extractor<string> = { keep: contentHash };

/** Returns those of the keys on which the two sides differ right now. */
export async function compareKeys({ source, target }: Pair, keys: readonly Key[], signal: AbortSignal) {
  const [originals, copies] = await Promise.all([
    source.lookUp(keys, CONTENT, signal),
    target.lookUp(keys, CONTENT, signal),
  ]);
  return keys.flatMap((key): Mismatch[] => {
    const [original, copy] = [originals.get(key), copies.get(key)];
    if (original === copy) return [];
    const kind = !copy ? 'missing' : !original ? 'extra' : 'different';
    return [{ key, kind }];
  });
}
