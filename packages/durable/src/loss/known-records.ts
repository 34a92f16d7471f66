import type { Position } from '@tailrace/core';
import type { Checkpoint, Root } from '../formats.js';
import type { TakeoverWatch } from '../takeovers.js';
import { haveSameStart, restorationOf, type KnownCheckpoint } from './detect.js';

/** What this process remembers of one subscription's records, for as long as it is subscribed. */
export class KnownRecords {
  root: Root | undefined;
  /** When this process learned of the root's last restoration, on its monotonic clock. */
  restoredAt = -Infinity;
  /**
   * A reset that a run has asked for. It is kept until it is stored, so that the run does not meet the same gap again.
   */
  restart: { readonly generation: number; readonly to: Position } | undefined;
  readonly #checkpoints = new Map<number, KnownCheckpoint>();
  readonly #takeovers: TakeoverWatch | undefined;

  constructor(takeovers?: TakeoverWatch) {
    this.#takeovers = takeovers;
  }

  get fences(): number[] {
    return Array.from(this.#checkpoints.values(), ({ checkpoint }) => checkpoint.fence);
  }

  /** The partitions whose release this process could not store. */
  get unreleased(): number[] {
    return [...this.#checkpoints].filter(([, known]) => known.unreleasedAt !== undefined).map(([index]) => index);
  }

  checkpoint(index: number): KnownCheckpoint | undefined {
    return this.#checkpoints.get(index);
  }

  /** Returns whether the root shows a restoration that this process did not know of. */
  noteRoot(root: Root): boolean {
    const last = this.root;
    this.root = root;
    const name = restorationOf(root);
    if (name === undefined || (last && restorationOf(last) === name)) return false;
    this.restoredAt = performance.now();
    if (last && haveSameStart(last, root)) this.#carryOver(last.generation, root.generation);
    return last !== undefined;
  }

  /** `owned` says that this process writes the checkpoint, and so need not poll it for changes. */
  noteCheckpoint(index: number, checkpoint: Checkpoint | undefined, owned = false): void {
    if (checkpoint) this.#checkpoints.set(index, { checkpoint });
    this.#takeovers?.note(index, this.root, checkpoint, owned);
  }

  /** Notes that a run ended at `position` and could not store its release. */
  noteUnreleased(index: number, checkpoint: Checkpoint, position: Position): void {
    this.#checkpoints.set(index, { checkpoint, unreleasedAt: position });
    this.#takeovers?.note(index, this.root, checkpoint, false);
  }

  /**
   * Moves what is known to the restored root's generation. A restoration can raise the generation without changing what
   * the positions mean.
   */
  #carryOver(from: number, generation: number): void {
    for (const [index, known] of this.#checkpoints) {
      if (known.checkpoint.generation !== from) continue;
      this.#checkpoints.set(index, { ...known, checkpoint: { ...known.checkpoint, generation } });
    }
    if (this.restart?.generation === from) this.restart = { ...this.restart, generation };
  }
}
