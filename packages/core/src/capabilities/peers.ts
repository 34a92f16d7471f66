import { defineCapability } from './capability.js';

/** A feed that shares partitions with other processes. */
export interface Peers {
  /**
   * Until the result is disposed of, owners in other processes save quiet positions every `checkpoint.every` instead of
   * every `quietEvery`.
   */
  awaitProgress(id: string): Disposable;
}

export const Peers = defineCapability<Peers>(
  'tailrace.peers',
  'Wrap the durable feed in competing(feed, { store }) from @tailrace/competing.',
);
