import { defineCapability } from './capability.js';

/** A feed that shares partitions with other processes. */
export interface Peers {
  /** Until it is disposed, the owners elsewhere store their quiet positions promptly. */
  awaitProgress(id: string): Disposable;
}

export const Peers = defineCapability<Peers>(
  'tailrace.peers',
  'Wrap the durable feed in competing(feed, { store }) from @tailrace/competing.',
);
