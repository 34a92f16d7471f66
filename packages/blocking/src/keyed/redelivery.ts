import { Codec, isTailraceError, refOf, requireCapability } from '@tailrace/core';
import type { ChangeReader, DeliveryTools, Parked, Parking } from '@tailrace/core';
import type { Outcome } from '../calls/caller.js';
import { PATIENCE } from '../calls/retry.js';
import { lateCallOf } from '../calls/timeout.js';
import type { DeliveryPlan } from '../delivery-plan.js';
import type { Scheduler } from './scheduler.js';

/** Delivers dead letters, one at a time. New changes of their key wait meanwhile, so the letters run out. */
export class Redelivery {
  readonly #plan: DeliveryPlan;
  readonly #reader: ChangeReader;
  readonly #parking: Parking;
  readonly #scheduler: Scheduler;
  readonly #tools: DeliveryTools;

  constructor(plan: DeliveryPlan, reader: ChangeReader, parking: Parking, scheduler: Scheduler, tools: DeliveryTools) {
    this.#plan = plan;
    this.#reader = reader;
    this.#parking = parking;
    this.#scheduler = scheduler;
    this.#tools = tools;
  }

  async keepDelivering(): Promise<void> {
    const { ending } = this.#scheduler;
    while (!ending.aborted) {
      await this.#parking.rest(ending);
      if (!ending.aborted) await this.deliverDue();
    }
  }

  async deliverDue(): Promise<void> {
    for await (const key of this.#parking.due()) {
      await this.#scheduler.alone(key, () => this.#deliverKey(key));
      if (this.#scheduler.ending.aborted) return;
    }
  }

  async #deliverKey(key: string): Promise<void> {
    const { ending } = this.#scheduler;
    for (let letter; !ending.aborted && (letter = await this.#parking.first(key));) {
      const change = this.#codec.decode(letter.change, { lossy: true });
      const about = { type: 'dead-letter-settled', letter: letter.id, change: refOf(change) } as const;
      const outcome = await this.#deliver(letter);
      if (outcome === 'cancelled') return;
      if (outcome !== 'done') {
        await this.#parking.keep(letter, outcome);
        this.#tools.notify({ ...about, outcome: 'failed', error: outcome.error });
        if (lateCallOf(outcome.error)) this.#tools.work.wait('timed-out', change, 0);
        await this.#scheduler.outlast(key, outcome);
        return;
      }
      await this.#parking.remove(letter);
      this.#tools.work.handled++;
      this.#tools.notify({ ...about, outcome: 'handled' });
    }
  }

  async #deliver(letter: Parked): Promise<Outcome> {
    const { validate, retry } = this.#plan;
    let change;
    try {
      change = this.#codec.decode(letter.change);
    } catch (error) {
      if (isTailraceError(error, 'UNDECODABLE_CHANGE')) return { error, attempts: 0 };
      throw error;
    }
    const defect = await validate?.(change);
    if (defect) return { error: defect, attempts: 0 };
    if (this.#scheduler.ending.aborted) return 'cancelled';
    const { work } = this.#tools;
    return this.#scheduler.call(
      { changes: [change], letter, handled: 1 },
      {
        change,
        // It has a place to go back to, so it is not worth holding the others up for ever.
        mostAttempts: retry.attempts === Infinity ? PATIENCE : retry.attempts,
        show: (cause) => work.wait(cause, change, 1),
      },
    );
  }

  get #codec(): Codec {
    return requireCapability(this.#reader, Codec, 'A dead letter');
  }
}
