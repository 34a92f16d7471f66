// Hands a window of changes to the handler: keys side by side, and each key in order.
//
//   queued ──▶ in a call ──▶ handled
//     ▲  │        ├──it fails──▶ a wait ──▶ in a call again
//     └──│─halves─┤ a batch keeps failing
//        └────────┴──a lone change is given up──▶ skipped, parked, or fatal
//
// A change is acknowledged only when it and all before it are handled, skipped or parked. Dead letters that
// are due get the same slots, and while both wait, the changes get at least every other call and half of the time.

import { isTailraceError, type ChangeReader, type HandlerFailure, type WaitCause } from '@tailrace/core';
import { AbortScope, BYTE_LIMITS, describeChange, onAbort, refOf, Wakeup } from '@tailrace/core/internal';
import type { DeliveryTools } from '@tailrace/core/internal';
import type { Subject } from '../calls/caller.js';
import { attemptsOfBatch, PATIENCE } from '../calls/retry.js';
import { lateCallOf } from '../calls/timeout.js';
import type { DeliveryPlan } from '../delivery-plan.js';
import { handlerFailed } from '../handler-failed.js';
import { Turns } from '../turns.js';
import { Waits } from '../waits.js';
import { Calls } from './calls.js';
import type { Admission, Arrival } from './job.js';
import { KeyedQueue, type Entry } from './keyed-queue.js';
import { Siding } from './siding.js';
import { Window, type Unfinished } from './window.js';

/** The dead letters that are being delivered. */
export interface LetterWork {
  readonly isBusy: boolean;
  /** The next piece of work, to be done in a slot. */
  take(): (() => Promise<void>) | undefined;
  /** A promise if a change of that key is to wait for its last letters, instead of being parked behind them. */
  lastLettersOf(key: string): Promise<void> | undefined;
  /** A promise while letters may yet leave. It resolves when some may have. */
  makesRoom(): Promise<void> | undefined;
}

