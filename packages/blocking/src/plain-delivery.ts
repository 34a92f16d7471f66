import { describeChange } from '@tailrace/core';
import type { Change, ChangeReader, DeliveryTools, FeedItem, WaitCause, Work } from '@tailrace/core';
import { Barriers } from './barriers.js';
import { Caller } from './calls/caller.js';
import type { DeliveryPlan } from './delivery-plan.js';
import { handlerFailed } from './handler-failed.js';
import { Turns } from './turns.js';

/** One change at a time, in the feed's order. It needs no keys and no window, which makes it the fastest way. */
export class PlainDelivery {
  readonly #plan: DeliveryPlan;
  readonly #reader: ChangeReader;
  readonly #caller: Caller;
  readonly #work: Work;
  readonly #barriers: Barriers;
  readonly #turns = new Turns();

  constructor(plan: DeliveryPlan, reader: ChangeReader, tools: DeliveryTools) {
    this.#plan = plan;
    this.#reader = reader;
    this.#caller = new Caller(reader, plan.retry, tools);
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

  /** Gives `false` when draining has left the work unfinished. */
  #handle(item: FeedItem): Promise<boolean> | boolean {
    if (item.kind !== 'changes') return this.#barriers.pass(item);
    if (item.changes.length > 0) return this.#oneByOne(item.changes);
    this.#work.quiet();
    return true;
  }

  async #oneByOne(changes: readonly Change[]): Promise<boolean> {
    const { handler, id, onFailure } = this.#plan;
    const { draining, ack } = this.#reader;
    const work = this.#work;
    const subject = { change: changes[0]!, show: (cause: WaitCause) => work.wait(cause, subject.change, 1) };
    for (const change of changes) {
      if (this.#turns.isLong(work.since)) await this.#turns.next();
      if (draining.aborted) return false;
      const { position } = change;
      subject.change = change;
      const called = this.#caller.call(handler!, change, subject);
      const outcome = called === 'done' ? called : await called;
      work.done(outcome === 'done' ? 1 : 0);
      if (outcome === 'cancelled') return false;
      if (outcome !== 'done') {
        this.#barriers.giveUp(
          handlerFailed(`the handler for ${describeChange(change)}`, id, outcome, onFailure),
          change,
        );
      }
      ack(position);
    }
    return true;
  }
}
