import { abortable, messageOf, quote } from '@tailrace/core';
import type { Db } from 'mongodb';
import { directClient } from '../server/direct-client.js';
import { troubleOf } from '../server/failure.js';
import { READ } from '../server/read-options.js';
import type { Place, Seating } from './seat.js';

/**
 * Seats on the secondaries of a replica set, one for each member. A read preference cannot name a member, so each seat
 * is a direct connection of its own.
 */
export function secondarySeats(db: Db): Seating {
  const taken = new Set<string>();
  /** A member that has let a seat down is tried last. */
  const leftAt = new Map<string, number>();

  return async (signal) => {
    const hello = await db.command({ hello: 1 }, { ...READ, readPreference: 'primaryPreferred', signal });
    const hosts = [...(hello.hosts ?? []), ...(hello.passives ?? [])] as string[];
    let reason = taken.size > 0 ? 'no other secondary is free' : 'the replica set has no secondary';
    for (const host of hosts.sort((a, b) => (leftAt.get(a) ?? 0) - (leftAt.get(b) ?? 0))) {
      if (host === hello.primary || taken.has(host)) continue;
      taken.add(host);
      try {
        return await seatOn(db, host, signal, () => {
          taken.delete(host);
          leftAt.set(host, performance.now());
        });
      } catch (error) {
        if (signal.aborted || troubleOf(error) === 'fatal') throw error;
        reason = `${quote(host)} cannot be read as a secondary (${messageOf(error)})`;
      }
    }
    return { reason };
  };
}

async function seatOn(db: Db, host: string, signal: AbortSignal, onLeft: () => void): Promise<Place> {
  const client = directClient(db.client, host);
  const lost = new AbortController();
  const leave = async () => {
    onLeft();
    await client.close().catch(() => {});
  };
  // A direct connection goes on reading from a member that has become primary, and so does an open cursor.
  client.on('serverDescriptionChanged', ({ previousDescription, newDescription }) => {
    if (previousDescription.type === 'RSSecondary' && newDescription.type !== 'RSSecondary') {
      lost.abort(new Error(`${quote(host)} is no longer a secondary`));
    }
  });
  try {
    const hello = await abortable(client.db('admin').command({ hello: 1 }), signal);
    if (hello.secondary !== true) throw new Error('it is in another state');
    return { db: client.db(db.databaseName), readPreference: 'secondary', host, lost: lost.signal, leave };
  } catch (error) {
    await leave();
    throw error;
  }
}
