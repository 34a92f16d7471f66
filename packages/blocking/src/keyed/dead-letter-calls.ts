import { isTailraceError, type Codec, type HandlerFailure, type Parked, type Parking } from '@tailrace/core';
import { refOf, type DeliveryTools } from '@tailrace/core/internal';
import { lateCallOf, type Outcome } from '../caller.js';
import type { DeliveryPlan } from '../delivery-plan.js';
import { HeldChange } from '../held-change.js';
import { FAILURE_THRESHOLD, maxAttemptsOfBatch } from '../retry.js';
import type { SchemaCheck } from '../schema-check.js';
import type { Wait } from '../waits.js';
import { MAX_TRANSACTION_MS } from './handler-calls.js';
import { KeyedQueue, type Entry } from './keyed-queue.js';
import type { SchedulerContext } from './scheduling.js';
import { MAX_IN_BACKOFF } from './slots.js';

/** The dead letters of one key that were read from the store together. */
export interface Page {
  readonly key: string;
  /** How many are not settled yet. */
  unsettled: number;
  /** Set once one has failed. Those after it then stay parked. */
  hasFailed: boolean;
}

interface QueuedLetter {
  readonly letter: Parked;
  readonly bytes: number;
  readonly page: Page;
  /** Set once the letter has been decoded and the schema has answered. */
  change?: HeldChange;
  /** Set if the handler must not get it. */
  failure?: HandlerFailure | undefined;
}

export interface DeadLetterCallsDependencies {
  readonly scheduler: SchedulerContext;
  readonly parking: Parking;
  readonly codec: () => Codec;
  readonly schema: SchemaCheck | undefined;
  readonly tools: DeliveryTools;
  readonly batchBytes: number;
  /** Called when a letter is no longer in flight, and the store has recorded its outcome. */
  readonly onSettled: (page: Page, bytes: number) => void;
}

/** Hands the dead letters that have been read to the handler: keys side by side, and each key in order. */
export class DeadLetterCalls {
  readonly #plan: DeliveryPlan;
  readonly #dependencies: DeadLetterCallsDependencies;
  readonly #queue = new KeyedQueue<QueuedLetter>();
  /** Never endless, because a letter that keeps failing can stay parked. */
  readonly #maxAttempts: number;
  readonly #maxSize: number;
  #size: number;
  #inBackoff = 0;

  constructor(plan: DeliveryPlan, dependencies: DeadLetterCallsDependencies) {
    const { batchHandler, transactional, batch, retry } = plan;
    this.#plan = plan;
    this.#dependencies = dependencies;
    this.#maxAttempts = retry.attempts === Infinity ? FAILURE_THRESHOLD : retry.attempts;
    const takesMany = transactional ? dependencies.parking.read !== undefined : batchHandler !== undefined;
    this.#maxSize = takesMany ? batch.size : 1;
    this.#size = batchHandler ? this.#maxSize : 1;
  }

  add(page: Page, letter: Parked): void {
    this.#queue.add(page.key, { letter, bytes: letter.change.length, page });
  }

