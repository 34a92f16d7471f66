import type { CursorStatus } from '../contracts/status.js';
import { defineCapability } from './capability.js';

/** Tells which cursors a source has open in this process, and who reads from each. */
export interface Cursors {
  list(): OpenCursor[];
  /** Gives `undefined` if the partition is not reading changes in this process. */
  of(id: string, partition: number): CursorStatus | undefined;
}

export interface OpenCursor {
  readonly id: number;
  readonly role: CursorStatus['role'];
  readonly members: readonly { readonly id: string; readonly partition: number }[];
}

export const Cursors = defineCapability<Cursors>('tailrace.cursors');
