import { isTailraceError, type Records, type Revision, type StoreRecord } from '@tailrace/core';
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
  readonly #prefix: string;
  readonly #self: string;
  readonly #times: LeaseTimes;
  #sightings: Sightings = new Map();
  #lookedAt = -Infinity;
  #troubled = false;

  constructor(records: Records, prefix: string, self: string, times: LeaseTimes) {
    this.#records = records;
    this.#prefix = prefix;
    this.#self = self;
    this.#times = times;
  }

  /** The store has failed this process, and so perhaps the others too. */
  noteTrouble(): void {
    this.#troubled = true;
  }

  /** Returns when it should look again at the latest. */
  async look(): Promise<number> {
    const { ttlMs, heartbeatMs } = this.#times;
    const seen = await this.#read();
    const now = performance.now();
    const afresh = this.#troubled || now - this.#lookedAt > heartbeatMs + ttlMs / 2;
    [this.#troubled, this.#lookedAt] = [false, now];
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

  /** By `get`, because a partition is taken from that member on this answer. */
  async holds(member: string, id: string, partition: number): Promise<boolean> {
    const record = await this.#records.store.get(this.#prefix + member);
    if (!record) return false;
    const { value } = await this.#parse(record);
    return !value || value.subscriptions.some((entry) => entry.id === id && entry.holds.includes(partition));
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
