// Hands a window of changes to the handler: keys side by side, and each key in order.
//
//   queued ──▶ in a call ──▶ handled
//     ▲  │        ├──it fails──▶ a wait ──▶ in a call again
//     └──│─halves─┤ a batch keeps failing
//        └────────┴──a lone change is given up──▶ skipped, parked, or fatal
//
// A change is acknowledged only when it and all before it are handled, skipped or parked.

import { AbortScope, describeChange, onAbort, refOf, requireCapability, Transactions, Wakeup } from '@tailrace/core';
import type { Change, ChangeReader, DeliveryTools, Setback, TailraceError } from '@tailrace/core';
import { Caller, type Outcome, type Subject } from '../calls/caller.js';
import type { Code } from '../calls/code.js';
import { PATIENCE } from '../calls/retry.js';
import { lateCallOf } from '../calls/timeout.js';
import type { DeliveryPlan } from '../delivery-plan.js';
import { handlerFailed } from '../handler-failed.js';
import { Turns } from '../turns.js';
import { handlingOf, type Load } from './handling.js';
import type { Arrival, Job } from './job.js';
import { KeyedQueue, type Entry } from './keyed-queue.js';
import { LateCalls } from './late-calls.js';
import { Siding } from './siding.js';
import { Slots } from './slots.js';
import { Window, type Unfinished } from './window.js';

export class Scheduler implements Disposable {
  readonly window: Window;
  /** Woken whenever something has been taken or finished. */
  readonly moved = new Wakeup();
  readonly #plan: DeliveryPlan;
  readonly #tools: DeliveryTools;
  readonly #siding: Siding;
  readonly #caller: Caller;
  readonly #handling: Code<Load>;
  readonly #queue = new KeyedQueue<Job>();
  readonly #slots: Slots;
  readonly #late = new LateCalls(this.moved);
  readonly #abandoned: AbortScope;
  readonly #ending: AbortScope;
  readonly #taking;
  /** Calls, waits and writes of dead letters. */
  #busy = 0;
  #inFlight = 0;
  #newestTaken = -1;
  #endsAt = Infinity;
  #failure: { error: unknown } | undefined;

