// This process as one member of those that share a store.
//
//   joining ──first heartbeat──▶ active ──leave──▶ leaving ──▶ gone
//                                  └──a heartbeat finds its record deleted──▶ gone
//
// The states do not cycle. What was granted to a member that is gone stays void, so its process joins again as another.

import { randomUUID } from 'node:crypto';
import type { CheckpointStore, Notify } from '@tailrace/core';
import { AbortScope, Records, settled, Wakeup, type Revision } from '@tailrace/core/internal';
import type { LeaseTimes } from './lease-options.js';
import { MEMBER, type Entry } from './member-record.js';
import { workUntil } from './membership.js';
import { Roster } from './roster.js';

/** If the store does not answer by then, the record expires by itself. */
const LEAVE_MS = 1000;

export interface Ground extends LeaseTimes {
  readonly store: CheckpointStore;
  readonly prefix: string;
}

export interface MemberEvents {
  entries(): Entry[];
  readonly notify: Notify;
  /** The roster is fresh. */
  onLook(): void;
  /** Expelled, or else with the store's fatal error. */
  onGone(error?: unknown): void;
}

export class Member {
  readonly id = randomUUID();
  readonly roster: Roster;
  /** Whether it has joined, and has seen the others since. */
  oriented = false;
  readonly #ground: Ground;
  readonly #events: MemberEvents;
  readonly #records: Records;
  readonly #active = new AbortScope();
  readonly #writing = new AbortScope();
  readonly #asks = new Wakeup();
  readonly #beats = new Wakeup();
  readonly #beating: Promise<void>;
  #record: Revision | undefined;
  #beatAt = -Infinity;
  #workUntil = -Infinity;
  #lapse: NodeJS.Timeout | undefined;
  #lapsed = false;
  #asked = 0;
  #published = 0;

  constructor(ground: Ground, events: MemberEvents) {
    this.#ground = ground;
    this.#events = events;
    const caller = { signal: this.#writing.signal, notify: events.notify };
    this.#records = new Records(ground.store, { ...caller, urgent: true });
    this.roster = new Roster(this.#records, ground.prefix, this.id, ground, new Records(ground.store, caller));
    const fail = (error: unknown) => this.#end(error);
    this.#beating = Promise.resolve().then(() => this.#keepBeating().catch(fail));
    this.#keepLooking().catch(fail);
  }

  get ttlMs(): number {
    return this.#ground.ttlMs;
  }

  /** Aborted once it is leaving or gone. */
  get active(): AbortSignal {
    return this.#active.signal;
  }

  /** `undefined` if a call may begin now. Otherwise it resolves when that is worth asking again. */
  permit(signal: AbortSignal): Promise<void> | undefined {
    return performance.now() < this.#workUntil ? undefined : this.#beats.wait(signal);
  }

  /** Has the entries stored now, without waiting for the next heartbeat. Resolves when they are, or on abort. */
  async announce(signal: AbortSignal): Promise<void> {
    const ticket = this.announceSoon();
    while (this.#published < ticket && !signal.aborted) await this.#beats.wait(signal);
  }

  announceSoon(): number {
    this.#asks.wake();
    return ++this.#asked;
  }

  /** Deletes the record, which frees whatever it still lists. */
  async leave(): Promise<void> {
    if (this.active.aborted) return;
    this.#stop();
    using writing = this.#writing.abortAfter(LEAVE_MS);
    await this.#beating;
    if (this.#record) await settled(this.#records.remove(this.#record), writing.signal);
  }

  async #keepBeating(): Promise<void> {
    const { prefix, ttlMs, heartbeatMs } = this.#ground;
    while (!this.active.aborted) {
      const ticket = this.#asked;
      const sentAt = performance.now();
      const value = { ttlMs, subscriptions: this.#events.entries() };
      this.#record = await this.#records.write(prefix + this.id, MEMBER, value, this.#record);
      if (!this.#record) return this.#end(undefined);
      if (this.active.aborted) return;
      this.#published = ticket;
      this.#beatAt = sentAt;
      this.#renew(workUntil(sentAt, ttlMs));
      const waitMs = sentAt + heartbeatMs - performance.now();
      if (this.#asked === ticket && waitMs > 0) await this.#asks.wait(this.active, waitMs);
    }
  }

  async #keepLooking(): Promise<void> {
    const idle = new Wakeup();
    await this.announce(this.active);
    while (!this.active.aborted) {
      const nextLook = performance.now() + this.#ground.heartbeatMs;
      const nextExpiry = await this.roster.look(this.#beatAt);
      if (this.active.aborted) return;
      this.oriented = true;
      this.#events.onLook();
      await idle.wait(this.active, Math.max(1, Math.min(nextLook, nextExpiry) - performance.now()));
    }
  }

  #renew(until: number): void {
    this.#workUntil = until;
    const leftMs = until - performance.now();
    if (leftMs > 0) {
      if (this.#lapsed) this.#events.notify({ type: 'lease-renewed' });
      this.#lapsed = false;
      clearTimeout(this.#lapse);
      this.#lapse = setTimeout(() => {
        this.#lapsed = true;
        this.#events.notify({ type: 'lease-lapsed' });
      }, leftMs);
    }
    this.#beats.wake();
  }

  #end(error: unknown): void {
    if (this.active.aborted) return;
    this.#stop();
    this.#writing.abort();
    this.#events.onGone(error);
  }

  #stop(): void {
    this.#workUntil = -Infinity;
    clearTimeout(this.#lapse);
    this.#active.abort();
  }
}
