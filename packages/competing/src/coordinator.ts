import { TailraceError, type Notify, type Reachability } from '@tailrace/core';
import { quote } from '@tailrace/core/internal';
import { assign, type AssignmentInput } from './assignment.js';
import { Member, type MemberOptions } from './member.js';
import { pauseMsOf, restMsOf } from './pace.js';
import type { Peer } from './peer-list.js';
import type { SharedSubscription } from './shared-subscription.js';
import { SourcePing, type PeerEntry } from './connectivity.js';

/** Joins the group as one member while this process has any subscription, and gives each its share of the partitions. */
export class Coordinator {
  readonly #options: MemberOptions;
  readonly #subscriptions = new Map<string, SharedSubscription>();
  /** The calls of `caughtUp` here that wait for other processes. */
  readonly #waiters = new Set<{ id: string }>();
  readonly #source: Reachability | undefined;
  #member: Member | undefined;
  #ping: SourcePing | undefined;
  #isAssignmentDue = false;
  #assignedAt = -Infinity;
  #assignedWith: { readonly member: Member; readonly peers: readonly Peer[] } | undefined;
  #assignmentTimer: NodeJS.Timeout | undefined;
  /** For each subscription that has failed together with its member: settles once that member has left. */
  readonly #leavingAfterFailure = new WeakMap<SharedSubscription, Promise<void>>();
  /** Former members whose records the store would not delete. The next member would have to wait for them to expire. */
  readonly #undeleted = new Set<Member>();

  constructor(options: MemberOptions, source: Reachability | undefined) {
    this.#options = options;
    this.#source = source;
  }

  awaitProgress(id: string): Disposable {
    const waiter = { id };
    this.#waiters.add(waiter);
    this.changed();
    return {
      [Symbol.dispose]: () => {
        this.#waiters.delete(waiter);
        this.changed();
      },
    };
  }

  async run(subscription: SharedSubscription): Promise<void> {
    if (this.#subscriptions.has(subscription.id)) {
      throw new TailraceError(
        'DUPLICATE_ID',
        `${quote(subscription.id)} is already running on this feed. Choose another id.`,
      );
    }
    this.#subscriptions.set(subscription.id, subscription);
    this.changed();
    try {
      await subscription.ended();
    } finally {
      this.#subscriptions.delete(subscription.id);
      const last = this.#subscriptions.size === 0 ? this.#member : undefined;
      if (last) this.#member = undefined;
      if (this.#subscriptions.size === 0) {
        this.#setPinging(false);
        this.#cancelAssignment();
      }
      this.changed();
      if (last) await this.#leave(last);
      await this.#leavingAfterFailure.get(subscription);
    }
  }

