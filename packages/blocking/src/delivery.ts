import { setImmediate as nextTurn } from 'node:timers/promises';
import { describeChange } from '@tailrace/core';
import type { Change, ChangeReader, Deliver, DeliveryTools, FeedItem, Work } from '@tailrace/core';
import { Barriers } from './barriers.js';
import { batches } from './batches.js';
import { Caller, type Outcome } from './caller.js';
import { deliveryPlanOf, type DeliveryPlan, type ToAwaitable } from './delivery-plan.js';
import { handlerFailed } from './handler-failed.js';
import type { HandlerContext, SubscribeOptions } from './subscribe-options.js';

/** Handlers that never wait for I/O would otherwise keep saves, signals and the rest of the program from running. */
const LONGEST_TURN_MS = 50;

/**
 * Checks the delivery options, and returns what carries them out for each reader. With `toAwaitable`, another model
 * says how to wait for what its handlers return.
 */
export function deliveryOf(options: SubscribeOptions, toAwaitable?: ToAwaitable): Deliver {
  const plan = deliveryPlanOf(options, toAwaitable);
  return (reader, tools) => new Delivery(plan, reader, tools).run();
}

/** One call at a time, in the feed's order. A position is acknowledged only after all before it. */
class Delivery {
  readonly #plan: DeliveryPlan;
  readonly #reader: ChangeReader;
  readonly #caller: Caller;
  readonly #work: Work;
  readonly #barriers: Barriers;
  #turnBegan = Date.now();

  constructor(plan: DeliveryPlan, reader: ChangeReader, tools: DeliveryTools) {
    this.#plan = plan;
    this.#reader = reader;
    this.#caller = new Caller(reader, plan.retry, tools);
    this.#work = tools.work;
    this.#barriers = new Barriers(plan, reader, tools);
  }

  async run(): Promise<void> {
    const { items, draining, ack } = this.#reader;
    for await (const item of this.#plan.batchHandler ? batches(items, this.#plan.batch) : items) {
      if (draining.aborted || !(await this.#handle(item))) return;
      ack(item.position);
    }
  }

  /** This and the methods below give `false` when draining has left the work unfinished. */
  #handle(item: FeedItem): Promise<boolean> | boolean {
    if (item.kind !== 'changes') return this.#barriers.pass(item);
    if (item.changes.length > 0)
      return this.#plan.batchHandler ? this.#together(item.changes) : this.#oneByOne(item.changes);
    this.#work.quiet();
    return true;
  }

  async #oneByOne(changes: readonly Change[]): Promise<boolean> {
    const handler = this.#plan.handler!;
    const { draining, ack } = this.#reader;
    for (const change of changes) {
      if (this.#turnIsLong()) await this.#yieldTurn();
      if (draining.aborted) return false;
      const { position } = change;
      const called = this.#caller.call(handler, change, change, 1);
      const outcome = called === 'done' ? called : await called;
      if (!this.#conclude(outcome, change, 1)) return false;
      ack(position);
    }
    return true;
  }

  async #together(changes: readonly Change[]): Promise<boolean> {
    if (this.#turnIsLong()) await this.#yieldTurn();
    if (this.#reader.draining.aborted) return false;
    const { position } = changes.at(-1)!;
    // Each attempt gets its own array, in case the last one emptied or sorted it.
    const handler = (batch: readonly Change[], context: HandlerContext) =>
      this.#plan.batchHandler!([...batch], context);
    const outcome = await this.#caller.call(handler, changes, changes[0], changes.length);
    if (typeof outcome === 'object' && this.#plan.onFailure === 'skip' && changes.length > 1) {
      // Only the change that fails alone is skipped, never its neighbours.
      const half = Math.ceil(changes.length / 2);
      return (await this.#together(changes.slice(0, half))) && this.#together(changes.slice(half));
    }
    if (!this.#conclude(outcome, changes[0]!, changes.length)) return false;
    this.#reader.ack(position);
    return true;
  }

  #conclude(outcome: Outcome, first: Change, count: number): boolean {
    this.#work.done(outcome === 'done' ? count : 0);
    if (typeof outcome === 'object') {
      const call = `the handler for ${count > 1 ? `${count} changes from ` : ''}${describeChange(first)}`;
      this.#barriers.giveUp(handlerFailed(call, this.#plan.id, outcome, this.#plan.onFailure), first);
    }
    return outcome !== 'cancelled';
  }

  #turnIsLong(): boolean {
    return Math.abs(this.#work.since - this.#turnBegan) > LONGEST_TURN_MS;
  }

  async #yieldTurn(): Promise<void> {
    await nextTurn();
    this.#turnBegan = Date.now();
  }
}