  take(): (() => Promise<void>) | undefined {
    if (this.#queue.ready === 0 || this.#inBackoff >= Math.max(MAX_IN_BACKOFF, this.#plan.concurrency))
      return undefined;
    const batch = this.#queue.take({
      size: this.#size,
      bytes: this.#dependencies.batchBytes,
      maxOrder: Infinity,
      mustBeAlone,
    });
    return batch.length > 0 ? () => this.#deliver(batch) : undefined;
  }

  async #deliver(batch: Entry<QueuedLetter>[]): Promise<void> {
    const { scheduler, tools, onSettled } = this.#dependencies;
    const first = batch[0]!;
    if (first.value.page.hasFailed) {
      this.#queue.release(first);
      return onSettled(first.value.page, first.value.bytes);
    }
    for (const { value } of batch) if (!value.change && !(await this.#decodeAndCheck(value))) return;
    if (batch.length > 1 && batch.some(mustBeAlone)) return this.#queue.putBack(batch);

    using wait = scheduler.waits.begin(first.value.change);
    const outcome = first.value.failure ?? (await this.#call(batch, wait));
    if (outcome === 'cancelled') return;
    if (outcome === 'done') {
      for (const entry of batch) this.#queue.release(entry);
      return scheduler.track(this.#remove(batch.map(({ value }) => value)));
    }

    if (lateCallOf(outcome.error)) wait.report('timed-out');
    const lateCall = scheduler.calls.awaitLateCall('dead-letters', first.key, outcome);
    if (batch.length > 1) {
      tools.notify({
        type: 'batch-split',
        size: batch.length,
        error: outcome.error,
        change: refOf(first.value.change!),
      });
      await lateCall;
      return this.#queue.putBack(batch, Math.ceil(batch.length / 2));
    }
    first.value.page.hasFailed = true;
    scheduler.track(this.#keep(first.value, outcome, lateCall));
    await lateCall;
    this.#queue.release(first);
  }

  /** Decodes the letter and asks the schema. Resolves to `false` if a drain has begun. */
  async #decodeAndCheck(queued: QueuedLetter): Promise<boolean> {
    const { scheduler, schema } = this.#dependencies;
    const codec = this.#dependencies.codec();
    try {
      queued.change = new HeldChange(codec.decode(queued.letter.change), codec);
    } catch (error) {
      if (!isTailraceError(error, 'UNDECODABLE_CHANGE')) throw error;
      queued.change = new HeldChange(codec.decode(queued.letter.change, { lossy: true }), codec);
      queued.failure = { error, attempts: 0 };
      return true;
    }
    using wait = scheduler.waits.begin(queued.change);
    const outcome = await schema?.check(queued.change, wait.report, this.#maxAttempts);
    if (outcome === 'cancelled') return false;
    queued.failure = outcome?.stored;
    return !scheduler.draining.aborted;
  }

  async #call(batch: readonly Entry<QueuedLetter>[], wait: Wait): Promise<Outcome> {
    const [first, ...others] = batch.map(({ value }) => value.letter);
    const changes = batch.map(({ value }) => value.change!);
    const splittable = batch.length > 1;
    const began = performance.now();
    const outcome = await this.#dependencies.scheduler.calls.call(
      { changes, letter: { ...first!, others }, handled: batch.length },
      {
        change: changes[0],
        splittable,
        maxAttempts: splittable ? maxAttemptsOfBatch(batch[0]!.sizeLimit) : this.#maxAttempts,
        reportWait: wait.report,
        wrapBackoff: (_, backoff) => this.#releaseSlotDuring(backoff),
      },
    );
    if (this.#plan.handler && outcome === 'done') this.#resize(batch.length, performance.now() - began);
    return outcome;
  }

  /**
   * A transaction cannot commit before its last letter, so its size must keep it short. The next one takes as many
   * letters as fit into half of `MAX_TRANSACTION_MS` at the pace of this one, and at most twice as many as before.
   */
  #resize(letters: number, ms: number): void {
    const fitting = Math.floor((letters * MAX_TRANSACTION_MS) / 2 / Math.max(ms, 1));
    this.#size = Math.max(1, Math.min(fitting, 2 * this.#size, this.#maxSize));
  }

  /** Letters in backoff have their own count, so that they cannot keep live changes from beginning. */
  async #releaseSlotDuring(wait: Promise<void>): Promise<void> {
    // The wait may be for a call that has timed out. In sequential delivery nothing may overtake that, so keep the
    // slot.
    if (this.#plan.sequential && this.#dependencies.scheduler.calls.late.running > 0) return wait;
    this.#inBackoff++;
    await this.#dependencies.scheduler.calls.slots.releaseDuring('dead-letters', wait);
    this.#inBackoff--;
  }

  async #remove(letters: readonly QueuedLetter[]): Promise<void> {
    const { scheduler, parking, tools, onSettled } = this.#dependencies;
    using wait = scheduler.waits.begin(letters[0]!.change);
    wait.report('store');
    await Promise.all(letters.map(({ letter }) => parking.remove(letter)));
    for (const { letter, change, page, bytes } of letters) {
      tools.work.handled++;
      tools.notify({ type: 'dead-letter-settled', letter: letter.id, change: refOf(change!), outcome: 'handled' });
      onSettled(page, bytes);
    }
  }

  async #keep(
    { letter, change, page, bytes }: QueuedLetter,
    failure: HandlerFailure,
    lateCall: Promise<boolean>,
  ): Promise<void> {
    const { scheduler, parking, tools, onSettled } = this.#dependencies;
    {
      using wait = scheduler.waits.begin(change);
      wait.report('store');
      await parking.keep(letter, failure);
    }
    const { error } = failure;
    tools.notify({ type: 'dead-letter-settled', letter: letter.id, change: refOf(change!), outcome: 'failed', error });
    await lateCall;
    onSettled(page, bytes);
  }
}

function mustBeAlone({ value }: Entry<QueuedLetter>): boolean {
  return value.page.hasFailed || value.failure !== undefined;
}
