// `MongoClient.topology` is internal to the driver, and no public API does either of the two things below. If a later
// driver lacks a member that is used here, the function does nothing, and test/driver-internals.test.ts fails.

import type { TopologyDescription } from 'mongodb';

interface ClientInternals {
  readonly topology?: {
    readonly description?: TopologyDescription;
    /** The oldest supported drivers do not have it. */
    closeCheckedOutConnections?(): void;
    close?(): void;
  };
}

/**
 * What the client knows of its servers now. The driver publishes this only in an event when it changes, and a borrowed
 * client that is connected or connecting has emitted its events already.
 */
export function currentTopologyOf(client: object): TopologyDescription | undefined {
  return (client as ClientInternals).topology?.description;
}

/**
 * Ends a `close()` that is stuck, so that the process can exit. The driver first ends the client's cursors and
 * sessions, and keeps its sockets and timers for as long as the server does not answer that, even with `close(true)`. A
 * client that has finished closing has no topology, so this then does nothing.
 */
export function forceClose(client: object): void {
  const { topology } = client as ClientInternals;
  topology?.closeCheckedOutConnections?.();
  topology?.close?.();
}
