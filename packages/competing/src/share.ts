// One subscription's partitions in this process. Each has a run of the inner feed to itself.
//
//   announced ──the claim succeeds──▶ owned ──revoked──▶ draining ──▶ released
//       └──somebody still holds it        └──lost: fenced, reset or expelled
//
// The assignment only says what to try. What makes an owner is its claim on the checkpoint.

import type { Checkpoints, Consume, Feed, FeedRequest, Lease, Notify, StoredLayout } from '@tailrace/core';
import { abortable, AbortScope, onAbort, Wakeup } from '@tailrace/core/internal';
import type { Entry } from './member-record.js';
import type { Member } from './member.js';
import { givesWay, type Reach } from './reach.js';

const DEFAULT_STOP_TIMEOUT_MS = 10_000;
/** Among the resting: the layout has been read since the last look. */
const LAYOUT = -1;

interface Slot {
  readonly draining: AbortScope;
  readonly lost: AbortScope;
  owned: boolean;
}

export interface ShareParts {
  readonly inner: Feed;
  readonly checkpoints: Checkpoints;
  readonly request: FeedRequest;
  readonly consume: Consume;
  /** Its entry has changed. */
  readonly onChange: () => void;
}

export class Share {
  readonly id: string;
  readonly notify: Notify;
  readonly #parts: ShareParts;
  readonly #slots = new Map<number, Slot>();
  /** Claims that came to nothing. They wait for the next look at the others. */
  readonly #resting = new Set<number>();
  readonly #leaving: AbortScope;
  readonly #changed = new Wakeup();
  #layout: StoredLayout;
  /** A newer generation, which begins here once the slots of this one have ended. */
  #next: StoredLayout | undefined;
  #refreshing: Promise<void> | undefined;
  #failure: { error: unknown } | undefined;
  #peersWait = false;
  /** This process is cut off from the source, and leaves the partitions to one that is not. */
  #gaveWay = false;
  #reported: string | undefined;

  constructor(parts: ShareParts, layout: StoredLayout) {
    this.#parts = parts;
    this.#layout = layout;
    this.id = parts.request.id;
    this.notify = parts.request.notify;
    this.#leaving = new AbortScope(parts.request.draining);
  }

