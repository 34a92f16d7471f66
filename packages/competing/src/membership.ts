// Decides which members are alive, without comparing two clocks. Every time here is from this process's monotonic clock.
//
// A member works until a little less than its ttl after it *sent* its last good heartbeat. An observer expels it a whole
// ttl after it *first saw* that heartbeat, which is later. So the member has stopped by then.

/** The rest of the ttl allows for clocks that run at slightly different speeds. */
const USABLE = 0.9;

export function workUntil(sentAt: number, ttlMs: number): number {
  return sentAt + ttlMs * USABLE;
}

export interface Heartbeat {
  readonly member: string;
  readonly revision: string;
  readonly ttlMs: number;
}

/** Each member's last heartbeat, and since when it has been seen unchanged. */
export type LastSeen = ReadonlyMap<string, Heartbeat & { readonly since: number }>;

/**
 * How recent a member's record is. A new revision does not show that, because a heartbeat may have been retried all through
 * an outage. But a member makes each heartbeat after the one before is stored. So a record was made after any poll that
 * saw a revision two or more before it.
 */
export interface Recency {
  readonly revision: string;
  /** When the last poll that saw this revision began, and the same for the revision that was seen before it. */
  readonly polledAt: number;
  readonly previousPolledAt: number;
  /** The member made this record later than this. */
  readonly madeAfter: number;
}

export function recencyAfter(last: Recency | undefined, revision: string, polledAt: number): Recency {
  if (last?.revision === revision) return { ...last, polledAt };
  const { polledAt: previousPolledAt = -Infinity, previousPolledAt: madeAfter = -Infinity } = last ?? {};
  return { revision, polledAt, previousPolledAt, madeAfter };
}

export interface Liveness {
  readonly lastSeen: LastSeen;
  readonly expired: readonly Heartbeat[];
  /** The latest time for the next poll. */
  readonly nextExpiry: number;
}

/** `wasBlind`: the observer could not reach the store. Probably the others could not either, so each gets a new ttl. */
export function observe(before: LastSeen, seen: readonly Heartbeat[], now: number, wasBlind: boolean): Liveness {
  const lastSeen = new Map(
    seen.map((heartbeat) => {
      const last = before.get(heartbeat.member);
      const since = !wasBlind && last?.revision === heartbeat.revision ? last.since : now;
      return [heartbeat.member, { ...heartbeat, since }];
    }),
  );
  const expiryOf = ({ since, ttlMs }: { since: number; ttlMs: number }) => since + ttlMs;
  const all = [...lastSeen.values()];
  return {
    lastSeen,
    expired: all.filter((heartbeat) => expiryOf(heartbeat) <= now),
    nextExpiry: Math.min(...all.map(expiryOf).filter((expiry) => expiry > now)),
  };
}