  /** A subscription has changed here. The others must hear of it, and the assignment may now differ. */
  readonly changed = (): void => {
    if (!this.#member && !this.#wantsPartitions) return;
    (this.#member ??= this.#join()).announceSoon();
    if (this.#isAssignmentDue) return;
    this.#isAssignmentDue = true;
    const pauseMs = pauseMsOf(this.#subscriptions.size, this.#options.heartbeatMs);
    const waitMs = this.#assignedAt + pauseMs - performance.now();
    if (waitMs > 0) this.#assignmentTimer = setTimeout(() => this.#assign(), waitMs);
    else queueMicrotask(() => this.#assign());
  };

  get #wantsPartitions(): boolean {
    for (const { isLeaving } of this.#subscriptions.values()) if (!isLeaving) return true;
    return false;
  }

  readonly #notify: Notify = (notice) => this.#subscriptions.forEach((subscription) => subscription.notify(notice));

  #setPinging(wanted: boolean): void {
    if (wanted && this.#source) {
      this.#ping ??= new SourcePing(this.#source, this.#options.ttlMs, {
        notify: this.#notify,
        onChange: this.changed,
      });
    } else if (this.#ping) {
      if (this.#ping.state === 'cut-off') this.#notify({ type: 'source-reachable' });
      this.#ping[Symbol.dispose]();
      this.#ping = undefined;
    }
  }

  #join(): Member {
    for (const former of this.#undeleted) void this.#leave(former);
    const each = (action: (subscription: SharedSubscription) => void) => this.#subscriptions.forEach(action);
    const member: Member = new Member(this.#options, {
      subscriptions: () => {
        const awaited = new Set(Array.from(this.#waiters, ({ id }) => id));
        return Array.from(this.#subscriptions, ([id, subscription]) => ({
          ...subscription.describe(),
          ...(this.#ping?.state === 'reached' && { reached: true }),
          ...(awaited.has(id) && { waiting: true }),
        }));
      },
      notify: this.#notify,
      onPoll: () => {
        let mayRetry = false;
        each((subscription) => (mayRetry = subscription.polled() || mayRetry));
        if (mayRetry || !this.#isSteady(member)) this.#assign();
      },
      onGone: (error) => {
        this.#member = undefined;
        if (error !== undefined) return this.#fail(member, error);
        this.#notify({ type: 'expelled' });
        each((subscription) => subscription.expelled());
        this.changed();
      },
    });
    return member;
  }

  #fail(member: Member, error: unknown): void {
    const failed = [...this.#subscriptions.values()];
    const left = Promise.allSettled(failed.map((subscription) => subscription.ended())).then(() => this.#leave(member));
    for (const subscription of failed) {
      this.#leavingAfterFailure.set(subscription, left);
      subscription.fail(error);
    }
  }

  async #leave(member: Member): Promise<void> {
    this.#undeleted.delete(member);
    if (!(await member.leave())) this.#undeleted.add(member);
  }

  /** Whether an assignment would give what the last one gave. A peer's long list is the same object until it changes. */
  #isSteady(member: Member): boolean {
    const { peers } = member.peerList;
    const last = this.#assignedWith;
    if (last?.member !== member || this.#ping?.state === 'cut-off') return false;
    if (performance.now() - this.#assignedAt >= restMsOf(this.#subscriptions.size)) return false;
    return (
      peers.length === last.peers.length &&
      peers.every((peer, at) => peer.subscriptions === last.peers[at]!.subscriptions)
    );
  }

  #cancelAssignment(): void {
    clearTimeout(this.#assignmentTimer);
    this.#isAssignmentDue = false;
  }

  #assign(): void {
    this.#cancelAssignment();
    const member = this.#member;
    if (!member?.hasSeenPeers || member.active.aborted) return;
    this.#assignedAt = performance.now();
    this.#assignedWith = { member, peers: member.peerList.peers };
    const others = member.peerList.peers.flatMap(({ subscriptions }) => subscriptions);
    this.#setPinging(others.some(({ id }) => this.#subscriptions.has(id)));
    const self = {
      member: member.id,
      recency: { madeAfter: Infinity },
      subscriptions: Array.from(this.#subscriptions.values(), (subscription) => subscription.describe()),
    };
    // Subscriptions that do not run here count too, since they are part of the other members' load.
    const byId = new Map<string, { member: string; entry: PeerEntry }[]>();
    for (const peer of [self, ...member.peerList.peers]) {
      for (const entry of peer.subscriptions) {
        if (!byId.has(entry.id)) byId.set(entry.id, []);
        byId.get(entry.id)!.push({ member: peer.member, entry: { ...entry, madeAfter: peer.recency.madeAfter } });
      }
    }
    const ids = [...byId.keys()].sort();
    const owners = assign(ids.map((id) => assignmentInputOf(byId.get(id)!)));
    for (const [at, id] of ids.entries()) {
      const mine = owners[at]!.flatMap((owner, index) => (owner === member.id ? [index] : []));
      const peers = byId.get(id)!.flatMap((each) => (each.member === member.id ? [] : [each.entry]));
      this.#subscriptions.get(id)?.rebalance(member, mine, peers, this.#ping?.connectivity ?? { state: 'unsure' });
    }
  }
}

/** A member that is still in an older generation will soon follow, so it gets a quota. What it owns there does not count. */
function assignmentInputOf(entries: readonly { member: string; entry: PeerEntry }[]): AssignmentInput {
  const newest = entries.reduce((a, b) => (b.entry.generation > a.entry.generation ? b : a)).entry;
  return {
    partitions: newest.partitions,
    members: entries
      .filter(({ entry }) => !entry.leaving)
      .map(({ member, entry }) => ({ id: member, owns: entry.generation === newest.generation ? entry.owns : [] })),
  };
}
