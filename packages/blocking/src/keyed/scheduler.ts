// Decides which call of the handler begins next, and when a partition's run is over.
//
// The work comes from live changes (live-calls.ts) and from dead letters that are due (redelivery.ts). They share the
// same slots. While both have work, the live changes get at least every other call and half of the time.

import type { ChangeReader, Parking } from '@tailrace/core';
import { AbortScope, onAbort, Wakeup, type DeliveryTools } from '@tailrace/core/internal';
import { TimeSlice } from '../caller.js';
import type { DeliveryPlan } from '../delivery-plan.js';
import { Waits } from '../waits.js';
import { HandlerCalls } from './handler-calls.js';
import { LiveCalls, type LiveBatch } from './live-calls.js';
import type { DeadLetterSource, SchedulerContext } from './scheduling.js';
import { waitToReport } from './status.js';

export class Scheduler implements SchedulerContext, Disposable {
  deadLetters: DeadLetterSource | undefined;
  readonly live: LiveCalls;
  readonly calls: HandlerCalls;
  readonly waits = new Waits(() => this.#writeStatus());
  /** Woken whenever work has been added, taken or finished. */
  readonly changed = new Wakeup();
  /** The reader, with signals that are also aborted on a failure. */
  readonly reader: ChangeReader;
  readonly #tools: DeliveryTools;
  /** Aborted when the results of calls no longer count: the partition is lost, or a deadline has passed. */
  readonly #abandoned: AbortScope;
  readonly #draining: AbortScope;
  /** How many calls, waits and writes of dead letters the run must still wait for. */
  #pending = 0;
  #wasLiveLast = false;
  /** During a drain, no call begins after this time. */
  #lastStartAt = Infinity;
  #failure: { error: unknown } | undefined;

  constructor(plan: DeliveryPlan, reader: ChangeReader, tools: DeliveryTools, parking: Parking | undefined) {
    this.#tools = tools;
    this.#abandoned = new AbortScope(reader.signal);
    this.#draining = new AbortScope(reader.draining, this.#abandoned.signal);
    this.reader = { ...reader, draining: this.draining, signal: this.#abandoned.signal };
    this.calls = new HandlerCalls(plan, this.reader, tools, this.changed);
    this.live = new LiveCalls(plan, {
      scheduler: this,
      tools,
      parking,
      reader: this.reader,
      deadLetters: () => this.deadLetters,
      onWaitChange: () => this.#writeStatus(),
    });
    onAbort(this.draining, () => {
      this.live.drain();
      // The calls that begin during the drain must have time to end before its deadline.
      this.#lastStartAt = performance.now() + tools.stopTimeoutMs / 2;
      this.changed.wake();
    });
    onAbort(this.#abandoned.signal, () => this.changed.wake());
  }

  get draining(): AbortSignal {
    return this.#draining.signal;
  }

  track(work: Promise<void>): void {
    this.#pending++;
    void work
      .catch((error: unknown) => this.fail(error))
      .then(() => {
        this.#pending--;
        this.changed.wake();
      });
  }

  drain(): void {
    this.#draining.abort();
  }

  fail(error: unknown): void {
    // An error after the partition is lost only follows from that loss. Recording it would end the run before its calls
    // have ended, and the next run must wait for those.
    if (this.#abandoned.signal.aborted) return;
    this.#failure ??= { error };
    this.#abandoned.abortAfter(this.#tools.stopTimeoutMs);
    this.drain();
  }

  /** Settles once it is draining and nothing is in flight. */
  async run(): Promise<void> {
    using forever = new AbortScope();
    const timeSlice = new TimeSlice();
    while (!this.#isOver()) {
      while (!timeSlice.isUsedUp(Date.now()) && this.#startNext());
      this.#writeStatus();
      if (timeSlice.isUsedUp(Date.now())) await timeSlice.yield();
      else if (!this.#isOver()) await this.changed.wait(forever.signal);
    }
    if (this.#failure) throw this.#failure.error;
  }

  [Symbol.dispose](): void {
    this.#abandoned.abort();
  }

  /**
   * Unless it has failed, the run waits even for calls that ignore their signal, so that the next run cannot overlap
   * them.
   */
  #isOver(): boolean {
    if (!this.draining.aborted) return false;
    if (this.#failure && this.#abandoned.signal.aborted) return true;
    if (this.#pending > 0 || (this.calls.late.running > 0 && !this.#failure)) return false;
    return !this.#startNext();
  }

  /** This and the two methods below return whether they have started anything. */
  #startNext(): boolean {
    const { slots } = this.calls;
    if (!slots.isAvailable || this.#abandoned.signal.aborted) return false;
    if (this.draining.aborted) return performance.now() <= this.#lastStartAt && this.#startLive();
    if (this.#wasLiveLast && !slots.owesLive) return this.#startDeadLetters() || this.#startLive();
    return this.#startLive() || this.#startDeadLetters();
  }

  #startLive(): boolean {
    const batch = this.live.take();
    if (!batch) return false;
    void this.#runLive(batch);
    this.changed.wake();
    return true;
  }

  #startDeadLetters(): boolean {
    const deliver = this.deadLetters?.take();
    if (!deliver) return false;
    const { slots } = this.calls;
    this.#wasLiveLast = false;
    slots.acquire('dead-letters');
    this.track(deliver().finally(() => slots.release('dead-letters')));
    return true;
  }

  async #runLive(batch: LiveBatch): Promise<void> {
    const { live } = this;
    const first = batch[0]!;
    this.#pending++;
    this.calls.slots.acquire('live');
    try {
      if (live.bypassesHandler(first)) {
        await live.settleWithoutCall(first);
      } else {
        this.#wasLiveLast = true;
        await live.deliver(batch);
      }
    } catch (error) {
      live.takeNothingAfter(first.order);
      this.fail(error);
    } finally {
      this.#pending--;
      this.calls.slots.release('live');
    }
  }

  #writeStatus(): void {
    const { window, lateCallWaits } = this.live;
    const { inFlight, slots, late } = this.calls;
    const wait = waitToReport({
      oldestChange: window.oldest,
      isWindowFull: window.full,
      oldestOtherWait: this.waits.oldest,
      oldestLateCall: lateCallWaits.oldest,
      inFlight,
      isSlotAvailable: slots.isAvailable,
      blockedKeys: late.blockedKeys,
    });
    if (wait) this.#tools.work.wait(wait.cause, wait.change, inFlight, wait.since);
    else this.#tools.work.done(0);
  }
}
