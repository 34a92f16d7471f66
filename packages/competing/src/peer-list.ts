import type { Records } from '@tailrace/core/internal';
import type { LeaseTimes } from './lease-options.js';
import type { MemberKeys, MemberSubscription } from './member-record.js';
import { observe, recencyAfter, type LastSeen, type Recency } from './membership.js';
import { PeerRecords, type PeerRecord } from './peer-records.js';

export interface Peer {
  readonly member: string;
  readonly subscriptions: readonly MemberSubscription[];
  readonly recency: Recency;
  readonly needsInlineLists: boolean;
}

/** One member's view of the others. It expels those that have gone silent. */
export class PeerList {
  peers: readonly Peer[] = [];
  readonly #records: Records;
  /** For the reads that claims need. There may be thousands at once, so they wait their turn, unlike a heartbeat. */
  readonly #queued: Records;
  readonly #peerRecords: PeerRecords;
  readonly #prefix: string;
  readonly #self: string;
  readonly #times: LeaseTimes;
  #lastSeen: LastSeen = new Map();
  #polledAt = -Infinity;

  constructor(records: Records, keys: MemberKeys, self: string, times: LeaseTimes, queued = records) {
    this.#records = records;
    this.#queued = queued;
    this.#peerRecords = new PeerRecords(records, keys);
    this.#prefix = keys.members;
    this.#self = self;
    this.#times = times;
  }

  /** `heartbeatAt` is when this member sent its last stored heartbeat. Returns the latest time for the next poll. */
  async poll(heartbeatAt: number): Promise<number> {
    const { ttlMs, heartbeatMs } = this.#times;
    const began = performance.now();
    const seen = await this.#read();
    const now = performance.now();
    // Only an outage gives the others a new ttl. If each failed call did, a flaky store would keep dead members alive.
    const wasBlind = now - Math.min(this.#polledAt, heartbeatAt) > heartbeatMs + ttlMs / 2;
    this.#polledAt = now;
    const heartbeats = [...seen].map(([member, record]) => ({
      member,
      revision: record.revision,
      ttlMs: record.ttlMs ?? ttlMs,
    }));
    const { lastSeen, expired, nextExpiry } = observe(this.#lastSeen, heartbeats, now, wasBlind);
    this.#lastSeen = lastSeen;
    // The removal is conditional, so a stale list cannot expel a member that has written since.
    for (const { member } of expired) if (await this.#records.remove(seen.get(member)!)) seen.delete(member);
    const before = new Map(this.peers.map(({ member, recency }) => [member, recency]));
    this.peers = Array.from(seen, ([member, { revision, subscriptions = [], needsInlineLists = false }]) => ({
      member,
      subscriptions,
      recency: recencyAfter(before.get(member), revision, began),
      needsInlineLists,
    }));
    this.#peerRecords.keepOnly(seen);
    if (expired.length > 0) await this.#peerRecords.removeOrphanedLists();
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
    const { subscriptions } = await this.#peerRecords.open(member, record);
    return !subscriptions || subscriptions.some(test);
  }

  async #read(): Promise<Map<string, PeerRecord>> {
    const { store } = this.#records;
    const listed = new Map(
      (await store.list(this.#prefix)).map((record) => [record.key.slice(this.#prefix.length), record]),
    );
    for (const { member } of this.peers) {
      const confirmed = listed.has(member) ? undefined : await store.get(this.#prefix + member);
      if (confirmed) listed.set(member, confirmed);
    }
    const seen = new Map<string, PeerRecord>();
    for (const [member, record] of listed) {
      if (member !== this.#self && !member.includes('/'))
        seen.set(member, await this.#peerRecords.open(member, record));
    }
    return seen;
  }
}
