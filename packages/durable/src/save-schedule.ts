import type { CheckpointStore } from '@tailrace/core';
import { hasBulkMethod } from '@tailrace/core/internal';
import { Rounds } from './rounds.js';

/** The default for `quietEvery`. It grows with the partitions, so that up to 600 idle ones write ten records a second. */
const QUIET_MS = { least: 10_000, perPartition: 100, most: 60_000 };

/** How often the partitions of one durable feed save their positions. */
export class SaveSchedule {
  readonly everyMs: number;
  readonly #store: CheckpointStore;
  readonly #quietEveryMs: number | undefined;
  #partitions = 0;

  /** `quietEveryMs` is `undefined` if the user has not chosen one. */
  constructor(store: CheckpointStore, everyMs: number, quietEveryMs: number | undefined) {
    this.#store = store;
    this.everyMs = everyMs;
    this.#quietEveryMs = quietEveryMs;
  }

  /** Counts a partition until the result is disposed of, and gives the clock that it saves by. */
  enrol(): { readonly rounds: Rounds } & Disposable {
    this.#partitions++;
    const rounds = Rounds.of(this.#store, Math.min(this.everyMs, this.quietEveryMs(false)));
    return { rounds, [Symbol.dispose]: () => this.#partitions-- };
  }

  /** The first save after a claim is never put off, because it clears the partition's count of takeovers. */
  quietEveryMs(hasSaved: boolean): number {
    const { least, perPartition, most } = QUIET_MS;
    if (this.#quietEveryMs !== undefined) return this.#quietEveryMs;
    if (!hasSaved || !hasBulkMethod(this.#store, 'putMany')) return least;
    return Math.min(Math.max(least, this.#partitions * perPartition), most);
  }
}