  entry(): Entry {
    const holds = [...this.#slots.keys()];
    return {
      id: this.id,
      generation: this.#layout.generation,
      partitions: this.#layout.partitions,
      holds,
      owns: holds.filter((index) => this.#slots.get(index)!.owned),
      ...((this.#leaving.signal.aborted || this.#gaveWay) && { leaving: true }),
    };
  }

  /** Settles once it has been drained or has failed, and nothing of it is left. */
  async ended(): Promise<void> {
    using forever = new AbortScope();
    onAbort(this.#leaving.signal, () => this.#changed.wake());
    while (!this.#leaving.signal.aborted || this.#slots.size > 0) await this.#changed.wait(forever.signal);
    await this.#refreshing;
    if (this.#failure) throw this.#failure.error;
  }

  fail(error: unknown): void {
    this.#failure ??= { error };
    this.#leaving.abort();
    for (const slot of this.#slots.values()) this.#revoke(slot);
  }

  /** The member's record may have gone with all others. Reading the layout stores what this process knows again. */
  expelled(): void {
    if (this.#slots.size > 0 || this.#leaving.signal.aborted) return;
    // The status now shows no partition, so it must be told even if the same ones come back.
    this.#reported = undefined;
    this.#refresh();
  }

  /** The others have been looked at again. */
  rested(): void {
    this.#resting.clear();
  }

  /** Moves towards holding just `mine`. `peers` are the others' entries for this subscription. */
  follow(member: Member, mine: readonly number[], peers: readonly Entry[], reach: Reach['state']): void {
    if (this.#leaving.signal.aborted) return;
    if (givesWay(this.#gaveWay, reach, peers) !== this.#gaveWay) {
      this.#gaveWay = !this.#gaveWay;
      // A handler may be waiting for the source too, and must not hold the partition for the whole of `stopTimeout`.
      if (this.#gaveWay) for (const slot of this.#slots.values()) this.#revoke(slot, member.ttlMs / 2);
      return this.#parts.onChange();
    }
    const { generation } = this.#next ?? this.#layout;
    this.#peersWait = peers.some(({ waiting }) => waiting);
    if (peers.some((peer) => peer.generation > generation) && !this.#resting.has(LAYOUT)) {
      this.#resting.add(LAYOUT);
      this.#refresh();
    }
    if (this.#refreshing || this.#next) return;

    const wanted = new Set(mine);
    const slots = [...this.#slots];
    const surplus = slots.find(([index, { owned }]) => owned && !wanted.has(index));
    // One at a time, so that the rest keep flowing.
    if (surplus && slots.every(([, { draining }]) => !draining.signal.aborted)) this.#revoke(surplus[1]);

    const held = new Set(peers.flatMap(({ holds }) => holds));
    for (const index of mine) {
      if (!this.#slots.has(index) && !held.has(index) && !this.#resting.has(index)) void this.#work(member, index);
    }
    this.#report();
  }

  async #work(member: Member, index: number): Promise<void> {
    const { inner, request, consume, onChange } = this.#parts;
    const { generation, partitions, predecessors } = this.#layout;
    const lost = new AbortScope(request.signal, member.active);
    const slot: Slot = { lost, draining: new AbortScope(lost.signal, this.#leaving.signal), owned: false };
    const draining = slot.draining.signal;
    const lease: Lease = {
      member: member.id,
      ttlMs: member.ttlMs,
      isHeldBy: (other) => member.roster.holds(other, this.id, index),
      isAwaited: () => this.#peersWait,
    };
    const notify: Notify = (notice) => this.notify({ ...notice, partition: index });
    const own = { generation, partition: { index, count: partitions }, draining, signal: lost.signal, notify, lease };

    this.#slots.set(index, slot);
    try {
      await member.announce(draining);
      if (draining.aborted) return;
      // Keys move between partitions with a repartition, so the old ones must have ended everywhere.
      for (const other of predecessors) {
        if (await abortable(member.roster.holdsAnyBefore(other, this.id, generation), draining)) {
          this.#resting.add(index);
          return;
        }
      }
      await inner.run({ ...request, ...own }, (reader) => {
        slot.owned = true;
        this.#report();
        onChange();
        return consume({ ...reader, permit: () => member.permit(reader.draining) });
      });
      // It was held, or has been lost. Either may be because of a reset or a forget.
      if (!draining.aborted) {
        this.#resting.add(index);
        this.#refresh();
      }
    } catch (error) {
      if (!member.active.aborted && error !== draining.reason) this.fail(error);
    } finally {
      lost.abort();
      this.#slots.delete(index);
      if (member.active.aborted) this.expelled();
      this.#settle();
    }
  }

  #revoke({ draining, lost }: Slot, longestMs = Infinity): void {
    draining.abort();
    lost.abortAfter(Math.min(this.#parts.request.stopTimeoutMs ?? DEFAULT_STOP_TIMEOUT_MS, longestMs));
  }

  #refresh(): void {
    const { checkpoints, request } = this.#parts;
    const { signal } = this.#leaving;
    this.#refreshing ??= checkpoints
      .layout({ ...request, signal })
      .then((layout) => {
        if (layout.generation === this.#layout.generation) return;
        this.#next = layout;
        for (const slot of this.#slots.values()) this.#revoke(slot);
      })
      .catch((error: unknown) => {
        if (!signal.aborted) this.fail(error);
      })
      .finally(() => {
        this.#refreshing = undefined;
        this.#settle();
      });
  }

  #settle(): void {
    if (this.#next && this.#slots.size === 0) {
      [this.#layout, this.#next] = [this.#next, undefined];
      this.#resting.clear();
    }
    this.#changed.wake();
    this.#parts.onChange();
  }

  /** Tells the status what it owns. While its first claims are under way, it is not yet a standby. */
  #report(): void {
    const { generation, partitions, holds, owns: unsorted } = this.entry();
    const owns = unsorted.toSorted((a, b) => a - b);
    const summary = `${generation}: ${owns.join()}`;
    if (summary === this.#reported || (owns.length === 0 && holds.length > 0)) return;
    this.#reported = summary;
    this.notify({ type: 'assigned', generation, partitions, owns });
  }
}
