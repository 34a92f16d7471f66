import { isTailraceError, type Codec, type HandlerFailure, type Parked, type Parking } from '@tailrace/core';
import { BYTE_LIMITS, refOf, type DeliveryTools } from '@tailrace/core/internal';
import type { Outcome } from '../calls/caller.js';
import { attemptsOfBatch, PATIENCE } from '../calls/retry.js';
import { lateCallOf } from '../calls/timeout.js';
import type { DeliveryPlan } from '../delivery-plan.js';
import { HeldChange } from '../held-change.js';
import type { SchemaCheck } from '../schema-check.js';
import type { Wait } from '../waits.js';
import { LONGEST_TRANSACTION_MS } from './handling.js';
import { KeyedQueue, type Entry } from './keyed-queue.js';
import type { Scheduler } from './scheduler.js';
import { MOST_RESTING } from './slots.js';

/** The letters of one key that were read together. */
export interface Round {
  readonly key: string;
  /** Those that are not settled yet. */
  left: number;
  /** One has failed, so those behind it stay parked. */
  hasFailed: boolean;
}

interface Job {
  readonly letter: Parked;
  readonly bytes: number;
  readonly round: Round;
  /** Set once the letter has been decoded and the schema has answered. */
  change?: HeldChange;
  /** Why the handler must not get it. */
  defect?: HandlerFailure | undefined;
}

export interface LetterTerms {
  readonly scheduler: Scheduler;
  readonly parking: Parking;
  readonly codec: () => Codec;
  readonly schema: SchemaCheck | undefined;
  readonly tools: DeliveryTools;
  /** A letter is out of hand, and the store has what became of it. */
  readonly onSettled: (round: Round, bytes: number) => void;
}

/** Hands the dead letters that have been read to the handler: keys side by side, and each key in order. */
export class LetterCalls {
  readonly #plan: DeliveryPlan;
  readonly #terms: LetterTerms;
  readonly #queue = new KeyedQueue<Job>();
  /** A letter has a place to go back to, so it is not worth retrying for ever. */
  readonly #mostAttempts: number;
  readonly #mostSize: number;
  #size: number;
  #resting = 0;

  constructor(plan: DeliveryPlan, terms: LetterTerms) {
    const { batchHandler, transactional, batch, retry } = plan;
    this.#plan = plan;
    this.#terms = terms;
    this.#mostAttempts = retry.attempts === Infinity ? PATIENCE : retry.attempts;
    const takesMany = transactional ? terms.parking.read !== undefined : batchHandler !== undefined;
    this.#mostSize = takesMany ? batch.size : 1;
    this.#size = batchHandler ? this.#mostSize : 1;
  }

  add(round: Round, letter: Parked): void {
    this.#queue.add(round.key, { letter, bytes: letter.change.length, round });
  }

