import { isTailraceError, type StoreRecord } from '@tailrace/core';
import type { Records, Revision } from '@tailrace/core/internal';
import type { LeaseTimes } from './lease-options.js';
import { MEMBER, type MemberSubscription, type MemberRecord } from './member-record.js';
import { observe, type LastSeen } from './membership.js';

export interface Peer {
  readonly member: string;
  readonly subscriptions: readonly MemberSubscription[];
}

/** One member's view of the others. It expels those that have gone silent. */
export class PeerList {
  peers: readonly Peer[] = [];
  readonly #records: Records;
  /** For the reads that claims need. There may be thousands at once, so they wait their turn, unlike a heartbeat. */
  readonly #queued: Records;
  readonly #prefix: string;
  readonly #self: string;
  readonly #times: LeaseTimes;
  #lastSeen: LastSeen = new Map();
  #polledAt = -Infinity;

  constructor(records: Records, prefix: string, self: string, times: LeaseTimes, queued = records) {
    this.#records = records;
    this.#queued = queued;
    this.#prefix = prefix;
    this.#self = self;
    this.#times = times;
  }

  /** `heartbeatAt` is when this member sent its last stored heartbeat. Returns the latest time for the next poll. */
  async poll(heartbeatAt: number): Promise<number> {
    const { ttlMs, heartbeatMs } = this.#times;
    const seen = await this.#read();
    const now = performance.now();
    // Only an outage gives the others a new ttl. If each failed call did, a flaky store would keep dead members alive.
    const wasBlind = now - Math.min(this.#polledAt, heartbeatAt) > heartbeatMs + ttlMs / 2;
    this.#polledAt = now;
    const heartbeats = [...seen].map(([member, { revision, value }]) => ({
      member,
      revision,
      ttlMs: value?.ttlMs ?? ttlMs,
    }));
    const { lastSeen, expired, nextExpiry } = observe(this.#lastSeen, heartbeats, now, wasBlind);
    this.#lastSeen = lastSeen;
    // The removal is conditional, so a stale list cannot expel a member that has written since.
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

  /** It uses `get`, since `list` may be stale and a partition is taken from that member on this answer. */
  async #confirm(member: string, test: (entry: MemberSubscription) => boolean): Promise<boolean> {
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
