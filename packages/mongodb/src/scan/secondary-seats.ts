import type { Document } from '@tailrace/core';
import { abortable, messageOf, quote } from '@tailrace/core/internal';
import type { Db } from 'mongodb';
import { directClient } from '../server/direct-client.js';
import { troubleOf } from '../server/failure.js';
import { READ } from '../server/read-options.js';
import { eligibleMembers, restrictsMembers, type Member } from './member-preference.js';
import type { Place, Seating } from './seat.js';

/**
 * Selects a different secondary of the replica set for each reader. A read preference cannot name a member, so each
 * reader gets a direct connection of its own.
 */
export function secondarySeats(db: Db): Seating {
  const taken = new Set<string>();
  /** When each member was last released. A member that has failed recently is tried last. */
  const leftAt = new Map<string, number>();

  return async (signal) => {
    const hello = await db.command({ hello: 1 }, { ...READ, readPreference: 'primaryPreferred', signal });
    const members = [...(hello.hosts ?? []), ...(hello.passives ?? [])] as string[];
    const others = members.filter((host) => host !== hello.primary);
    const isRestricted = others.length > 0 && restrictsMembers(db.readPreference);
    const hosts = isRestricted ? await preferredOf(db, others, hello, signal) : others;
    if (isRestricted && hosts.length === 0) return { reason: 'none of those that answer does' };
    let reason = taken.size > 0 ? 'no other secondary is free' : 'the replica set has no secondary';
    for (const host of hosts.sort((a, b) => (leftAt.get(a) ?? 0) - (leftAt.get(b) ?? 0))) {
      if (taken.has(host)) continue;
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

/**
 * Returns the hosts that fit the client's read preference. It connects to each, because an ordinary user can learn a
 * member's tags and last write only from that member.
 */
async function preferredOf(db: Db, hosts: readonly string[], seed: Document, signal: AbortSignal): Promise<string[]> {
  const memberOf = (host: string, { tags, lastWrite }: Document): Member => ({
    host,
    tags,
    lastWriteMs: Number(lastWrite?.lastWriteDate ?? 0),
  });
  const answers = await Promise.all(
    hosts.map(async (host) => {
      const client = directClient(db.client, host);
      try {
        const hello = await abortable(client.db('admin').command({ hello: 1 }), signal);
        return hello.secondary === true ? [memberOf(host, hello)] : [];
      } catch (error) {
        if (signal.aborted || troubleOf(error) === 'fatal') throw error;
        return [];
      } finally {
        await client.close().catch(() => {});
      }
    }),
  );
  const secondaries = answers.flat();
  const newestWriteMs = Math.max(...[memberOf(seed.me, seed), ...secondaries].map(({ lastWriteMs }) => lastWriteMs));
  const heartbeatMs = db.client.options.heartbeatFrequencyMS;
  return eligibleMembers(secondaries, db.readPreference, { newestWriteMs, heartbeatMs }).map(({ host }) => host);
}

async function seatOn(db: Db, host: string, signal: AbortSignal, onLeft: () => void): Promise<Place> {
  const client = directClient(db.client, host);
  const lost = new AbortController();
  const leave = async () => {
    onLeft();
    await client.close().catch(() => {});
  };
  // A direct connection, and an open cursor, would silently go on reading from a member that has become primary.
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
