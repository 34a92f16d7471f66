// Divides one limit between everything that holds changes or rows which have been read and not yet handled.
//
// Each holder has an account, and may hold up to its share of what the others have left free. Network switches divide
// their buffers like this, under the name "dynamic thresholds". No holder ever waits for another to give memory back,
// so a stalled one can make the others take smaller steps, but cannot stop them.

import { getHeapStatistics } from 'node:v8';
import { onAbort } from '../async/abort.js';
import { defineCapability, type Capable } from '../capabilities/capability.js';
import { invalidOption } from '../options/check.js';
import { parseSize, type Size } from '../options/size.js';
import { processWide } from '../process-wide.js';

const MEGABYTE = 1024 * 1024;
const LEAST_BYTES = MEGABYTE;

/** It counts bytes of BSON. */
export class MemoryBudget {
  readonly bytes: number;
  /** What all accounts hold together. */
  used = 0;

  constructor(bytes: number) {
    this.bytes = bytes;
  }
}

export interface AccountOptions {
  /** The limit never rises above this, however much is free. */
  readonly most?: number;
  /**
   * When this is aborted, the budget gets everything back and counts nothing that is added later. A holder needs it if
   * its own code may never end, as when it waits for a handler.
   */
  readonly until?: AbortSignal | undefined;
}

export class MemoryAccount implements Disposable {
  #budget: MemoryBudget;
  readonly #share: number;
  readonly #most: number;
  #held = 0;

  /** `share` is the fraction of the budget that it may hold while no other account holds anything. */
  constructor(budget: MemoryBudget, share: number, { most = Infinity, until }: AccountOptions = {}) {
    this.#budget = budget;
    this.#share = share;
    this.#most = most;
    onAbort(until, () => {
      this.hold(0);
      this.#budget = new MemoryBudget(budget.bytes);
    });
  }

  get held(): number {
    return this.#held;
  }

  /** The most that it should hold now. A holder that is empty may always take one change, however large. */
  get limit(): number {
    const { bytes, used } = this.#budget;
    return Math.min(Math.max(0, bytes - used + this.#held) * this.#share, this.#most);
  }

  add(bytes: number): void {
    this.#held += bytes;
    this.#budget.used += bytes;
  }

  release(bytes: number): void {
    this.add(-Math.min(bytes, this.#held));
  }

  /** Adds or releases, so that it holds exactly this much. */
  hold(bytes: number): void {
    this.add(bytes - this.#held);
  }

  [Symbol.dispose](): void {
    this.release(this.#held);
  }
}

/** No more BSON than this is safe to hold decoded, because a decoded document can take several times its BSON. */
export const QUARTER_OF_HEAP = Math.floor(getHeapStatistics().heap_size_limit / 4);

export const DEFAULT_BUDGET = processWide(
  'default-budget',
  () => new MemoryBudget(Math.min(256 * MEGABYTE, QUARTER_OF_HEAP)),
);

/** The budget for the option `memory`. All feeds without that option share one. */
export function memoryBudgetOf(memory: Size | undefined): MemoryBudget {
  if (memory === undefined) return DEFAULT_BUDGET;
  const bytes = parseSize('memory', memory);
  if (bytes < LEAST_BYTES) throw invalidOption('memory', 'at least "1MB" (a plain number counts bytes)', memory);
  return new MemoryBudget(bytes);
}

export const Memory = defineCapability<MemoryBudget>('tailrace.memory');

export function budgetOf(layer: Capable): MemoryBudget {
  return layer.capability(Memory) ?? DEFAULT_BUDGET;
}
