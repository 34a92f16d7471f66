import type { Document } from '@tailrace/core';
import type { CollatedQuery } from '@tailrace/filter';

/** What a change says of one document. */
export interface Write {
  readonly key: string;
  readonly version: string;
  /** `undefined` if the document no longer exists. */
  readonly document: Document | undefined;
  /**
   * The key may not identify one document. Another document may have the same key, or this one may be moving to another
   * shard, in which case its insert can arrive before its delete.
   */
  readonly ambiguous: boolean;
  /** The size of the change. */
  readonly bytes: number;
  /**
   * Only in a write for paged queries, which must know how the document matched and sorted before. With `'same'`, no
   * field that decides that has changed, and `document` may be a later state. With `'unknown'`, anything may have changed.
   */
  readonly previous?: Previous | 'same' | 'unknown';
}

/** The state that one or more changes have replaced. The write's own `document` is then exactly what they left. */
export interface Previous {
  /** `undefined` if the document did not exist. */
  readonly document: Document | undefined;
  /** The version of the first of those changes. */
  readonly replacedAt: string;
  /** A fetch may have seen the change whatever its version, as happens with a sharded cluster's transactions. */
  readonly showsEarly: boolean;
}

/** `unsure` means that only the server can decide, so the query must be fetched again. */
export type Effect = 'none' | 'changed' | 'unsure';

/** What a fetch has seen, and how the writes after it are matched. */
export interface Baseline {
  readonly collated: CollatedQuery;
  /** It has seen every write up to this version. */
  readonly version: string;
  /** It has seen no write after this version. */
  readonly latestVersion: string;
}

/**
 * Whether the document matched before a write that is later than the baseline, and whether it matches now. Returns
 * `undefined` if that is not certain, or if the fetch may have counted the write already.
 */
export function matchesAround(
  { document, version }: Write,
  previous: Previous,
  { collated, latestVersion }: Baseline,
): { readonly before: boolean; readonly after: boolean } | undefined {
  const mayHaveSeen = previous.showsEarly || previous.replacedAt <= latestVersion;
  // The fetch may have seen a state between the write's changes, and that state may have matched.
  if (mayHaveSeen && previous.replacedAt !== version) return undefined;
  const [before, after] = [previous.document, document].map((each) => each !== undefined && collated.matches(each));
  if (before === undefined || after === undefined) return undefined;
  return mayHaveSeen && (before || after) ? undefined : { before, after };
}
