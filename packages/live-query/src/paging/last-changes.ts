import type { Change, Moment } from '@tailrace/core';
import type { Routed } from './plan-writes.js';

/** More keys than this at one cluster time are not worth their memory. */
const MOST_KEYS = 10_000;

/** The keys that were changed at the latest cluster time of a stream, whose next batch may have more changes of that time. */
export class LastChanges {
  readonly #momentOf: (change: Change) => Moment;
  #moment: Moment = '';
  /** `undefined` if there were too many. */
  #keys: Set<string> | undefined;

  constructor(momentOf: (change: Change) => Moment) {
    this.#momentOf = momentOf;
  }

  add(batch: readonly Routed[]): void {
    const moment = this.#momentOf(batch.at(-1)!.change);
    if (moment !== this.#moment) [this.#moment, this.#keys] = [moment, new Set()];
    for (let at = batch.length - 1; this.#keys && at >= 0 && this.#momentOf(batch[at]!.change) === moment; at--) {
      if (this.#keys.add(batch[at]!.write.key).size > MOST_KEYS) this.#keys = undefined;
    }
  }

  /** Whether one of these changes may be of this key, and have the cluster time of `change`. */
  mayInclude(key: string, change: Change): boolean {
    return this.#momentOf(change) === this.#moment && (this.#keys?.has(key) ?? true);
  }
}
