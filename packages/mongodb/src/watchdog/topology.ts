import { quote } from '@tailrace/core/internal';
import type { MongoClient, TopologyDescription, TopologyDescriptionChangedEvent } from 'mongodb';

type Listener = (reason: string) => void;

/** One listener on each client, however many streams it has. */
const watches = new WeakMap<MongoClient, { listeners: Set<Listener>; stop: () => void }>();

/**
 * Calls `listener` when a primary or a router steps down or becomes unreachable. The driver would leave a cursor on
 * such a node, and would report its error only after half a minute of trying to kill it. Returns a function that
 * removes the listener.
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
    // A topology with no servers means that the client is being closed, which its calls will report.
    if (lost === undefined || newDescription.servers.size === 0) return;
    for (const listener of Array.from(listeners)) listener(`${quote(lost)} has stepped down or is out of reach`);
  };
  client.on('topologyDescriptionChanged', onChange);
  const stop = () => {
    // A client with `autoEncryption` copies each new listener to an inner client and never removes it there. So keep
    // this listener for reuse, instead of leaking one for each stream.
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
