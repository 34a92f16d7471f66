// A cursor is orphaned when its `killCursors` is lost, or when the reply that held its id is. The server then keeps it
// until its session expires, after half an hour. This file kills the whole session instead. `killSessions` needs no
// cursor id, and through any router it also reaches the cursors that a dead router has left on the shards.

import { setTimeout as sleep } from 'node:timers/promises';
import { abortable, AbortScope } from '@tailrace/core/internal';
import type { ClientSession, MongoClient, ServerSessionId } from 'mongodb';
import { isDirty, markDirty } from '../driver-internals/sessions.js';
import { serversOf } from '../driver-internals/topology.js';
import { onNodeLost } from '../watchdog/topology.js';
import { directClient } from './direct-client.js';
import { failureKindOf } from './failure.js';

const TRY_MS = 3000;
const TICK_MS = 250;
const LONGEST_WAIT_MS = 10_000;
const GIVE_UP_MS = 10 * 60_000;

/** For each client and list of hosts, the sessions that are still to be killed through one of those hosts. */
const pending = new WeakMap<MongoClient, Map<string, Set<ServerSessionId>>>();

const routersOf = (client: MongoClient) =>
  serversOf(client).flatMap(({ type, address }) => (type === 'Mongos' ? [address] : []));

export const hasRouters = (client: MongoClient) => routersOf(client).length > 0;

export const hasUnknownServer = (client: MongoClient) => serversOf(client).some(({ type }) => type === 'Unknown');

/** Kills the session's cursors on every member or router, in the background. The caller still ends the session. */
export function killOrphans(client: MongoClient, session: ClientSession): void {
  for (const { address, type } of serversOf(client)) if (type !== 'RSArbiter') killSoon(client, [address], session);
}

/**
 * The same for a cursor that its router has closed. A router confirms `killCursors` before it passes that on, and does
 * not retry, so a shard that is frozen or cut off keeps its part. One router is enough to reach every shard.
 */
export function killOnShards(client: MongoClient, session: ClientSession): void {
  const routers = routersOf(client);
  if (routers.length > 0) killSoon(client, routers, session);
}

/**
 * Makes the handler for a query's rejection. An abort or a network error can cost the reply that names the query's
 * cursor, and then only its session leads to it.
 */
export function killOrphansAndThrow(client: MongoClient, session: ClientSession): (error: unknown) => never {
  return (error) => {
    killOrphans(client, session);
    throw error;
  };
}

/**
 * Kills the session's cursors on disposal if a socket has failed or a node has dropped out meanwhile. The driver's own
 * cursors hide such failures: they send an opening command again, resume a stream, and swallow a failed `killCursors`.
 * Each can orphan a cursor while the read succeeds. The session alone does not show it, because the driver marks it as
 * dirty only if no other connection's error has cleared the pool first.
 */
export function guardSession(client: MongoClient, session: ClientSession): Disposable {
  let wasNodeLost = false;
  const unregister = onNodeLost(client, () => (wasNodeLost = true));
  return {
    [Symbol.dispose]() {
      unregister();
      if (wasNodeLost || isDirty(session)) killOrphans(client, session);
    },
  };
}

/** Has the session killed through any one of `hosts`. */
function killSoon(client: MongoClient, hosts: readonly string[], session: ClientSession): void {
  // Behind a load balancer no router can be addressed, and each router kills the cursors of a connection that closes.
  if (client.options.loadBalanced || session.hasEnded) return;
  // Keep the driver from reusing the session, or `killSessions` would also kill the next user's work.
  markDirty(session);
  const byHosts = pending.get(client) ?? new Map<string, Set<ServerSessionId>>();
  pending.set(client, byHosts);
  const key = hosts.join();
  const isBegun = byHosts.has(key);
  const ids = (byHosts.get(key) ?? new Set<ServerSessionId>()).add(session.serverSession.id);
  byHosts.set(key, ids);
  if (!isBegun) void keepKilling(client, hosts, ids, () => byHosts.delete(key));
}

/**
 * Tries the hosts in turn until one confirms. It makes one last attempt after the client is closed, so that a
 * process which stops just after an outage leaves no cursors either.
 */
async function keepKilling(
  client: MongoClient,
  hosts: readonly string[],
  ids: Set<ServerSessionId>,
  onEnd: () => void,
) {
  const isOpen = () => serversOf(client).length > 0;
  const began = performance.now();
  for (let isLast = false, turn = 0; ids.size > 0 && !isLast; turn++) {
    const ageMs = performance.now() - began;
    const nextAt = performance.now() + Math.min(ageMs / 10, LONGEST_WAIT_MS);
    // Always wait one tick, so that one command covers all the cursors that the same fault has orphaned.
    do await sleep(TICK_MS);
    while (performance.now() < nextAt && isOpen());
    isLast = !isOpen() || ageMs > GIVE_UP_MS;
    const batch = [...ids];
    for (const id of batch) ids.delete(id);
    const host = hosts[turn % hosts.length]!;
    if ((await killSessions(client, host, batch)) === 'again') for (const id of batch) ids.add(id);
  }
  onEnd();
}

async function killSessions(client: MongoClient, host: string, ids: ServerSessionId[]): Promise<'done' | 'again'> {
  using deadline = new AbortScope().abortAfter(TRY_MS);
  const { signal } = deadline;
  let direct: MongoClient | undefined;
  try {
    direct = directClient(client, host);
    await abortable(direct.db('admin').command({ killSessions: ids }, { signal }), signal);
    return 'done';
  } catch (error) {
    // Do not retry a refusal, such as the one that a client with the strict Stable API always gets.
    return !signal.aborted && ['fatal', 'unknown'].includes(failureKindOf(error)) ? 'done' : 'again';
  } finally {
    void direct?.close().catch(() => {});
  }
}
