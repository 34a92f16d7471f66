import { requireCapability, Transactions, type ChangeReader, type HandlerFailure } from '@tailrace/core';
import type { DeliveryTools, Wakeup } from '@tailrace/core/internal';
import { Caller, type Outcome, type Subject } from '../calls/caller.js';
import type { Code } from '../calls/code.js';
import { lateCallOf } from '../calls/timeout.js';
import type { DeliveryPlan } from '../delivery-plan.js';
import { handlingOf, type Load } from './handling.js';
import { LateCalls } from './late-calls.js';
import { Slots, type Use } from './slots.js';

/** A partition's calls of the handler, which live changes and dead letters share. */
export class Calls {
  /** The changes that are in a call, or wait to be tried again. */
  inFlight = 0;
  readonly slots: Slots;
  readonly late: LateCalls;
  readonly #plan: DeliveryPlan;
  readonly #ending: AbortSignal;
  readonly #caller: Caller;
  readonly #handling: Code<Load>;

  constructor(plan: DeliveryPlan, reader: ChangeReader, tools: DeliveryTools, moved: Wakeup) {
    const transactions = plan.transactional
      ? requireCapability(reader, Transactions, 'transactional: true')
      : undefined;
    const isTransient = transactions && ((error: unknown) => transactions.isTransient(error));
    this.slots = new Slots(plan.concurrency, moved);
    this.late = new LateCalls(moved);
    this.#plan = plan;
    this.#ending = reader.draining;
    this.#caller = new Caller({ ...reader, isTransient }, plan.retry, tools);
    this.#handling = handlingOf(plan, { ...reader, transactions, onLate: (call) => void this.late.watch(call) });
  }

  async call(load: Load, subject: Subject): Promise<Outcome> {
    this.inFlight += load.changes.length;
    try {
      return await this.#caller.call(this.#handling, load, subject);
    } finally {
      this.inFlight -= load.changes.length;
    }
  }

  /** A key's next call waits for one that has timed out. Gives `false` if all was ending first. */
  async outlast(use: Use, key: string, { error }: HandlerFailure): Promise<boolean> {
    const call = lateCallOf(error);
    if (!call) return true;
    const wait = this.late.outlast(key, call, this.#ending);
    if (!this.#plan.sequential) await this.slots.rest(use, wait);
    return wait;
  }
}
