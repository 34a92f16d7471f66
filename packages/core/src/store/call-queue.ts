// Limits the calls that one process has in flight to a store, so that an overloaded store is not sent more work.
//
//   queued ──a slot is free──▶ sent ──it settles──▶ gone
//                                └──no answer in time──▶ overdue ──it settles, or a later call is answered──▶ gone
//
// An overdue call keeps its slot, since a slow store is still working on it. If every call is overdue, one more is
// sent, because the others may be on a dead connection. If that one is answered, the earlier ones are presumed lost.
//
// A call whose caller has stopped waiting still becomes overdue only at its deadline. Otherwise every caller that stops
// would let one more call through.
import type { CheckpointStore } from '../contracts/checkpoint-store.js';

interface Slots {
  readonly least: number;
  readonly most: number;
}

/**
 * A store has a queue for each kind of call. Batches need few slots, since each takes whatever waits. So do the lists of
 * a store that takes batches, which are then all that would open many connections when many subscriptions start.
 */
const SLOTS = {
  single: { least: 4, most: 16 },
  writes: { least: 1, most: 1 },
  reads: { least: 2, most: 2 },
  lists: { least: 2, most: 2 },
} satisfies Record<string, Slots>;

export type QueueName = keyof typeof SLOTS;

/**
 * Each answer that is slower than this removes a slot, so that a heartbeat waits less in the store's own queue. Each
 * quicker one adds a slot.
 */
const SLOW_MS = 1000;
const WARN_EVERY_MS = 10_000;

const queues = new WeakMap<CheckpointStore, Partial<Record<QueueName, CallQueue>>>();

export interface SentCall {
  /** The caller has stopped waiting. The call counts as overdue from `time` on, by the clock of `performance.now()`. */
  overdueAt(time: number): void;
  settled(answered: boolean): void;
}

type Send = (call: SentCall) => void;

export class CallQueue {
  /** How many calls the store has answered. */
  answers = 0;
  /** How long the last answered call took. */
  answerMs = 0;
  readonly #queued = new Set<Send>();
  /** The calls that are not yet overdue, by sequence number, with the time at which each will be. */
  readonly #inTime = new Map<number, number>();
  readonly #overdue = new Set<number>();
  readonly #limits: Slots;
  #sent = 0;
  #slots: number;
  #warnedAt = -Infinity;

  static of(store: CheckpointStore, name: QueueName): CallQueue {
    if (!queues.has(store)) queues.set(store, {});
    return (queues.get(store)![name] ??= new CallQueue(SLOTS[name]));
  }

  private constructor(limits: Slots) {
    this.#limits = limits;
    this.#slots = limits.least;
  }

  get queued(): number {
    return this.#queued.size;
  }

  /** The number of overdue calls beyond the slots. Each was sent to see whether the store answers again. */
  get probes(): number {
    return Math.max(0, this.#overdue.size - this.#slots);
  }

  /**
   * Calls `send` when a slot is free, or at once if it is urgent. Returns a function that removes it from the queue.
   */
  enqueue(send: Send, urgent: boolean): () => void {
    if (urgent) {
      this.#send(send, false);
    } else {
      this.#queued.add(send);
      this.admit();
    }
    return () => void this.#queued.delete(send);
  }

  /** Returns `true` at most once per `WARN_EVERY_MS`, so that many waiting callers do not all log a warning. */
  shouldWarn(): boolean {
    if (performance.now() - this.#warnedAt < WARN_EVERY_MS) return false;
    this.#warnedAt = performance.now();
    return true;
  }

  /**
   * Sends queued calls while slots are free. The queue has no timer of its own, so waiting callers call this
   * periodically.
   */
  admit(): void {
    for (const [number, time] of this.#inTime) {
      if (time > performance.now()) continue;
      this.#inTime.delete(number);
      this.#overdue.add(number);
    }
    for (const send of this.#queued) {
      if (this.#inTime.size > 0 && this.#inTime.size + this.#overdue.size >= this.#slots) return;
      this.#queued.delete(send);
      this.#send(send, true);
    }
  }

  #send(send: Send, takesSlot: boolean): void {
    const number = this.#sent++;
    const sentAt = performance.now();
    if (takesSlot) this.#inTime.set(number, Infinity);
    send({
      overdueAt: (time) => {
        if (!this.#inTime.has(number)) return;
        this.#inTime.set(number, time);
        this.admit();
      },
      settled: (answered) => {
        this.#inTime.delete(number);
        this.#overdue.delete(number);
        if (answered) this.#noteAnswer(number, performance.now() - sentAt);
        this.admit();
      },
    });
  }

  #noteAnswer(number: number, ms: number): void {
    this.answers++;
    this.answerMs = ms;
    const { least, most } = this.#limits;
    this.#slots = ms > SLOW_MS ? Math.max(least, this.#slots - 1) : Math.min(most, this.#slots + 1);
    for (const earlier of this.#overdue) if (earlier < number) this.#overdue.delete(earlier);
  }
}
