import { withId, type Draft } from '../format/draft.js';
import { newId, roughTimeOf, type ClusterTime } from '../format/id.js';
import type { StoredMessage } from '../format/message.js';
import type { Send } from '../storage/database.js';

export interface Outgoing extends Draft {
  /** Empty until the message is about to be written. */
  id: string;
}

/**
 * If a message has a key, its id must sort after those of the key's earlier messages, whichever process has sent them. The
 * hosts' clocks cannot ensure that. The server's cluster time can: it is past the commit of every earlier message, and
 * before the commit of this one.
 */
export async function assignIds(
  send: Send,
  collection: string,
  outgoing: readonly Outgoing[],
): Promise<StoredMessage[]> {
  const needsOrder = outgoing.some(({ fields }) => fields.key !== undefined);
  const time = needsOrder ? await readClusterTime(send, collection) : roughTimeOf(outgoing[0]!.fields.sentAt);
  return outgoing.map((each) => withId(each, (each.id = newId(time))));
}

/** It reads from the collection, because a router's own time may be behind that of the collection's shard. */
async function readClusterTime(send: Send, collection: string): Promise<ClusterTime> {
  const reply = await send({ find: collection, filter: { _id: '' }, singleBatch: true });
  return reply.$clusterTime.clusterTime;
}
