import { TailraceError, type Notify, type Reachability } from '@tailrace/core';
import { quote } from '@tailrace/core/internal';
import { assign, type AssignmentInput } from './assignment.js';
import type { MemberSubscription } from './member-record.js';
import { Member, type MemberOptions } from './member.js';
import type { SharedSubscription } from './shared-subscription.js';
import { SourcePing } from './connectivity.js';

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
      if (this.#subscriptions.size === 0) this.#setPinging(false);
      this.changed();
      await last?.leave();
    }
  }

  /** A subscription has changed here. The others must hear of it, and the assignment may now differ. */
  readonly changed = (): void => {
    if (this.#subscriptions.size === 0) return;
    (this.#member ??= this.#join()).announceSoon();
    if (this.#isAssignmentDue) return;
    this.#isAssignmentDue = true;
    queueMicrotask(() => {
      this.#isAssignmentDue = false;
      this.#assign();
    });
  };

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
    const each = (action: (subscription: SharedSubscription) => void) => this.#subscriptions.forEach(action);
    return new Member(this.#options, {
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
        each((subscription) => subscription.polled());
        this.#assign();
      },
      onGone: (error) => {
        this.#member = undefined;
        if (error !== undefined) return each((subscription) => subscription.fail(error));
        this.#notify({ type: 'expelled' });
        each((subscription) => subscription.expelled());
        this.changed();
      },
    });
  }

  #assign(): void {
    const member = this.#member;
    if (!member?.hasSeenPeers || member.active.aborted) return;
    const others = member.peerList.peers.flatMap(({ subscriptions }) => subscriptions);
    this.#setPinging(others.some(({ id }) => this.#subscriptions.has(id)));
    const self = {
      member: member.id,
      subscriptions: Array.from(this.#subscriptions.values(), (subscription) => subscription.describe()),
    };
    // Subscriptions that do not run here count too, since they are part of the other members' load.
    const byId = new Map<string, { member: string; entry: MemberSubscription }[]>();
    for (const peer of [self, ...member.peerList.peers]) {
      for (const entry of peer.subscriptions) {
        if (!byId.has(entry.id)) byId.set(entry.id, []);
        byId.get(entry.id)!.push({ member: peer.member, entry });
      }
    }
    const ids = [...byId.keys()].sort();
    const owners = assign(ids.map((id) => assignmentInputOf(byId.get(id)!)));
    for (const [at, id] of ids.entries()) {
      const mine = owners[at]!.flatMap((owner, index) => (owner === member.id ? [index] : []));
      const peers = byId.get(id)!.flatMap((each) => (each.member === member.id ? [] : [each.entry]));
      this.#subscriptions.get(id)?.rebalance(member, mine, peers, this.#ping?.state ?? 'unsure');
    }
  }
}

/** A member that is still in an older generation will soon follow, so it gets a quota. What it owns there does not count. */
function assignmentInputOf(entries: readonly { member: string; entry: MemberSubscription }[]): AssignmentInput {
  const newest = entries.reduce((a, b) => (b.entry.generation > a.entry.generation ? b : a)).entry;
  return {
    partitions: newest.partitions,
    members: entries
      .filter(({ entry }) => !entry.leaving)
      .map(({ member, entry }) => ({ id: member, owns: entry.generation === newest.generation ? entry.owns : [] })),
  };
}
