// This process as one member of those that share a store.
//
//   joining ──first heartbeat──▶ active ──leave──▶ leaving ──▶ gone
//                                  └──a heartbeat finds its record deleted, or the store fails for good──▶ gone
//
// A member that is gone never comes back, so that nothing it held counts again. Its process joins as a new member.

import { randomUUID } from 'node:crypto';
import type { CheckpointStore, Cursors, Notify } from '@tailrace/core';
import { AbortScope, Records, sleep, waitAtMost, Wakeup } from '@tailrace/core/internal';
import type { LeaseTimes } from './lease-options.js';
import type { MemberKeys, MemberSubscription } from './member-record.js';
import { workUntil } from './membership.js';
import { OwnRecord } from './own-record.js';
import { pauseMsOf, restMsOf } from './pace.js';
import { PeerList } from './peer-list.js';
import { withCursors, type Published } from './published-cursors.js';

/** If the store does not answer by then, the record expires by itself. */
const LEAVE_MS = 1000;

export interface MemberOptions extends LeaseTimes {
  readonly store: CheckpointStore;
  readonly keys: MemberKeys;
  readonly cursors?: Cursors | undefined;
}

export interface MemberListeners {
  subscriptions(): MemberSubscription[];
  readonly notify: Notify;
  /** The list of peers has been read again. */
  onPoll(): void;
  /** With no `error`, the others have expelled it. Otherwise the store has failed for good. */
  onGone(error?: unknown): void;
}

export class Member {
  readonly id = randomUUID();
  readonly peerList: PeerList;
  /** Whether it has joined, and has seen the others since. */
  hasSeenPeers = false;
  readonly #options: MemberOptions;
  readonly #listeners: MemberListeners;
  readonly #records: Records;
  readonly #record: OwnRecord;
  readonly #active = new AbortScope();
  readonly #writing = new AbortScope();
  readonly #announcements = new Wakeup();
  readonly #heartbeatStored = new Wakeup();
  readonly #heartbeats: Promise<void>;
  #heartbeatAt = -Infinity;
  #workUntil = -Infinity;
  #lapse: NodeJS.Timeout | undefined;
  #lapsed = false;
  #described: { readonly published: Published; readonly ticket: number; readonly until: number } | undefined;
  #asked = 0;
  #published = 0;

  constructor(options: MemberOptions, listeners: MemberListeners) {
    this.#options = options;
    this.#listeners = listeners;
    const caller = { signal: this.#writing.signal, notify: listeners.notify };
    this.#records = new Records(options.store, { ...caller, urgent: true });
    this.#record = new OwnRecord(options.keys, this.id, options.ttlMs);
    this.peerList = new PeerList(this.#records, options.keys, this.id, options, new Records(options.store, caller));
    const fail = (error: unknown) => this.#end(error);
    this.#heartbeats = Promise.resolve().then(() => this.#sendHeartbeats().catch(fail));
    this.#pollPeers().catch(fail);
  }

  get ttlMs(): number {
    return this.#options.ttlMs;
  }

  /** Aborted once it is leaving or gone. */
  get active(): AbortSignal {
    return this.#active.signal;
  }

  /** Gives `undefined` if a call may begin now, and otherwise a promise that resolves after the next heartbeat. */
  permit(signal: AbortSignal): Promise<void> | undefined {
    return performance.now() < this.#workUntil ? undefined : this.#heartbeatStored.wait(signal);
  }

  /** Sends a heartbeat early, so that the others learn of a change. Resolves once it is stored, or on abort. */
  async announce(signal: AbortSignal): Promise<void> {
    const ticket = this.announceSoon();
    while (this.#published < ticket && !signal.aborted) await this.#heartbeatStored.wait(signal);
  }

  announceSoon(): number {
    this.#announcements.wake();
    return ++this.#asked;
  }

  /**
   * Deletes the record, which frees whatever it still lists. So call it only once no partition is held. Returns whether
   * the record is gone. If not, it may be called again.
   */
  async leave(): Promise<boolean> {
    this.#stop();
    using deadline = new AbortScope().abortAfter(LEAVE_MS);
    // A heartbeat that the store keeps refusing must not use up the time.
    await waitAtMost(LEAVE_MS / 2, this.#heartbeats);
    this.#writing.abort();
    const records = new Records(this.#options.store, { signal: deadline.signal, notify() {}, urgent: true });
    return await this.#record.remove(records).then(
      () => true,
      () => false,
    );
  }

  async #sendHeartbeats(): Promise<void> {
    const { ttlMs, heartbeatMs } = this.#options;
    while (!this.active.aborted) {
      const ticket = this.#asked;
      const sentAt = performance.now();
      const published = this.#describe(ticket, sentAt);
      const mayShorten = this.hasSeenPeers && !this.peerList.peers.some(({ needsInlineLists }) => needsInlineLists);
      if (!(await this.#record.write(this.#records, published, mayShorten))) return this.#end(undefined);
      if (this.active.aborted) return;
      this.#published = ticket;
      this.#heartbeatAt = sentAt;
      this.#renew(workUntil(sentAt, ttlMs));
      const waitMs = sentAt + heartbeatMs - performance.now();
      if (this.#asked === ticket && waitMs > 0) await this.#announcements.wait(this.active, waitMs);
      const pauseMs = sentAt + pauseMsOf(published.subscriptions.length, heartbeatMs) - performance.now();
      if (pauseMs > 0) await sleep(pauseMs, this.active);
    }
  }

  /** Every change of the subscriptions is announced. Only a change of their cursors can wait for the end of a rest. */
  #describe(ticket: number, now: number): Published {
    const last = this.#described;
    if (last?.ticket === ticket && now < last.until) return last.published;
    const subscriptions = this.#listeners.subscriptions();
    const published = withCursors(subscriptions, (id, partition) => this.#options.cursors?.of(id, partition));
    this.#described = { published, ticket, until: now + restMsOf(subscriptions.length) };
    return published;
  }

  async #pollPeers(): Promise<void> {
    const idle = new Wakeup();
    await this.announce(this.active);
    while (!this.active.aborted) {
      const nextPoll = performance.now() + this.#options.heartbeatMs;
      const nextExpiry = await this.peerList.poll(this.#heartbeatAt);
      if (this.active.aborted) return;
      this.hasSeenPeers = true;
      this.#listeners.onPoll();
      await idle.wait(this.active, Math.max(1, Math.min(nextPoll, nextExpiry) - performance.now()));
    }
  }

  #renew(until: number): void {
    this.#workUntil = until;
    const leftMs = until - performance.now();
    if (leftMs > 0) {
      if (this.#lapsed) this.#listeners.notify({ type: 'lease-renewed' });
      this.#lapsed = false;
      clearTimeout(this.#lapse);
      this.#lapse = setTimeout(() => {
        this.#lapsed = true;
        this.#listeners.notify({ type: 'lease-lapsed' });
      }, leftMs);
    }
    this.#heartbeatStored.wake();
  }

  #end(error: unknown): void {
    if (this.active.aborted) return;
    this.#stop();
    this.#writing.abort();
    this.#listeners.onGone(error);
  }

  #stop(): void {
    this.#workUntil = -Infinity;
    clearTimeout(this.#lapse);
    this.#active.abort();
  }
}
