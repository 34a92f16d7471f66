// A paged query only counts most of its matches, so it must learn from each change how the document matched and sorted
// before. This file works out which changes say so themselves, and which documents must be read as they were.

import type { Change } from '@tailrace/core';
import { isSame } from '../result/row.js';
import type { Write } from '../result/write.js';

export interface Routed {
  readonly change: Change;
  readonly write: Write;
}

/** All of one batch's changes to one document, which become one write once the missing states have been read. */
export interface Incomplete {
  readonly first: Routed;
  readonly last: Routed;
  /** The read from before the change may show it already. */
  readonly showsEarly: boolean;
}

export interface BatchFacts {
  /** Whether a paged query's `where` or `sort` reads this top-level field. */
  isRead(field: string): boolean;
  readonly isSharded: boolean;
  /**
   * Whether an earlier batch has this key and reaches the cluster time of `change`. A read shows all of one time's changes
   * or none, and a transaction or a `deleteMany` has many.
   */
  overlapsEarlierBatch(key: string, change: Change): boolean;
}

/** Returns `undefined` if no read can tell what the batch has changed. */
export function planWrites(
  batch: readonly Routed[],
  facts: BatchFacts,
): { readonly complete: Write[]; readonly incomplete: Incomplete[] } | undefined {
  const byKey = new Map<string, Routed[]>();
  for (const routed of batch) if (!byKey.get(routed.write.key)?.push(routed)) byKey.set(routed.write.key, [routed]);

  const complete: Write[] = [];
  const incomplete: Incomplete[] = [];
  for (const ofKey of byKey.values()) {
    const previous = ofKey.map(({ change }) => previousIn(change, facts));
    if (!previous.includes(undefined)) {
      for (const [at, { write }] of ofKey.entries()) complete.push({ ...write, previous: previous[at] });
      continue;
    }
    const [first, last] = [ofKey[0]!, ofKey.at(-1)!];
    const isEarly = ofKey.some(({ change }) => showsEarly(change, facts));
    // Two shards can hold the same `_id`, and only the rest of the document key tells their documents apart.
    const isOneDocument = ofKey.every(({ change }) => isSame(change.documentKey, first.change.documentKey));
    // All documents are read from before the earliest of these changes.
    const earliest = (incomplete[0]?.first ?? first).change;
    if (!isOneDocument || (isEarly && first !== last) || facts.overlapsEarlierBatch(first.write.key, earliest))
      return undefined;
    incomplete.push({ first, last, showsEarly: isEarly });
  }
  return { complete, incomplete };
}

/** Returns `undefined` if the change does not say. */
function previousIn(change: Change, facts: BatchFacts): Write['previous'] {
  const { type, before, update, version } = change;
  if (type === 'update') {
    const { updatedFields, removedFields, truncatedArrays } = update;
    const paths = [...Object.keys(updatedFields), ...removedFields, ...truncatedArrays.map(({ field }) => field)];
    if (!paths.some((path) => facts.isRead(path.split('.', 1)[0]!))) return 'same';
  }
  if (type !== 'insert' && !before) return undefined;
  return { document: before, replacedAt: version, showsEarly: showsEarly(change, facts) };
}

/** A sharded cluster's reads can show a transaction before the time of its changes. */
function showsEarly({ transactionId }: Change, { isSharded }: BatchFacts): boolean {
  return isSharded && transactionId !== undefined;
}
