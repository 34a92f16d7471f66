// A change that ends the process, or blocks it for longer than the lease, is met by each new owner in turn. None of them
// lives to report it, so the checkpoint counts the takeovers, and each process that has seen a count follows it.
import type { AdminRequest, Positions } from '@tailrace/core';
import { sleep } from '@tailrace/core/internal';
import { inGeneration, positionOf, type Checkpoint, type Root } from './formats.js';
import type { Ledger } from './ledger.js';

/** Fewer can be a coincidence, such as two restarts between the saves of an idle partition. */
const REPORTED_FROM = 3;
const LOOK_EVERY_MS = 2000;

/** The count that a claim stamps over this checkpoint. An owner that is still named there has not let go. */
export function takeoversAfter(root: Root, previous: Checkpoint | undefined): number | undefined {
  const { takeovers = 0, owner } = inGeneration(root, previous) ?? {};
  return takeovers + (owner === undefined ? 0 : 1) || undefined;
}

/** Reports the counts of one subscription, until the request's signal is aborted. */
export class TakeoverWatch {
  readonly #ledger: Ledger;
  readonly #request: AdminRequest;
  readonly #positions: Positions;
  readonly #reported = new Map<number, number>();
  /** The partitions that have a count, and that this process does not own. */
  readonly #followed = new Set<number>();
  #isLooking = false;

  constructor(ledger: Ledger, request: AdminRequest, positions: Positions) {
    this.#ledger = ledger;
    this.#request = request;
    this.#positions = positions;
  }

  note(partition: number, root: Root | undefined, checkpoint: Checkpoint | undefined, owned: boolean): void {
    const count = (root && inGeneration(root, checkpoint)?.takeovers) ?? 0;
    if (count > 0 && !owned) this.#followed.add(partition);
    else this.#followed.delete(partition);
    if (this.#followed.size > 0 && !this.#isLooking) void this.#keepLooking();

    if (count < REPORTED_FROM) {
      if (this.#reported.delete(partition)) this.#request.notify({ type: 'takeovers-ended', partition });
    } else if (this.#reported.get(partition) !== count) {
      this.#reported.set(partition, count);
      const position = positionOf(root!, checkpoint);
      this.#request.notify({ type: 'takeovers', partition, count, position, time: this.#positions.timeOf(position) });
    }
  }

  async #keepLooking(): Promise<void> {
    const { signal } = this.#request;
    this.#isLooking = true;
    while (this.#followed.size > 0 && !signal.aborted) {
      await sleep(LOOK_EVERY_MS, signal);
      // Trouble with the store is reported by those who depend on it.
      await this.#look().catch(() => {});
    }
    this.#isLooking = false;
  }

  async #look(): Promise<void> {
    for (const partition of this.#followed) {
      const checkpoint = await this.#ledger.readCheckpoint(partition);
      const { root } = await this.#ledger.readRoot();
      if (this.#followed.has(partition)) this.note(partition, root?.value, checkpoint?.value, false);
    }
  }
}
