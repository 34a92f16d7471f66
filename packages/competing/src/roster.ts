import { isTailraceError, type StoreRecord } from '@tailrace/core';
import type { Records, Revision } from '@tailrace/core/internal';
import type { LeaseTimes } from './lease-options.js';
import { MEMBER, type Entry, type MemberRecord } from './member-record.js';
import { observe, type Sightings } from './membership.js';

export interface Peer {
  readonly member: string;
  readonly subscriptions: readonly Entry[];
}

/** One member's view of the others. It expels those that have gone silent. */
export class Roster {
  peers: readonly Peer[] = [];
  readonly #records: Records;
  /** For the questions of claims, of which there may be thousands at once. */
  readonly #queued: Records;
  readonly #prefix: string;
  readonly #self: string;
  readonly #times: LeaseTimes;
  #sightings: Sightings = new Map();
  #lookedAt = -Infinity;

  constructor(records: Records, prefix: string, self: string, times: LeaseTimes, queued = records) {
    this.#records = records;
    this.#queued = queued;
    this.#prefix = prefix;
    this.#self = self;
    this.#times = times;
  }

  /** `beatAt`: when this member sent its last good heartbeat. Returns when it should look again at the latest. */
  async look(beatAt: number): Promise<number> {
    const { ttlMs, heartbeatMs } = this.#times;
    const seen = await this.#read();
    const now = performance.now();
    // Only an outage starts the count again. If each failed call did, a flaky store would keep the dead alive.
    const afresh = now - Math.min(this.#lookedAt, beatAt) > heartbeatMs + ttlMs / 2;
    this.#lookedAt = now;
    const heartbeats = [...seen].map(([member, { revision, value }]) => ({
      member,
      revision,
      ttlMs: value?.ttlMs ?? ttlMs,
    }));
    const { sightings, expired, nextExpiry } = observe(this.#sightings, heartbeats, now, afresh);
    this.#sightings = sightings;
    // Conditional, so a stale list cannot expel a member that has written since.
    for (const { member } of expired) if (await this.#records.remove(seen.get(member)!)) seen.delete(member);
    this.peers = [...seen].map(([member, { value }]) => ({ member, subscriptions: value?.subscriptions ?? [] }));
    return nextExpiry;
  }

  holds(member: string, id: string, partition: number): Promise<boolean> {
    return this.#confirm(member, (entry) => entry.id === id && entry.holds.includes(partition));
  }

  holdsAnyBefore(member: string, id: string, generation: number): Promise<boolean> {
    return this.#confirm(member, (entry) => entry.id === id && entry.generation < generation && entry.holds.length > 0);
  }

  /** By `get`, because work is taken from that member on this answer. */
  async #confirm(member: string, test: (entry: Entry) => boolean): Promise<boolean> {
    const record = await this.#queued.store.get(this.#prefix + member);
    if (!record) return false;
    const { value } = await this.#parse(record);
    return !value || value.subscriptions.some(test);
  }

  async #read(): Promise<Map<string, Revision & { value?: MemberRecord }>> {
    const { store } = this.#records;
    const listed = new Map(
      (await store.list(this.#prefix)).map((record) => [record.key.slice(this.#prefix.length), record]),
    );
    for (const { member } of this.peers) {
      const confirmed = listed.has(member) ? undefined : await store.get(this.#prefix + member);
      if (confirmed) listed.set(member, confirmed);
    }
    const seen = new Map<string, Revision & { value?: MemberRecord }>();
    for (const [member, record] of listed) {
      if (member !== this.#self && !member.includes('/')) seen.set(member, await this.#parse(record));
    }
    return seen;
  }

  /** A record that this release cannot read still shows whether its writer is alive. */
  async #parse(record: StoreRecord): Promise<Revision & { value?: MemberRecord }> {
    const unreadable = { key: record.key, revision: record.revision, chunks: 0 };
    try {
      return (await this.#records.open(record, MEMBER)) ?? unreadable;
    } catch (error) {
      if (isTailraceError(error, 'CORRUPT_RECORD')) return unreadable;
      throw error;
    }
  }
}
