import type { Ticket } from '@tailrace/core/internal';
import type { HeldChange } from '../held-change.js';
import type { Defect } from '../schema-check.js';
import type { Unfinished } from './window.js';

/** A change from the feed, as it is given to the scheduler. */
export interface Admission {
  readonly key: string;
  /** The key that a dead letter of it is stored under. */
  readonly storedKey: string;
  readonly change: HeldChange;
  readonly bytes: number;
  defect: Defect | undefined;
}

/** A change in the window. */
export interface Arrival extends Omit<Admission, 'key'> {
  readonly ticket: Ticket<Unfinished>;
}