export class Scheduler implements Disposable {
  letters: LetterWork | undefined;
  readonly window: Window;
  readonly calls: Calls;
  readonly waits = new Waits(() => this.#show());
  /** Woken whenever something has been taken or finished. */
  readonly moved = new Wakeup();
  /** The reader, with signals that are also aborted on a failure. */
  readonly reader: ChangeReader;
  readonly #plan: DeliveryPlan;
  readonly #tools: DeliveryTools;
  readonly #siding: Siding;
  readonly #queue = new KeyedQueue<Arrival>();
  /** The late calls of changes that are finished. They hold nothing up, so they show only when nothing else does. */
  readonly #lateWaits = new Waits(() => this.#show());
  readonly #abandoned: AbortScope;
  readonly #ending: AbortScope;
  readonly #taking;
  /** Calls, waits and writes of dead letters. */
  #busy = 0;
  #isStalled = false;
  #wasLiveLast = false;
  #newestTaken = -1;
  #endsAt = Infinity;
  #failure: { error: unknown } | undefined;

  constructor(plan: DeliveryPlan, reader: ChangeReader, tools: DeliveryTools) {
    const size = plan.batchHandler || plan.transactional ? plan.batch.size : 1;
    this.#plan = plan;
    this.#tools = tools;
    this.window = new Window(size * plan.concurrency, reader.ack);
    this.#siding = new Siding(plan, reader, {
      window: this.window,
      notify: tools.notify,
      track: this.#trackParking,
      stall: this.#stall,
      makesRoom: () => this.letters?.makesRoom(),
    });
    this.#abandoned = new AbortScope(reader.signal);
    this.#ending = new AbortScope(reader.draining, this.#abandoned.signal);
    this.#taking = { size, bytes: BYTE_LIMITS.batch, through: Infinity, isApart: this.#isApart };
    this.reader = { ...reader, draining: this.ending, signal: this.#abandoned.signal };
    this.calls = new Calls(plan, this.reader, tools, this.moved);
    onAbort(this.ending, () => {
      // What is older than a change in hand is finished too, or that change would come again. It must not cost the deadline.
      this.#takeNothingAfter(plan.sequential ? -1 : this.#newestTaken);
      this.#endsAt = performance.now() + tools.stopTimeoutMs / 2;
      this.moved.wake();
    });
    onAbort(this.#abandoned.signal, () => this.moved.wake());
  }

  /** Aborted on draining, on failure and by `end`. */
  get ending(): AbortSignal {
    return this.#ending.signal;
  }

  /** Whether more changes could be put to use soon. */
  get hungry(): boolean {
    return this.#queue.ready < this.#taking.size + this.#plan.concurrency && !this.window.full;
  }

  add({ key, storedKey, change, bytes, defect }: Admission, now: number): void {
    this.#queue.add(key, { storedKey, change, bytes, defect, ticket: this.window.begin(key, change, bytes, now) });
  }

  /** The run waits for `work`, and fails if that does. */
  track(work: Promise<void>): void {
    this.#busy++;
    void work
      .catch((error: unknown) => this.fail(error))
      .then(() => {
        this.#busy--;
        this.moved.wake();
      });
  }

  end(): void {
    this.#ending.abort();
  }

  fail(error: unknown): void {
    // Once the partition is lost, a failure is only an echo of that, and the next run must still wait for the calls.
    if (this.#abandoned.signal.aborted) return;
    this.#failure ??= { error };
    this.#abandoned.abortAfter(this.#tools.stopTimeoutMs);
    this.end();
  }

  /** Settles once it is ending and nothing is in hand. */
  async run(): Promise<void> {
    using forever = new AbortScope();
    const turns = new Turns();
    while (!this.#isOver()) {
      while (!turns.isLong(Date.now()) && this.#startNext());
      this.#show();
      if (turns.isLong(Date.now())) await turns.next();
      else if (!this.#isOver()) await this.moved.wait(forever.signal);
    }
    if (this.#failure) throw this.#failure.error;
  }

  [Symbol.dispose](): void {
    this.#abandoned.abort();
  }

  /** Without a failure it waits even for calls that ignore their signal, because the next run must. */
  #isOver(): boolean {
    if (!this.ending.aborted) return false;
    if (this.#failure && this.#abandoned.signal.aborted) return true;
    if (this.#busy > 0 || (this.calls.late.running > 0 && !this.#failure)) return false;
    return !this.#startNext();
  }

  #startNext(): boolean {
    const { slots } = this.calls;
    if (!slots.isFree || this.#abandoned.signal.aborted) return false;
    if (this.ending.aborted) return performance.now() <= this.#endsAt && this.#startLive();
    if (this.#wasLiveLast && !slots.owesLive) return this.#startLetters() || this.#startLive();
    return this.#startLive() || this.#startLetters();
  }

  #startLive(): boolean {
    const batch = this.#isStalled ? [] : this.#queue.take(this.#taking);
    if (batch.length === 0) return false;
    this.#newestTaken = Math.max(this.#newestTaken, batch.at(-1)!.order);
    void this.#work(batch);
    this.moved.wake();
    return true;
  }

  #startLetters(): boolean {
    const deliver = this.letters?.take();
    if (!deliver) return false;
    const { slots } = this.calls;
    this.#wasLiveLast = false;
    slots.take('letters');
    this.track(deliver().finally(() => slots.give('letters')));
    return true;
  }

  readonly #isApart = ({ key, value }: Entry<Arrival>): boolean => this.#siding.wants(key, value);

  async #work(batch: Entry<Arrival>[]): Promise<void> {
    const first = batch[0]!;
    this.#busy++;
    this.calls.slots.take('live');
    try {
      await (this.#isApart(first) ? this.#setAside(first) : this.#deliver(batch));
    } catch (error) {
      this.#takeNothingAfter(first.order);
      this.fail(error);
    } finally {
      this.#busy--;
      this.calls.slots.give('live');
    }
  }

  async #setAside(entry: Entry<Arrival>): Promise<void> {
    const letters = this.letters?.lastLettersOf(entry.key);
    if (letters) {
      await (this.#plan.sequential ? this.#stall(letters) : this.calls.slots.lend('live', letters));
      return this.#queue.putBack([entry]);
    }
    await this.#siding.take(entry);
    this.#queue.release(entry);
  }

  /** Once it is over, the caller has the only slot again. */
  readonly #stall = async (wait: Promise<void>): Promise<void> => {
    this.#isStalled = true;
    await this.calls.slots.lend('live', wait);
    this.#isStalled = false;
  };

  async #deliver(batch: Entry<Arrival>[]): Promise<void> {
    const load = { changes: batch.map(({ value }) => value.change), handled: batch.length };
    this.#wasLiveLast = true;
    const outcome = await this.calls.call(load, this.#subjectOf(batch));
    const first = batch[0]!;

    if (outcome === 'cancelled') return this.#takeNothingAfter(first.order);
    if (outcome === 'done') {
      this.#tools.work.handled += load.handled;
      for (const entry of batch.slice(0, load.handled)) this.#finish(entry);
      if (load.handled < batch.length) this.#queue.putBack(batch.slice(load.handled));
    } else if (batch.length > 1) {
      this.#tools.notify({
        type: 'batch-split',
        size: batch.length,
        error: outcome.error,
        change: refOf(first.value.change),
      });
      await this.#outlast(outcome, first);
      this.#queue.putBack(batch, Math.ceil(batch.length / 2));
    } else {
      const { id, onFailure } = this.#plan;
      const error = handlerFailed(`the handler for ${describeChange(first.value.change)}`, id, outcome, onFailure);
      await this.#siding.giveUp(first, { error, setback: outcome });
      await this.#outlast(outcome, first);
      this.#queue.release(first);
    }
  }

  #subjectOf(batch: readonly Entry<Arrival>[]): Subject {
    const { value, limit } = batch[0]!;
    const { ordered, concurrency } = this.#plan;
    const divisible = batch.length > 1;
    return {
      change: value.change,
      divisible,
      mostAttempts: divisible ? attemptsOfBatch(limit) : Infinity,
      show: (cause) => this.#mark(value, cause),
      rest: (failures, wait) =>
        ordered || divisible || (concurrency === 1 && failures < PATIENCE) ? wait : this.calls.slots.rest('live', wait),
    };
  }

  readonly #trackParking = ({ order, value }: Entry<Arrival>, write: Promise<void>): Promise<void> => {
    this.#mark(value, 'store');
    const parked = write.catch((error: unknown) => {
      this.#takeNothingAfter(order);
      // A stop has come before the letters that are due could make room.
      const isLeft = this.ending.aborted && this.letters?.isBusy && isTailraceError(error, 'DEAD_LETTERS_FULL');
      if (!isLeft) this.fail(error);
    });
    this.track(parked);
    return parked;
  };

