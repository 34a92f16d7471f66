// Decides what one partition must still do for the stored retry and discard requests.

import { orderKeyOf, type LetterRequest } from './formats.js';
import type { LetterIndex } from './letter-index.js';

export interface PendingRequests {
  /** The letters to delete now. */
  readonly discards: ReadonlySet<string>;
  /** The keys whose letters are to be delivered. */
  readonly retries: ReadonlySet<string>;
  /**
   * For each key, the names of the retry requests that cover it. A letter that fails again stores them as `answered`.
   */
  readonly names: ReadonlyMap<string, readonly string[]>;
  /**
   * The requests that this partition has finished, by name. Each maps to the partition's letters that it still lists.
   */
  readonly done: ReadonlyMap<string, ReadonlySet<string>>;
}

/**
 * Requests keep their order for each key: a discard waits for an earlier retry, and for letters that are being
 * delivered.
 */
export function pendingRequestsOf(
  requests: readonly LetterRequest[],
  letterIndex: LetterIndex,
  isActive: (key: string) => boolean,
): PendingRequests {
  const [discards, retries] = [new Set<string>(), new Set<string>()];
  const names = new Map<string, string[]>();
  const done = new Map<string, Set<string>>();
  for (const { name, action, letters } of requests) {
    const own = letters.flatMap((id) => letterIndex.get(id) ?? []);
    const keys = new Set(own.map(orderKeyOf));
    if (action === 'discard') {
      for (const entry of own)
        if (!retries.has(orderKeyOf(entry)) && !isActive(orderKeyOf(entry))) discards.add(entry.id);
      if (own.length === 0) done.set(name, new Set());
      continue;
    }
    const open = [...keys].filter((key) => isActive(key) || !letterIndex.of(key)![0]!.answered?.includes(name));
    for (const key of open) retries.add(key);
    for (const key of keys) names.set(key, [...(names.get(key) ?? []), name]);
    if (open.length === 0) done.set(name, new Set(own.map(({ id }) => id)));
  }
  return { discards, retries, names, done };
}
