import type { Evidence, LeftCursor, Violation } from './evidence.js';

/** A router reads each of its cursors about twice a second, and may take a moment to die. */
const AROUND_KILL_MS = 3000;

/**
 * Sets apart the cursors that nobody can close. A killed consumer's cursors were known only to that consumer. And a
 * router's cursors on the config server are out of every client's reach once that router has lost them, since
 * `killSessions` goes only to the shards. A router loses them when it dies, and when it gives up opening a stream before
 * the config server has answered. In that case the cursor is never read.
 */
export function cursorsLeftIn({ leftovers, killed, journal }: Evidence) {
  const routersKilledAt = journal.flatMap((entry) =>
    entry.type === 'fault' && entry.kind === 'router-killed' && entry.phase === 'begin' ? [entry.time] : [],
  );
  const left = { unexcused: [] as LeftCursor[], ofConsumers: [] as LeftCursor[], ofRouters: [] as LeftCursor[] };
  for (const cursor of leftovers.cursors) {
    const endedWithRouter = routersKilledAt.some((time) => Math.abs(cursor.lastReadAt - time) < AROUND_KILL_MS);
    const wasNeverRead = cursor.batches === 1;
    if (cursor.owner !== undefined && killed.includes(cursor.owner)) left.ofConsumers.push(cursor);
    else if (cursor.isOnConfigServer && (endedWithRouter || wasNeverRead)) left.ofRouters.push(cursor);
    else left.unexcused.push(cursor);
  }
  return left;
}

export function checkLeftovers(evidence: Evidence): Violation[] {
  const cursors = cursorsLeftIn(evidence).unexcused.map(
    ({ description, owner }) => `${description}, of ${owner ?? 'no consumer'}`,
  );
  return Object.entries({ ...evidence.leftovers, cursors }).flatMap(([kind, names]) =>
    names.map((name): Violation => ({ rule: 'left-open', detail: `${kind}: ${name}` })),
  );
}