  async #outlast(setback: HandlerFailure, { key, order, value }: Entry<Arrival>): Promise<void> {
    using wait = this.#lateWaits.begin(value.change);
    if (lateCallOf(setback.error)) wait.show('timed-out');
    if (!(await this.calls.outlast('live', key, setback))) this.#takeNothingAfter(order - 1);
  }

  #finish(entry: Entry<Arrival>): void {
    this.window.finish(entry.value.ticket);
    this.#queue.release(entry);
  }

  #takeNothingAfter(order: number): void {
    this.#taking.through = Math.min(this.#taking.through, order);
  }

  #mark({ ticket }: Arrival, cause: WaitCause): void {
    ticket.value.cause = cause;
    ticket.value.since = Date.now();
    this.#show();
  }

  /** Shows the longest wait. A change that only waits for its turn stands back for what it may be waiting behind. */
  #show(): void {
    const { oldest, full } = this.window;
    const { inFlight } = this.calls;
    const { work } = this.#tools;
    const other = this.waits.oldest ?? (oldest ? undefined : this.#lateWaits.oldest);
    if (other && !(oldest?.cause && oldest.since <= other.since)) {
      work.wait(other.cause, other.change, inFlight, other.since);
    } else if (oldest) {
      work.wait(full ? 'window' : this.#causeOf(oldest), oldest.change, inFlight, oldest.since);
    } else {
      work.done(0);
    }
  }

  /** Late calls hold up their own keys, and every key once they leave no slot. */
  #causeOf({ key, cause = 'handler' }: Unfinished): WaitCause {
    const { inFlight, slots, late } = this.calls;
    const starved = cause === 'handler' && inFlight === 0 && !slots.isFree && late.holdsAny;
    return starved || late.holds(key) ? 'timed-out' : cause;
  }
}
