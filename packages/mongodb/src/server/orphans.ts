// A cursor is an orphan when its `killCursors` was lost, or when the reply that named it was. The server keeps it until
// its session expires, after half an hour. `killSessions` needs no cursor id, and through any router it also reaches the
// shards' cursors of a router that has died.

import { setTimeout as sleep } from 'node:timers/promises';
import { abortable, AbortScope } from '@tailrace/core/internal';
import type { ClientSession, MongoClient, ServerDescription, ServerSessionId, TopologyDescription } from 'mongodb';
import { directClient } from './direct-client.js';
import { troubleOf } from './failure.js';

const TRY_MS = 3000;
const TICK_MS = 250;
const LONGEST_REST_MS = 10_000;
const GIVE_UP_MS = 10 * 60_000;

/** For each client and host, the sessions that the host has yet to kill. */
const pending = new WeakMap<MongoClient, Map<string, Set<ServerSessionId>>>();

/** None once the client is closed. */
function serversOf(client: MongoClient): ServerDescription[] {
  const { topology } = client as { topology?: { description: TopologyDescription } };
  return [...(topology?.description.servers.values() ?? [])];
}

export const hasRouters = (client: MongoClient) => serversOf(client).some(({ type }) => type === 'Mongos');

/** Whether a command of the session has met a network error. */
export const isDirty = (session: ClientSession) => !session.hasEnded && session.serverSession.isDirty;

/** The driver hides a failure of its own `killCursors`. These are the traces that one leaves. */
export function mayHaveLostKill(client: MongoClient, session: ClientSession): boolean {
  return isDirty(session) || serversOf(client).some(({ type }) => type === 'Unknown');
}

/** Kills the session's cursors on every member or router, in the background. The caller still ends the session. */
export function killOrphans(client: MongoClient, session: ClientSession): void {
  // Behind a load balancer no router can be named, and each kills the cursors of a connection that closes.
  if (client.options.loadBalanced || session.hasEnded) return;
  // The driver gives a dirty session to nobody else, whose work would be killed with it.
  session.serverSession.isDirty = true;
  const hosts = pending.get(client) ?? new Map<string, Set<ServerSessionId>>();
  pending.set(client, hosts);
  for (const { address } of serversOf(client).filter(({ type }) => type !== 'RSArbiter')) {
    const isBegun = hosts.has(address);
    const ids = (hosts.get(address) ?? new Set<ServerSessionId>()).add(session.serverSession.id);
    hosts.set(address, ids);
    if (!isBegun) void keepKilling(client, address, ids, () => hosts.delete(address));
  }
}

/** One try follows the client's close, so that a process which stops just after an outage leaves nothing either. */
async function keepKilling(client: MongoClient, host: string, ids: Set<ServerSessionId>, onEnd: () => void) {
  const isOpen = () => serversOf(client).length > 0;
  const began = performance.now();
  for (let isLast = false; ids.size > 0 && !isLast;) {
    const ageMs = performance.now() - began;
    const nextAt = performance.now() + Math.min(ageMs / 10, LONGEST_REST_MS);
    // The first tick gathers the cursors that one fault has orphaned.
    do await sleep(TICK_MS);
    while (performance.now() < nextAt && isOpen());
    isLast = !isOpen() || ageMs > GIVE_UP_MS;
    const batch = [...ids];
    for (const id of batch) ids.delete(id);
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
    // A strict Stable API client is refused the command for good.
    return !signal.aborted && ['fatal', 'unknown'].includes(troubleOf(error)) ? 'done' : 'again';
  } finally {
    void direct?.close().catch(() => {});
  }
}
