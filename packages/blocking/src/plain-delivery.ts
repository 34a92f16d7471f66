import { Codec, type Change, type ChangeReader, type FeedItem, type WaitCause } from '@tailrace/core';
import { describeChange, type DeliveryTools, type Work } from '@tailrace/core/internal';
import { Barriers } from './barriers.js';
import { Caller, isCancelled, TimeSlice, type Callback } from './caller.js';
import type { DeliveryPlan } from './delivery-plan.js';
import { HeldChange } from './held-change.js';
import { handlerFailed } from './retry.js';

/**
 * Delivers one change at a time, in the feed's order. It needs no keys and no window, so it is the fastest delivery.
 */
export class PlainDelivery {
  readonly #plan: DeliveryPlan;
  readonly #reader: ChangeReader;
  readonly #caller: Caller;
  readonly #codec: Codec | undefined;
  readonly #handler: Callback<HeldChange>;
  readonly #work: Work;
  readonly #barriers: Barriers;
  readonly #timeSlice = new TimeSlice();

  constructor(plan: DeliveryPlan, reader: ChangeReader, tools: DeliveryTools) {
    this.#plan = plan;
    this.#reader = reader;
    this.#caller = new Caller(reader, plan.retry, tools);
    this.#codec = reader.capability(Codec);
    const handler = plan.handler!;
    this.#handler = (change, context) => handler(change.forCall(), context);
    this.#work = tools.work;
    this.#barriers = new Barriers(plan, reader, tools);
  }

  async run(): Promise<void> {
    const { items, draining, ack } = this.#reader;
    for await (const item of items) {
      if (draining.aborted || !(await this.#handle(item))) return;
      ack(item.position);
    }
  }

  /** Gives `false` if a drain has left the item unfinished. */
  #handle(item: FeedItem): Promise<boolean> | boolean {
    if (item.kind !== 'changes') return this.#barriers.pass(item);
    if (item.changes.length > 0) return this.#oneByOne(item.changes);
    this.#work.quiet();
    return true;
  }

  async #oneByOne(changes: readonly Change[]): Promise<boolean> {
    const { id } = this.#plan;
    const { draining, ack } = this.#reader;
    const work = this.#work;
    const options = {
      change: undefined as HeldChange | undefined,
      reportWait: (cause: WaitCause) => work.wait(cause, options.change, 1),
      isCancelledRow: (): boolean => isCancelled(this.#reader, options.change!),
    };
    for (const delivered of changes) {
      if (this.#timeSlice.isUsedUp(work.since)) await this.#timeSlice.yield();
      if (draining.aborted) return false;
      const change = (options.change = new HeldChange(delivered, this.#codec));
      const called = this.#caller.call(this.#handler, change, options);
      const outcome = called === 'done' ? called : await called;
      work.done(outcome === 'done' ? 1 : 0);
      if (outcome === 'cancelled') return false;
      if (outcome !== 'done') {
        const onFailure = options.isCancelledRow() ? 'skip' : this.#plan.onFailure;
        const error = handlerFailed(`the handler for ${describeChange(change)}`, id, outcome, onFailure);
        this.#barriers.giveUp(error, change, onFailure);
      }
      ack(change.position);
    }
    return true;
  }
}
