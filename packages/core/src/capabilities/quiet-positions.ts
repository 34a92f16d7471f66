import { ADD_A_SOURCE, defineCapability } from './capability.js';

/** A source's promise to go on giving positions while nothing matches. Without it, stored positions would age. */
export interface QuietPositions {
  /** How often an idle source is asked for its position. */
  readonly intervalMs: number;
}

export const QuietPositions = defineCapability<QuietPositions>('tailrace.quiet-positions', ADD_A_SOURCE);
