// The partitions of one subscription that this process holds. Each has a run of the inner feed to itself.
//
// To take a partition, the process announces it in its member record, and then `durable` claims the checkpoint. The
// assignment only says which partitions to try. It is the claim that makes an owner.

import type { Consume, Lease, Notify, ResumePoint, RunContext, StoredLayout } from '@tailrace/core';
import { abortable, AbortScope, onAbort, Wakeup } from '@tailrace/core/internal';
import { shouldStepDown, type Connectivity, type PeerEntry } from './connectivity.js';
import type { MemberSubscription } from './member-record.js';
import type { Member } from './member.js';

const DEFAULT_STOP_TIMEOUT_MS = 10_000;

/** One run of the `competing` layer. */
export interface SharedRun {
  readonly id: string;
  readonly context: RunContext;
  readonly consume: Consume;
  readLayout(signal: AbortSignal): Promise<StoredLayout>;
  /** Runs the inner feed. It returns without a reader if another member still holds the partition. */
  runPartition(
    assigned: Pick<ResumePoint, 'generation' | 'partition'>,
    context: RunContext,
    consume: Consume,
  ): Promise<void>;
}

interface HeldPartition {
  readonly draining: AbortScope;
  readonly lost: AbortScope;
  /** Whether its claim has succeeded. */
  isOwned: boolean;
}

export class SharedSubscription {
  readonly id: string;
  readonly notify: Notify;
  readonly #run: SharedRun;
  readonly #onChange: () => void;
  readonly #held = new Map<number, HeldPartition>();
  /** The partitions whose claim has failed. They are not tried again before the next poll of the other members. */
  readonly #refused = new Set<number>();
  readonly #leaving: AbortScope;
  readonly #changed = new Wakeup();
  #layout: StoredLayout;
  /** A newer generation. It begins here once every partition of the present one has been released. */
  #nextLayout: StoredLayout | undefined;
  #readingLayout: Promise<void> | undefined;
  /** Whether a peer's newer generation has made it read the layout since the last poll. */
  #hasReadLayout = false;
  #failure: { error: unknown } | undefined;
  #isAwaited = false;
  /** This process cannot reach the source, and leaves the partitions to one that can. */
  #hasSteppedDown = false;
  #reported: string | undefined;

  /** `onChange` is called whenever `describe()` may give something else. */
  constructor(run: SharedRun, layout: StoredLayout, onChange: () => void) {
    this.#run = run;
    this.#layout = layout;
    this.#onChange = onChange;
    this.id = run.id;
    this.notify = run.context.notify;
    this.#leaving = new AbortScope(run.context.draining);
  }

  /** Whether it has been drained or has failed. */
  get isLeaving(): boolean {
    return this.#leaving.signal.aborted;
  }