  /** The next piece of work, to be done in a slot. */
  take(): (() => Promise<void>) | undefined {
    if (this.#queue.ready === 0 || this.#resting >= Math.max(MOST_RESTING, this.#plan.concurrency)) return undefined;
    const batch = this.#queue.take({ size: this.#size, bytes: BYTE_LIMITS.batch, through: Infinity, isApart });
    return batch.length > 0 ? () => this.#deliver(batch) : undefined;
  }

  async #deliver(batch: Entry<Job>[]): Promise<void> {
    const { scheduler, tools, onSettled } = this.#terms;
    const first = batch[0]!;
    if (first.value.round.hasFailed) {
      this.#queue.release(first);
      return onSettled(first.value.round, first.value.bytes);
    }
    for (const { value } of batch) if (!value.change && !(await this.#open(value))) return;
    if (batch.length > 1 && batch.some(isApart)) return this.#queue.putBack(batch);

    using wait = scheduler.waits.begin(first.value.change);
    const outcome = first.value.defect ?? (await this.#call(batch, wait));
    if (outcome === 'cancelled') return;
    if (outcome === 'done') {
      for (const entry of batch) this.#queue.release(entry);
      return scheduler.track(this.#remove(batch.map(({ value }) => value)));
    }

    if (lateCallOf(outcome.error)) wait.show('timed-out');
    const outlasted = scheduler.calls.outlast('letters', first.key, outcome);
    if (batch.length > 1) {
      tools.notify({
        type: 'batch-split',
        size: batch.length,
        error: outcome.error,
        change: refOf(first.value.change!),
      });
      await outlasted;
      return this.#queue.putBack(batch, Math.ceil(batch.length / 2));
    }
    first.value.round.hasFailed = true;
    scheduler.track(this.#keep(first.value, outcome, outlasted));
    await outlasted;
    this.#queue.release(first);
  }

  /** Decodes the letter and asks the schema. Gives `false` if all was ending first. */
  async #open(job: Job): Promise<boolean> {
    const { scheduler, schema } = this.#terms;
    const codec = this.#terms.codec();
    try {
      job.change = new HeldChange(codec.decode(job.letter.change), codec);
    } catch (error) {
      if (!isTailraceError(error, 'UNDECODABLE_CHANGE')) throw error;
      job.change = new HeldChange(codec.decode(job.letter.change, { lossy: true }), codec);
      job.defect = { error, attempts: 0 };
      return true;
    }
    using wait = scheduler.waits.begin(job.change);
    const verdict = await schema?.check(job.change, wait.show, this.#mostAttempts);
    if (verdict === 'cancelled') return false;
    job.defect = verdict?.setback;
    return !scheduler.ending.aborted;
  }

  async #call(batch: readonly Entry<Job>[], { show }: Wait): Promise<Outcome> {
    const [first, ...others] = batch.map(({ value }) => value.letter);
    const changes = batch.map(({ value }) => value.change!);
    const divisible = batch.length > 1;
    const began = performance.now();
    const outcome = await this.#terms.scheduler.calls.call(
      { changes, letter: { ...first!, others }, handled: batch.length },
      {
        change: changes[0],
        divisible,
        mostAttempts: divisible ? attemptsOfBatch(batch[0]!.limit) : this.#mostAttempts,
        show,
        rest: (_, wait) => this.#rest(wait),
      },
    );
    if (this.#plan.handler && outcome === 'done') this.#resize(batch.length, performance.now() - began);
    return outcome;
  }

  /** A transaction cannot end before its last letter, so it takes as many as the last one would have had time for. */
  #resize(letters: number, ms: number): void {
    const fitting = Math.floor((letters * LONGEST_TRANSACTION_MS) / 2 / Math.max(ms, 1));
    this.#size = Math.max(1, Math.min(fitting, 2 * this.#size, this.#mostSize));
  }

  /** Letters that fail again must not keep live changes from beginning, so they are counted apart from those. */
  async #rest(wait: Promise<void>): Promise<void> {
    // The wait may be for a call that has timed out, which nothing may pass.
    if (this.#plan.sequential && this.#terms.scheduler.calls.late.running > 0) return wait;
    this.#resting++;
    await this.#terms.scheduler.calls.slots.lend('letters', wait);
    this.#resting--;
  }

  async #remove(jobs: readonly Job[]): Promise<void> {
    const { scheduler, parking, tools, onSettled } = this.#terms;
    using wait = scheduler.waits.begin(jobs[0]!.change);
    wait.show('store');
    await Promise.all(jobs.map(({ letter }) => parking.remove(letter)));
    for (const { letter, change, round, bytes } of jobs) {
      tools.work.handled++;
      tools.notify({ type: 'dead-letter-settled', letter: letter.id, change: refOf(change!), outcome: 'handled' });
      onSettled(round, bytes);
    }
  }

  async #keep(
    { letter, change, round, bytes }: Job,
    setback: HandlerFailure,
    outlasted: Promise<boolean>,
  ): Promise<void> {
    const { scheduler, parking, tools, onSettled } = this.#terms;
    {
      using wait = scheduler.waits.begin(change);
      wait.show('store');
      await parking.keep(letter, setback);
    }
    const { error } = setback;
    tools.notify({ type: 'dead-letter-settled', letter: letter.id, change: refOf(change!), outcome: 'failed', error });
    await outlasted;
    onSettled(round, bytes);
  }
}

function isApart({ value }: Entry<Job>): boolean {
  return value.round.hasFailed || value.defect !== undefined;
}
