// A cursor lives on the router that opened it, but the driver selects a router anew for each `db.command`. Only its own
// cursors and its transactions stay with one, and neither hands over a whole reply undecoded.
//
// So this file relies on these internals: `topology.selectServer` takes a function that names the suitable servers, and
// server selection returns a session's `transaction._pinnedServer` even if no transaction is in progress.

import type { ClientSession, MongoClient, ServerDescription, TopologyDescription } from 'mongodb';

interface Topology {
  selectServer(
    suitable: (description: TopologyDescription) => ServerDescription[],
    options: { operationName: string; signal: AbortSignal },
  ): Promise<unknown>;
}

/** Sends all of the session's later commands to one router. The session must never start a transaction. */
export async function pinToRouter(client: MongoClient, session: ClientSession, signal: AbortSignal): Promise<void> {
  const { topology } = client as { topology?: Topology };
  // A closed client has no topology, and the session's first command reports that.
  if (!topology) return;
  const router = await topology.selectServer(nearestRouters, { operationName: 'aggregate', signal });
  Reflect.set(Reflect.get(session, 'transaction'), '_pinnedServer', router);
}

/** The latency window of the server selection specification. The driver then prefers a router that is less busy. */
function nearestRouters({ servers, localThresholdMS }: TopologyDescription): ServerDescription[] {
  const routers = [...servers.values()].filter(({ type }) => type === 'Mongos');
  const fastest = Math.min(...routers.map(({ roundTripTime }) => roundTripTime));
  return routers.filter(({ roundTripTime }) => roundTripTime <= fastest + localThresholdMS);
}
