import { TailraceError, type FeedRequest } from '@tailrace/core';
import { onAbort, quote } from '@tailrace/core/internal';
import type { Db } from 'mongodb';

/** For each client, its streams and how many requests speak for each. */
const reservations = new WeakMap<object, Map<string, number>>();

/**
 * Counts the request's stream against the client's pool until its signal is aborted. A waiting stream holds a
 * connection, so the last one is kept for everything else.
 */
export function reserveConnection(db: Db, { id, partition, signal }: FeedRequest): void {
  const { client, databaseName } = db;
  const size = client.options.maxPoolSize;
  if (!size) return;
  const streams = reservations.get(client) ?? new Map<string, number>();
  reservations.set(client, streams);
  const stream = JSON.stringify([databaseName, id, partition.index]);
  if (!streams.has(stream) && streams.size >= size - 1) {
    throw new TailraceError(
      'POOL_EXHAUSTED',
      `${quote(id)} needs a connection of its own, and the client's maxPoolSize of ${size} would leave none for ` +
        'queries. Raise maxPoolSize, or give createTailrace a url, so that streams get their own pool.',
    );
  }
  streams.set(stream, (streams.get(stream) ?? 0) + 1);
  onAbort(signal, () => {
    const left = streams.get(stream)! - 1;
    if (left === 0) streams.delete(stream);
    else streams.set(stream, left);
  });
}
