import type { SubscriptionOptions } from '@tailrace/core';
import type { OnlyInserts } from '@tailrace/blocking';
import type { StoredMessage } from '../format/message.js';

/**
 * The options of `subscribe` that select some of the messages. They test only for equal text and need no images, so all
 * such subscriptions share one cursor, and the server sends it only what this process wants.
 */
export function selectionOf(
  collection: string,
  kind: StoredMessage['kind'],
  topic: string | undefined,
  to: readonly string[],
): Pick<SubscriptionOptions, 'collection' | 'images' | 'keyBy' | 'onDrop' | 'onHistoryLost'> & OnlyInserts {
  return {
    collection,
    filter: {
      operations: ['insert'],
      where: { kind, ...(topic !== undefined && { topic }), to: { $in: to } },
      collation: { locale: 'simple' },
    },
    images: 'none',
    keyBy: 'key',
    // The oplog has every message from before a drop, so nothing is missed.
    onDrop: 'skip',
    onHistoryLost: 'skip',
  };
}
