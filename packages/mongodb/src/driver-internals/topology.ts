// `MongoClient.topology` is internal to the driver. The driver publishes its description only in an event when it
// changes, and the user's client has emitted those events before Tailrace gets it.

import type { MongoClient, ServerDescription, TopologyDescription } from 'mongodb';

/** The servers that the client knows of. There are none once the client is closed. */
export function serversOf(client: MongoClient): ServerDescription[] {
  const { topology } = client as { topology?: { description: TopologyDescription } };
  return [...(topology?.description.servers.values() ?? [])];
}
