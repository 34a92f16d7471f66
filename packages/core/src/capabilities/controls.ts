import type { BackfillOptions } from '../contracts/backfill.js';
import { defineCapability } from './capability.js';
import { Checkpoints, type AdminRequest } from './checkpoints.js';

/** Stores requests that every process which runs the id follows. These methods work from any process. */
export interface Controls {
  /** Returns the backfill's id. */
  backfill(request: AdminRequest, options: BackfillOptions): Promise<string>;
  cancelBackfill(request: AdminRequest, id: string): Promise<void>;
  setPaused(request: AdminRequest, isPaused: boolean): Promise<void>;
}

export const Controls = defineCapability<Controls>('tailrace.controls', Checkpoints.advice);
