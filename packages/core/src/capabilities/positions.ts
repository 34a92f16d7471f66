import type { Position } from '../contracts/position.js';
import { ADD_A_SOURCE, defineCapability } from './capability.js';

/** What other layers may know about a source's opaque positions. */
export interface Positions {
  /** What the positions belong to: the database's name. Ids in different scopes are different subscriptions. */
  readonly scope: string;
  /** Negative if `a` is before `b`, positive if it is after. */
  compare(a: Position, b: Position): number;
  timeOf(position: Position): Date;
  /** Whether it is a place in a scan, which means nothing to other partitions. */
  inSnapshot?(position: Position): boolean;
}

export const Positions = defineCapability<Positions>('tailrace.positions', ADD_A_SOURCE);
