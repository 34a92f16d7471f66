// Who is alive, decided without comparing one clock with another. All times are one process's own monotonic clock.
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
export type Sightings = ReadonlyMap<string, Heartbeat & { readonly since: number }>;

export interface Observation {
  readonly sightings: Sightings;
  readonly expired: readonly Heartbeat[];
  /** When to look again at the latest. */
  readonly nextExpiry: number;
}

/** `afresh`: the observer has been blind. The others could probably not write either, so they get a whole ttl again. */
export function observe(before: Sightings, seen: readonly Heartbeat[], now: number, afresh: boolean): Observation {
  const sightings = new Map(
    seen.map((heartbeat) => {
      const last = before.get(heartbeat.member);
      const since = !afresh && last?.revision === heartbeat.revision ? last.since : now;
      return [heartbeat.member, { ...heartbeat, since }];
    }),
  );
  const expiryOf = ({ since, ttlMs }: { since: number; ttlMs: number }) => since + ttlMs;
  const all = [...sightings.values()];
  return {
    sightings,
    expired: all.filter((sighting) => expiryOf(sighting) <= now),
    nextExpiry: Math.min(...all.map(expiryOf).filter((expiry) => expiry > now)),
  };
}
