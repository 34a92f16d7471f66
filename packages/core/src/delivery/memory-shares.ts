// The shares of the memory budget that the models and the dead letters get.

import type { Capable } from '../capabilities/capability.js';
import { budgetOf, MemoryAccount } from './memory-budget.js';

const WINDOW_SHARE = 1 / 4;
const BATCH_SHARE = 1 / 16;
/** A handler often sends its batch on in one request, so a larger budget does not make batches larger than this. */
const LARGEST_BATCH = 16 * 1024 * 1024;

/** An account for changes that are unfinished. */
export function windowAccount(layer: Capable, until?: AbortSignal): MemoryAccount {
  return new MemoryAccount(budgetOf(layer), WINDOW_SHARE, { until });
}

/** An account for changes that are gathered for one call, or for dead letters that are read or written together. */
export function batchAccount(layer: Capable, until?: AbortSignal): MemoryAccount {
  return new MemoryAccount(budgetOf(layer), BATCH_SHARE, { most: LARGEST_BATCH, until });
}

/** The limit of a window while nothing else is held. */
export function windowBytesOf(layer: Capable): number {
  return budgetOf(layer).bytes * WINDOW_SHARE;
}

/** The limit of a batch while nothing else is held. */
export function batchBytesOf(layer: Capable): number {
  return Math.min(budgetOf(layer).bytes * BATCH_SHARE, LARGEST_BATCH);
}
