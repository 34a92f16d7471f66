// Reports a partition that keeps being taken over. A change that crashes the process, or blocks it for longer than the
// lease, does so to each new owner in turn, and none of them can report it. So the checkpoint counts the takeovers, and
// every process that has seen a count polls it.
import type { CheckpointStore, Context } from '@tailrace/core';
import { inGeneration, positionOf, type Checkpoint, type Root } from './formats.js';
import { nextPoll } from './rounds.js';
import type { SubscriptionRecords } from './subscription-records.js';

/** Fewer can be a coincidence, such as two restarts between the saves of an idle partition. */
const REPORTED_FROM = 3;
const POLL_MS = 2000;

/**
 * The count that a new claim stores. If the checkpoint still names an owner, that owner did not release it, so the
 * claim is a takeover.
 */
export function takeoversAfter(root: Root, previous: Checkpoint | undefined): number | undefined {
  const { takeovers = 0, owner } = inGeneration(root, previous) ?? {};
  return takeovers + (owner === undefined ? 0 : 1) || undefined;
}

/** Reports the counts of one subscription, until the context's signal is aborted. */
export class TakeoverWatch {
  readonly #store: CheckpointStore;
  readonly #records: SubscriptionRecords;
  readonly #context: Context;
  readonly #reported = new Map<number, number>();
  /** The partitions that have a count, and that this process does not own. */
  readonly #followed = new Set<number>();
  #isPolling = false;

  constructor(store: CheckpointStore, records: SubscriptionRecords, context: Context) {
    this.#store = store;
    this.#records = records;
    this.#context = context;
  }

  note(partition: number, root: Root | undefined, checkpoint: Checkpoint | undefined, owned: boolean): void {
    const count = (root && inGeneration(root, checkpoint)?.takeovers) ?? 0;
    if (count > 0 && !owned) this.#followed.add(partition);
    else this.#followed.delete(partition);
    if (this.#followed.size > 0 && !this.#isPolling) void this.#keepPolling();

    if (count < REPORTED_FROM) {
      if (this.#reported.delete(partition)) this.#context.notify({ type: 'takeovers-ended', partition });
    } else if (this.#reported.get(partition) !== count) {
      this.#reported.set(partition, count);
      const position = positionOf(root!, checkpoint);
      this.#context.notify({
        type: 'takeovers',
        partition,
        count,
        position,
        time: this.#records.positions.timeOf(position),
      });
    }
  }

  async #keepPolling(): Promise<void> {
    const { signal } = this.#context;
    this.#isPolling = true;
    while (this.#followed.size > 0 && !signal.aborted) {
      await nextPoll(this.#store, POLL_MS, signal);
      // Store failures are reported by the calls that depend on the store, not by this poll.
      await this.#poll().catch(() => {});
    }
    this.#isPolling = false;
  }

  async #poll(): Promise<void> {
    for (const partition of this.#followed) {
      const checkpoint = await this.#records.readCheckpoint(partition);
      const { root } = await this.#records.readRoot();
      if (this.#followed.has(partition)) this.note(partition, root?.value, checkpoint?.value, false);
    }
  }
}
