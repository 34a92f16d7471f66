import type { Change } from '@tailrace/core';
import { orderKeyOf, versionOf } from './formats.js';
import type { LetterIndex } from './letter-index.js';

/**
 * What the letters that a run finds at its start say about the runs before it. A key's changes are processed in order, so
 * one that is older than such a letter has been processed before.
 *
 * The run's own letters prove nothing, since a row of a backfill can follow a newer change of another document with its key.
 */
export class EarlierLetters {
  /** The newest version among them. */
  readonly newest: string | undefined;
  readonly #versions = new Map<string, string>();

  constructor(letters: LetterIndex, epoch: number) {
    for (const key of new Set(letters.all().map(orderKeyOf))) {
      const last = letters.of(key)!.at(-1)!;
      // The first release kept that order only within one value of the shard key.
      if (last.epoch !== epoch || last.orderKey === undefined || last.regrouped) continue;
      this.#versions.set(key, last.version);
      if (last.version > (this.newest ?? '')) this.newest = last.version;
    }
  }

  hasPassed(key: string, change: Change): boolean {
    return versionOf(change) < (this.#versions.get(key) ?? '');
  }
}
