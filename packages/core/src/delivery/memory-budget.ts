// Divides one limit between everything that holds changes or rows which have been read and not yet handled.
//
// Each holder has an account, and may hold up to its share of what the others have left free. Network switches divide
// their buffers like this, under the name "dynamic thresholds". No holder ever waits for another to give memory back,
// so a stalled one can make the others take smaller steps, but cannot stop them.

import { getHeapStatistics } from 'node:v8';
import { defineCapability } from '../capabilities/capability.js';
import { invalidOption } from '../options/check.js';
import { parseSize, type Size } from '../options/size.js';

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

export class MemoryAccount implements Disposable {
  readonly #budget: MemoryBudget;
  readonly #share: number;
  #held = 0;

  /** `share` is the fraction of the budget that it may hold while no other account holds anything. */
  constructor(budget: MemoryBudget, share: number) {
    this.#budget = budget;
    this.#share = share;
  }

  get held(): number {
    return this.#held;
  }

  /** The most that it should hold now. A holder that is empty may always take one change, however large. */
  get limit(): number {
    const { bytes, used } = this.#budget;
    return Math.max(0, bytes - used + this.#held) * this.#share;
  }

  add(bytes: number): void {
    this.#held += bytes;
    this.#budget.used += bytes;
  }

  release(bytes: number): void {
    this.add(-Math.min(bytes, this.#held));
  }

  [Symbol.dispose](): void {
    this.release(this.#held);
  }
}

/** A quarter of the heap at most, because a decoded document can take several times its BSON. */
const DEFAULT_BUDGET = new MemoryBudget(Math.min(256 * MEGABYTE, Math.floor(getHeapStatistics().heap_size_limit / 4)));

/** The budget for the option `memory`. All feeds without that option share one. */
export function memoryBudgetOf(memory: Size | undefined): MemoryBudget {
  if (memory === undefined) return DEFAULT_BUDGET;
  const bytes = parseSize('memory', memory);
  if (bytes < LEAST_BYTES) throw invalidOption('memory', 'at least "1MB" (a plain number counts bytes)', memory);
  return new MemoryBudget(bytes);
}

export const Memory = defineCapability<MemoryBudget>('tailrace.memory');