  constructor(plan: DeliveryPlan, reader: ChangeReader, tools: DeliveryTools) {
    const size = plan.batchHandler || plan.transactional ? plan.batch.size : 1;
    const transactions = plan.transactional
      ? requireCapability(reader, Transactions, 'transactional: true')
      : undefined;
    this.#plan = plan;
    this.#tools = tools;
    this.#slots = new Slots(plan.concurrency, this.moved);
    this.window = new Window(size * plan.concurrency, reader.ack);
    this.#siding = new Siding(plan, reader, { window: this.window, notify: tools.notify, track: this.#track });
    this.#abandoned = new AbortScope(reader.signal);
    this.#ending = new AbortScope(reader.draining, this.#abandoned.signal);
    this.#taking = { size, through: Infinity, isApart: this.#isApart };

    const terms = { ...reader, draining: this.ending, signal: this.#abandoned.signal };
    this.#caller = new Caller(
      { ...terms, isTransient: transactions && ((error) => transactions.isTransient(error)) },
      plan.retry,
      tools,
    );
    this.#handling = handlingOf(plan, { ...terms, transactions, onLate: (call) => void this.#late.watch(call) });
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

  add(key: string, change: Change, bytes: number, defect: TailraceError | undefined, now: number): void {
    this.#queue.add(key, {
      change,
      position: change.position,
      ticket: this.window.begin(key, change, bytes, now),
      defect,
    });
  }

  /** Runs `task` in the key's turn, as one call. It resolves early, and may leave the task out, when all is ending. */
  async alone(key: string, task: () => Promise<void>): Promise<void> {
    let done = false;
    this.#queue.add(key, { task: () => task().finally(() => (done = true)) });
    this.moved.wake();
    while (!done && !this.ending.aborted) await this.moved.wait(this.ending);
  }

  /** For a task. */
  call(load: Load, subject: Subject): Outcome | Promise<Outcome> {
    return this.#caller.call(this.#handling, load, subject);
  }

  /** A key's next call waits for one that has timed out. Gives `false` if all was ending first. */
  async outlast(key: string, { error }: Setback): Promise<boolean> {
    const call = lateCallOf(error);
    if (!call) return true;
    const wait = this.#late.outlast(key, call, this.ending);
    if (!this.#plan.sequential) await this.#slots.lend(wait);
    return wait;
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
    if (this.#busy > 0 || (this.#late.running > 0 && !this.#failure)) return false;
    return !this.#startNext();
  }

  #startNext(): boolean {
    if (!this.#slots.isFree || this.#abandoned.signal.aborted) return false;
    if (this.ending.aborted && performance.now() > this.#endsAt) return false;
    const batch = this.#queue.take(this.#taking);
    if (batch.length === 0) return false;
    this.#newestTaken = Math.max(this.#newestTaken, batch.at(-1)!.order);
    void this.#work(batch);
    this.moved.wake();
    return true;
  }

  readonly #isApart = ({ key, value }: Entry<Job>): boolean => !value.ticket || this.#siding.wants(key, value);

  async #work(batch: Entry<Job>[]): Promise<void> {
    const first = batch[0]!;
    this.#busy++;
    this.#slots.take();
    try {
      if (!first.value.ticket) {
        await first.value.task();
        this.#queue.release(first);
      } else if (this.#isApart(first)) {
        await this.#siding.take(first as Entry<Arrival>);
        this.#queue.release(first);
      } else {
        await this.#deliver(batch as Entry<Arrival>[]);
      }
    } catch (error) {
      this.#takeNothingAfter(first.order);
      this.fail(error);
    } finally {
      this.#busy--;
      this.#slots.give();
    }
  }

  async #deliver(batch: Entry<Arrival>[]): Promise<void> {
    const load = { changes: batch.map(({ value }) => value.change), handled: batch.length };
    this.#inFlight += batch.length;
    const outcome = await this.call(load, this.#subjectOf(batch));
    this.#inFlight -= batch.length;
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
      await this.#siding.giveUp(first, error, outcome);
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
      // The halves of a batch that keeps failing get one try each. A lone change gets them all.
      mostAttempts: !divisible ? Infinity : limit === undefined ? PATIENCE : 1,
      show: (cause) => this.#mark(value, cause),
      rest: (failures, wait) =>
        ordered || divisible || (concurrency === 1 && failures < PATIENCE) ? wait : this.#slots.lend(wait),
    };
  }

  readonly #track = async ({ order, value }: Entry<Arrival>, write: Promise<void>): Promise<void> => {
    this.#mark(value, 'store');
    this.#busy++;
    try {
      await write;
    } catch (error) {
      this.#takeNothingAfter(order);
      this.fail(error);
    } finally {
      this.#busy--;
      this.moved.wake();
    }
  };

  async #outlast(setback: Setback, { key, order }: Entry<Arrival>): Promise<void> {
    if (!(await this.outlast(key, setback))) this.#takeNothingAfter(order - 1);
  }

  #finish(entry: Entry<Arrival>): void {
    this.window.finish(entry.value.ticket);
    this.#queue.release(entry);
  }

  #takeNothingAfter(order: number): void {
    this.#taking.through = Math.min(this.#taking.through, order);
  }

  #mark({ ticket }: Arrival, cause: Unfinished['cause']): void {
    ticket.value.cause = cause;
    ticket.value.since = Date.now();
    this.#show();
  }

  #show(): void {
    const { oldest, full } = this.window;
    const { work } = this.#tools;
    if (oldest) work.wait(full ? 'window' : this.#causeOf(oldest), oldest.change, this.#inFlight, oldest.since);
    else if (this.#busy === 0 && work.cause !== 'hook' && work.change) work.done(0);
  }

  /** Late calls hold up their own keys, and every key once they leave no slot. */
  #causeOf({ key, cause }: Unfinished): Unfinished['cause'] {
    const starved = cause === 'handler' && this.#inFlight === 0 && !this.#slots.isFree && this.#late.holdsAny;
    return starved || this.#late.holds(key) ? 'timed-out' : cause;
  }
}
