import type { Change, Moment } from '@tailrace/core';
import type { Routed } from './plan-writes.js';

/** More keys than this are not worth their memory. */
const MOST_KEYS = 10_000;

/**
 * The keys of the batches that end at a stream's latest cluster time. The next batch may have more changes of that time,
 * and the reads for these keys may have shown those already.
 */
export class LastChanges {
  readonly #momentOf: (change: Change) => Moment;
  #moment: Moment = '';
  /** `undefined` if there were too many, or they were not kept. */
  #keys: Set<string> | undefined;

  constructor(momentOf: (change: Change) => Moment) {
    this.#momentOf = momentOf;
  }

  add(batch: readonly Routed[]): void {
    const moment = this.#momentOf(batch.at(-1)!.change);
    if (moment !== this.#moment) [this.#moment, this.#keys] = [moment, new Set()];
    for (const { write } of batch) if (this.#keys && this.#keys.add(write.key).size > MOST_KEYS) this.#keys = undefined;
  }

  /** Takes a batch that ends with this change, without the cost of keeping its keys. */
  addUnknown(last: Change): void {
    [this.#moment, this.#keys] = [this.#momentOf(last), undefined];
  }

  /** Whether one of these batches may have this key, and ends at the cluster time of `change`. */
  mayInclude(key: string, change: Change): boolean {
    return this.#momentOf(change) === this.#moment && (this.#keys?.has(key) ?? true);
  }
}
