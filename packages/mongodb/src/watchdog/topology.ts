import { quote } from '@tailrace/core/internal';
import type { MongoClient, TopologyDescription, TopologyDescriptionChangedEvent } from 'mongodb';

type Listener = (reason: string) => void;

/** One listener on each client, however many streams it has. */
const watches = new WeakMap<MongoClient, { listeners: Set<Listener>; stop: () => void }>();

/**
 * Calls `listener` when a primary or a router is no longer one, or is out of reach. The driver would leave a cursor on
 * such a node, and would report its error only after half a minute of trying to kill it. Returns what stops that.
 */
export function onNodeLost(client: MongoClient, listener: Listener): () => void {
  const watch = watches.get(client) ?? startWatch(client);
  watch.listeners.add(listener);
  return () => {
    if (watch.listeners.delete(listener) && watch.listeners.size === 0) watch.stop();
  };
}

function startWatch(client: MongoClient) {
  const listeners = new Set<Listener>();
  const onChange = ({ previousDescription, newDescription }: TopologyDescriptionChangedEvent) => {
    const now = servingIn(newDescription);
    const lost = servingIn(previousDescription).find((address) => !now.includes(address));
    // With no servers at all, the client is being closed, which its calls will say.
    if (lost === undefined || newDescription.servers.size === 0) return;
    for (const listener of Array.from(listeners)) listener(`${quote(lost)} has stepped down or is out of reach`);
  };
  client.on('topologyDescriptionChanged', onChange);
  const stop = () => {
    // Such a client copies each new listener to an inner client, from which it is never removed.
    if (client.options.autoEncryption) return;
    client.off('topologyDescriptionChanged', onChange);
    watches.delete(client);
  };
  watches.set(client, { listeners, stop });
  return { listeners, stop };
}

function servingIn({ servers }: TopologyDescription): string[] {
  return [...servers].filter(([, { type }]) => type === 'RSPrimary' || type === 'Mongos').map(([address]) => address);
}
