import type { Change, Position, TailraceError, Ticket } from '@tailrace/core';
import type { Unfinished } from './window.js';

/** What has a key's turn: a change, or a task that needs the key to itself. */
export type Job = Arrival | { readonly task: () => Promise<void>; readonly ticket?: undefined };

export interface Arrival {
  readonly change: Change;
  readonly position: Position;
  readonly ticket: Ticket<Unfinished>;
  /** Why the handler must not get it. */
  readonly defect: TailraceError | undefined;
}
