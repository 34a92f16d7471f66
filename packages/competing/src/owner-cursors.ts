// Reads which cursors the owners of partitions have published, for `describe()`. It needs no member in this process.

import type { AdminRequest, CheckpointStore, Description, OwnerCursor } from '@tailrace/core';
import { AbortScope, mapInBatches, Records } from '@tailrace/core/internal';
import type { MemberKeys } from './member-record.js';
import { PeerRecords, type PeerRecord } from './peer-records.js';
import { cursorFinder } from './published-cursors.js';

/** A description is worth having without its cursors, so it does not wait long for them. */
const READ_TIMEOUT_MS = 2000;

/** By `keyOf` their partition. */
type CursorsByPartition = ReadonlyMap<string, OwnerCursor | undefined>;

const keyOf = (id: string, generation: number, partition: number) => `${generation}/${partition}/${id}`;

export class OwnerCursors {
  readonly #store: CheckpointStore;
  readonly #keys: MemberKeys;
  readonly #heartbeatMs: number;
  #last: Promise<CursorsByPartition> | undefined;
  #freshUntil = -Infinity;

  constructor(store: CheckpointStore, keys: MemberKeys, heartbeatMs: number) {
    this.#store = store;
    this.#keys = keys;
    this.#heartbeatMs = heartbeatMs;
  }

  async addTo(description: Description, { signal }: AdminRequest): Promise<Description> {
    const { id, generation, partitions } = description;
    if (partitions.every(({ owner }) => owner === undefined)) return description;
    const cursors = await this.#recent(signal);
    return {
      ...description,
      partitions: partitions.map((partition) => {
        const cursor = partition.owner === undefined ? undefined : cursors.get(keyOf(id, generation, partition.index));
        return cursor ? { ...partition, cursor: { ...cursor } } : partition;
      }),
    };
  }

  /** One read serves all calls for a heartbeat, since a caller may describe thousands of subscriptions in a row. */
  #recent(signal: AbortSignal): Promise<CursorsByPartition> {
    if (this.#last && performance.now() < this.#freshUntil) return this.#last;
    this.#freshUntil = Infinity;
    this.#last = this.#read(signal)
      .catch((): CursorsByPartition => new Map())
      .finally(() => (this.#freshUntil = performance.now() + this.#heartbeatMs));
    return this.#last;
  }

  async #read(signal: AbortSignal): Promise<CursorsByPartition> {
    using deadline = new AbortScope(signal).abortAfter(READ_TIMEOUT_MS);
    const records = new Records(this.#store, { signal: deadline.signal, notify() {} });
    const peers = new PeerRecords(records, this.#keys);
    const listed = (await records.store.list(this.#keys.members))
      .map((record) => ({ member: record.key.slice(this.#keys.members.length), record }))
      .filter(({ member }) => !member.includes('/'));
    const now = Date.now();
    const members = await mapInBatches(
      listed,
      async ({ member, record }) => [member, await peers.open(member, record)] as const,
    );
    return byPartition(members.filter(([, record]) => isAlive(record, now)));
  }
}

/**
 * The record of a killed process stays until another member expels it. Members tell that by watching it for a whole
 * lease. One read cannot, so this compares two clocks, which is good enough for what is only shown.
 */
function isAlive({ sentAt, ttlMs = 0 }: PeerRecord, now: number): boolean {
  return typeof sentAt === 'number' && now - sentAt < ttlMs;
}

function byPartition(members: readonly (readonly [string, PeerRecord])[]): CursorsByPartition {
  const found = new Map<string, OwnerCursor | undefined>();
  for (const [instance, { subscriptions = [], cursors }] of members) {
    const cursorOf = cursorFinder(cursors);
    for (const entry of subscriptions) {
      for (const partition of entry.owns) {
        const key = keyOf(entry.id, entry.generation, partition);
        // During a handover two records can list a partition, and they do not show which is the later.
        const cursor = found.has(key) ? undefined : cursorOf(entry, partition);
        found.set(key, cursor && { ...cursor, instance });
      }
    }
  }
  return found;
}
