import { TailraceError, type Notify, type Reachability } from '@tailrace/core';
import { quote } from '@tailrace/core/internal';
import { assign, type Contest } from './assignment.js';
import type { Entry } from './member-record.js';
import { Member, type Ground } from './member.js';
import type { Share } from './share.js';
import { SourcePing } from './source-ping.js';

/** This process's shares, behind one member for as long as there are any. */
export class Process {
  readonly #ground: Ground;
  readonly #shares = new Map<string, Share>();
  /** The calls of `caughtUp` here that wait for other processes. */
  readonly #waiters = new Set<{ id: string }>();
  readonly #source: Reachability | undefined;
  #member: Member | undefined;
  #ping: SourcePing | undefined;
  #planned = false;

  constructor(ground: Ground, source: Reachability | undefined) {
    this.#ground = ground;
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

  async run(share: Share): Promise<void> {
    if (this.#shares.has(share.id)) {
      throw new TailraceError('DUPLICATE_ID', `${quote(share.id)} is already running on this feed. Choose another id.`);
    }
    this.#shares.set(share.id, share);
    this.changed();
    try {
      await share.ended();
    } finally {
      this.#shares.delete(share.id);
      const last = this.#shares.size === 0 ? this.#member : undefined;
      if (last) this.#member = undefined;
      if (this.#shares.size === 0) this.#setPinging(false);
      this.changed();
      await last?.leave();
    }
  }

  /** An entry has changed: the others should hear of it, and the assignment may differ. */
  readonly changed = (): void => {
    if (this.#shares.size === 0) return;
    (this.#member ??= this.#join()).announceSoon();
    if (this.#planned) return;
    this.#planned = true;
    queueMicrotask(() => {
      this.#planned = false;
      this.#plan();
    });
  };

  readonly #notify: Notify = (notice) => this.#shares.forEach((share) => share.notify(notice));

  #setPinging(wanted: boolean): void {
    if (wanted && this.#source) {
      this.#ping ??= new SourcePing(this.#source, this.#ground.ttlMs, { notify: this.#notify, onChange: this.changed });
    } else if (this.#ping) {
      if (this.#ping.state === 'cut-off') this.#notify({ type: 'source-reachable' });
      this.#ping[Symbol.dispose]();
      this.#ping = undefined;
    }
  }

  #join(): Member {
    const each = (action: (share: Share) => void) => this.#shares.forEach(action);
    return new Member(this.#ground, {
      entries: () => {
        const awaited = new Set(Array.from(this.#waiters, ({ id }) => id));
        return Array.from(this.#shares, ([id, share]) => ({
          ...share.entry(),
          ...(this.#ping?.state === 'reached' && { reached: true }),
          ...(awaited.has(id) && { waiting: true }),
        }));
      },
      notify: this.#notify,
      onLook: () => {
        each((share) => share.rested());
        this.#plan();
      },
      onGone: (error) => {
        this.#member = undefined;
        if (error !== undefined) return each((share) => share.fail(error));
        this.#notify({ type: 'expelled' });
        each((share) => share.expelled());
        this.changed();
      },
    });
  }

  #plan(): void {
    const member = this.#member;
    if (!member?.oriented || member.active.aborted) return;
    const others = member.roster.peers.flatMap(({ subscriptions }) => subscriptions);
    this.#setPinging(others.some(({ id }) => this.#shares.has(id)));
    const self = { member: member.id, subscriptions: Array.from(this.#shares.values(), (share) => share.entry()) };
    // All subscriptions, also those that do not run here: they are part of the others' load.
    const byId = new Map<string, { member: string; entry: Entry }[]>();
    for (const peer of [self, ...member.roster.peers]) {
      for (const entry of peer.subscriptions) {
        if (!byId.has(entry.id)) byId.set(entry.id, []);
        byId.get(entry.id)!.push({ member: peer.member, entry });
      }
    }
    const ids = [...byId.keys()].sort();
    const owners = assign(ids.map((id) => contestOf(byId.get(id)!)));
    for (const [at, id] of ids.entries()) {
      const mine = owners[at]!.flatMap((owner, index) => (owner === member.id ? [index] : []));
      const peers = byId.get(id)!.flatMap((each) => (each.member === member.id ? [] : [each.entry]));
      this.#shares.get(id)?.follow(member, mine, peers, this.#ping?.state ?? 'unsure');
    }
  }
}

/** A member of an older generation will soon be of this one, so it is counted in. What it owns there is not. */
function contestOf(entries: readonly { member: string; entry: Entry }[]): Contest {
  const newest = entries.reduce((a, b) => (b.entry.generation > a.entry.generation ? b : a)).entry;
  return {
    partitions: newest.partitions,
    members: entries
      .filter(({ entry }) => !entry.leaving)
      .map(({ member, entry }) => ({ id: member, owns: entry.generation === newest.generation ? entry.owns : [] })),
  };
}
