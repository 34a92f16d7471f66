import type { Change, GapPolicy } from '@tailrace/core';
import { checkPair, isStill } from './pair/check-pair.js';
import { readFacts, type Facts } from './pair/facts.js';
import type { Pair } from './pair/pair.js';
import { isNew } from './prepare-target.js';
import { apply } from './write/apply.js';
import { sweep } from './write/sweep.js';

export interface CopierOptions {
  readonly pair: Pair;
  readonly onDrop: GapPolicy;
  /** The stored snapshot may have written its rows to another target. */
  readonly inDoubt: boolean;
  readonly rebuild: () => Promise<void>;
}

/** What the process that owns the mirror does with the changes, and at the two ends of a snapshot. */
export class Copier {
  readonly #options: CopierOptions;
  #inDoubt: boolean;
  #scanned: { readonly snapshotId: string; readonly source: Facts } | undefined;

  constructor(options: CopierOptions) {
    this.#options = options;
    this.#inDoubt = options.inDoubt;
  }

  async copy(changes: readonly Change<unknown>[], signal: AbortSignal): Promise<void> {
    if (!(await this.#startsOver(signal))) await apply(this.#options.pair, changes, signal);
  }

  async begin(snapshotId: string, signal: AbortSignal): Promise<void> {
    this.#inDoubt = false;
    // After a drop, the source may have come back with another collation.
    const source = await checkPair(this.#options.pair, signal);
    this.#scanned = source.kind === 'missing' ? undefined : { snapshotId, source };
  }

  async end(snapshotId: string, signal: AbortSignal): Promise<void> {
    const { pair, onDrop } = this.#options;
    if (await this.#startsOver(signal)) return;
    if (onDrop === 'snapshot') return sweep(pair, async () => true, signal);
    // Kept, so that a sweep which is tried again does not take a successor for the collection that was scanned.
    if (this.#scanned?.snapshotId !== snapshotId) {
      this.#scanned = { snapshotId, source: await readFacts(pair.source, signal) };
    }
    const { source } = this.#scanned;
    await sweep(pair, () => isStill(pair.source, source, signal), signal);
  }

  async #startsOver(signal: AbortSignal): Promise<boolean> {
    const { pair, onDrop, rebuild } = this.#options;
    this.#inDoubt &&= await isNew(pair, onDrop, signal);
    if (!this.#inDoubt) return false;
    await rebuild();
    return true;
  }
}
