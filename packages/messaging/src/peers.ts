// Each bus keeps one document current while it runs, and `peers()` reads those that have not run out.

import { hostname } from 'node:os';
import type { State, Subscription } from '@tailrace/core';
import { AbortScope, settled, sleep } from '@tailrace/core/internal';
import type { Dependencies } from './dependencies.js';
import { findAll } from './storage/database.js';

/** A process counts as gone when it has missed this many heartbeats. */
const MISSED_HEARTBEATS = 3;
/** The states that a process as a whole can be in besides `live`, the worst first. */
const TROUBLES = ['failed', 'reconnecting', 'retrying'] as const;

export interface PeerSubscription {
  readonly topic: string;
  /** The call that has made it. */
  readonly role: 'listen' | 'answer';
  readonly group?: string;
  readonly state: State;
}

export interface Peer {
  /** Its `bus.name`. */
  readonly name: string;
  readonly host: string;
  readonly pid: number;
  readonly startedAt: Date;
  /** The time of its last heartbeat. The fields below are as of then. */
  readonly seenAt: Date;
  /** `live`, unless one of its subscriptions is in one of the other states. */
  readonly status: 'live' | (typeof TROUBLES)[number];
  /** The topics that it listens to or answers, sorted. */
  readonly topics: readonly string[];
  readonly subscriptions: readonly PeerSubscription[];
}

export interface Registration extends Omit<PeerSubscription, 'state'> {
  readonly subscription: Subscription;
}

type StoredPeer = Omit<Peer, 'status' | 'topics'>;

export class Peers {
  readonly #dependencies: Dependencies;
  readonly #heartbeatMs: number;
  readonly #registrations: () => Iterable<Registration>;
  readonly #startedAt: Date;
  readonly #running = new AbortScope();
  /** The last heartbeat that was asked for, and the one that has not begun yet, if any. */
  #last: Promise<void> = Promise.resolve();
  #next: Promise<void> | undefined;

  constructor(dependencies: Dependencies, heartbeatMs: number, registrations: () => Iterable<Registration>) {
    this.#dependencies = dependencies;
    this.#heartbeatMs = heartbeatMs;
    this.#registrations = registrations;
    this.#startedAt = new Date(dependencies.clock.now());
  }

  /** Resolves after the first heartbeat. */
  async start(): Promise<void> {
    await this.announce();
    void this.#repeat();
  }

  /** Writes a heartbeat now. Calls that come together share one. It never rejects, since the next heartbeat makes up for it. */
  announce(): Promise<void> {
    return (this.#next ??= this.#last =
      this.#last.then(() => {
        this.#next = undefined;
        return this.#running.signal.aborted ? undefined : this.#writeHeartbeat().catch(() => {});
      }));
  }

  async list(): Promise<Peer[]> {
    const { database, collections, clock, instance } = this.#dependencies;
    const others = await database.run('peers()', (send) => {
      const filter = {
        _id: { $ne: instance },
        deleteAt: { $gt: new Date(clock.now()) },
        subscriptions: { $type: 'array' },
      };
      return findAll<StoredPeer>(send, collections.peers, { filter, projection: { _id: 0, deleteAt: 0 } });
    });
    return [this.#describe(), ...others].map(peerOf).sort((a, b) => (a.name < b.name ? -1 : Number(a.name > b.name)));
  }

  /** If the document cannot be deleted in time, it runs out as that of a killed process does. */
  async leave(deadline: AbortSignal): Promise<void> {
    const { database, collections, instance } = this.#dependencies;
    this.#running.abort();
    const command = {
      delete: collections.peers,
      deletes: [{ q: { _id: instance }, limit: 1 }],
      writeConcern: { w: 1 },
    };
    await settled(
      this.#last.then(() => database.attempt((send) => send(command))),
      deadline,
    );
  }

  async #repeat(): Promise<void> {
    const { signal } = this.#running;
    while (!signal.aborted) {
      await sleep(this.#heartbeatMs, signal, { ref: false });
      await this.announce();
    }
  }

  async #writeHeartbeat(): Promise<void> {
    const { database, collections, clock, instance } = this.#dependencies;
    await database.attempt(async (send) => {
      await clock.synchronize(send);
      const peer = this.#describe();
      const deleteAt = new Date(peer.seenAt.getTime() + (MISSED_HEARTBEATS + 0.5) * this.#heartbeatMs);
      const update = { q: { _id: instance }, u: { $set: { ...peer, deleteAt } }, upsert: true };
      await send({ update: collections.peers, updates: [update], writeConcern: { w: 1 } });
    });
  }

  #describe(): StoredPeer {
    const { name, clock } = this.#dependencies;
    const subscriptions = Array.from(this.#registrations(), ({ subscription, ...fields }) => ({
      ...fields,
      state: subscription.status().state,
    }));
    const seenAt = new Date(clock.now());
    return { name, host: hostname(), pid: process.pid, startedAt: this.#startedAt, seenAt, subscriptions };
  }
}

function peerOf(stored: StoredPeer): Peer {
  const { subscriptions } = stored;
  const status = TROUBLES.find((trouble) => subscriptions.some(({ state }) => state === trouble)) ?? 'live';
  return { ...stored, status, topics: [...new Set(subscriptions.map(({ topic }) => topic))].sort() };
}
