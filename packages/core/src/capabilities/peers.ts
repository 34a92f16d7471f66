import { defineCapability } from './capability.js';
import type { AdminRequest, Description } from './checkpoints.js';

/** A feed that shares partitions with other processes. */
export interface Peers {
  /**
   * Until the result is disposed of, owners in other processes save quiet positions every `checkpoint.every` instead of
   * every `quietEvery`.
   */
  awaitProgress(id: string): Disposable;
  /** Adds the cursors that the owners have published. If those cannot be read, it returns the description as it is. */
  addCursors?(description: Description, request: AdminRequest): Promise<Description>;
}

export const Peers = defineCapability<Peers>(
  'tailrace.peers',
  'Wrap the durable feed in competing(feed, { store }) from @tailrace/competing.',
);