  /** What the member record says of this subscription. */
  describe(): MemberSubscription {
    const holds = [...this.#held.keys()];
    return {
      id: this.id,
      generation: this.#layout.generation,
      partitions: this.#layout.partitions,
      holds,
      owns: holds.filter((index) => this.#held.get(index)!.isOwned),
      ...((this.#leaving.signal.aborted || this.#hasSteppedDown) && { leaving: true }),
    };
  }

  /** Settles once it has been drained or has failed, and holds no partition any more. */
  async ended(): Promise<void> {
    using forever = new AbortScope();
    onAbort(this.#leaving.signal, () => this.#changed.wake());
    while (!this.#leaving.signal.aborted || this.#held.size > 0) await this.#changed.wait(forever.signal);
    await this.#readingLayout;
    if (this.#failure) throw this.#failure.error;
  }

  fail(error: unknown): void {
    this.#failure ??= { error };
    this.#leaving.abort();
    for (const held of this.#held.values()) this.#revoke(held);
  }

  /** The store may have lost every record along with the member's. Reading the layout stores the known ones again. */
  expelled(): void {
    if (this.#held.size > 0 || this.#leaving.signal.aborted) return;
    // The status now shows no partition, so the assignment must be reported even if the same ones come back.
    this.#reported = undefined;
    this.#readLayout();
  }

  /** The other members' records have been read again. Returns whether something has waited for that. */
  polled(): boolean {
    const hasWaited = this.#refused.size > 0 || this.#hasReadLayout;
    this.#refused.clear();
    this.#hasReadLayout = false;
    return hasWaited;
  }

  /** Moves towards holding just the `assigned` partitions. `peers` is what the others say of this subscription. */
  rebalance(
    member: Member,
    assigned: readonly number[],
    peers: readonly PeerEntry[],
    connectivity: Connectivity,
  ): void {
    if (this.#leaving.signal.aborted) return;
    if (shouldStepDown(this.#hasSteppedDown, connectivity, peers, member.ttlMs) !== this.#hasSteppedDown) {
      this.#hasSteppedDown = !this.#hasSteppedDown;
      // A handler may be waiting for the source too, and must not hold the partition for the whole of `stopTimeout`.
      if (this.#hasSteppedDown) for (const held of this.#held.values()) this.#revoke(held, member.ttlMs / 2);
      return this.#onChange();
    }
    const { generation } = this.#nextLayout ?? this.#layout;
    this.#isAwaited = peers.some(({ waiting }) => waiting);
    if (peers.some((peer) => peer.generation > generation) && !this.#hasReadLayout) {
      this.#hasReadLayout = true;
      this.#readLayout();
    }
    if (this.#readingLayout || this.#nextLayout) return;

    const wanted = new Set(assigned);
    const held = [...this.#held];
    const surplus = held.find(([index, { isOwned }]) => isOwned && !wanted.has(index));
    // Partitions are handed over one at a time, so that the rest keep flowing.
    if (surplus && held.every(([, { draining }]) => !draining.signal.aborted)) this.#revoke(surplus[1]);

    const heldElsewhere = new Set(peers.flatMap(({ holds }) => holds));
    for (const index of assigned) {
      const isFree = !this.#held.has(index) && !heldElsewhere.has(index) && !this.#refused.has(index);
      if (isFree) void this.#takePartition(member, index);
    }
    this.#reportAssignment();
  }

  /** Announces the partition, and runs it until it is revoked or lost. */
  async #takePartition(member: Member, index: number): Promise<void> {
    const run = this.#run;
    const { generation, partitions, predecessors } = this.#layout;
    const lost = new AbortScope(run.context.signal, member.active);
    const held: HeldPartition = { lost, draining: new AbortScope(lost.signal, this.#leaving.signal), isOwned: false };
    const draining = held.draining.signal;
    const lease: Lease = {
      member: member.id,
      ttlMs: member.ttlMs,
      isHeldBy: (other) => member.peerList.holds(other, this.id, index),
      isAwaited: () => this.#isAwaited,
    };
    const notify: Notify = (notice) => this.notify(Object.assign({}, notice, { partition: index }));
    const context = { ...run.context, draining, signal: lost.signal, notify, lease };

    this.#held.set(index, held);
    try {
      await member.announce(draining);
      if (draining.aborted) return;
      // A repartition moves keys between partitions, so the old partitions must have ended in every process.
      for (const other of predecessors) {
        if (await abortable(member.peerList.holdsAnyBefore(other, this.id, generation), draining)) {
          this.#refused.add(index);
          return;
        }
      }
      await run.runPartition({ generation, partition: { index, count: partitions } }, context, (reader) => {
        held.isOwned = true;
        this.#reportAssignment();
        this.#onChange();
        return run.consume({ ...reader, permit: () => member.permit(reader.draining) });
      });
      // The run has ended by itself, so the claim has failed or the partition was lost. A reset or a forget does both.
      if (!draining.aborted) {
        this.#refused.add(index);
        this.#readLayout();
      }
    } catch (error) {
      if (!member.active.aborted && error !== draining.reason) this.fail(error);
    } finally {
      lost.abort();
      this.#held.delete(index);
      if (member.active.aborted) this.expelled();
      this.#afterChange();
    }
  }

  #revoke({ draining, lost }: HeldPartition, longestMs = Infinity): void {
    draining.abort();
    lost.abortAfter(Math.min(this.#run.context.stopTimeoutMs ?? DEFAULT_STOP_TIMEOUT_MS, longestMs));
  }

  #readLayout(): void {
    const { signal } = this.#leaving;
    this.#readingLayout ??= this.#run
      .readLayout(signal)
      .then((layout) => {
        if (layout.generation === this.#layout.generation) return;
        this.#nextLayout = layout;
        for (const held of this.#held.values()) this.#revoke(held);
      })
      .catch((error: unknown) => {
        if (!signal.aborted) this.fail(error);
      })
      .finally(() => {
        this.#readingLayout = undefined;
        this.#afterChange();
      });
  }

  #afterChange(): void {
    if (this.#nextLayout && this.#held.size === 0) {
      [this.#layout, this.#nextLayout] = [this.#nextLayout, undefined];
      this.#refused.clear();
      this.#hasReadLayout = false;
    }
    this.#changed.wake();
    this.#onChange();
  }

  /** Reports nothing while the first claims are under way, because the status would then show a standby. */
  #reportAssignment(): void {
    const { generation, partitions, holds, owns: unsorted } = this.describe();
    const owns = unsorted.toSorted((a, b) => a - b);
    const summary = `${generation}: ${owns.join()}`;
    if (summary === this.#reported || (owns.length === 0 && holds.length > 0)) return;
    this.#reported = summary;
    this.notify({ type: 'assigned', generation, partitions, owns });
  }
}
