import { Codec, type Change, type ChangeReader, type FeedItem, type WaitCause } from '@tailrace/core';
import { describeChange, type DeliveryTools, type Work } from '@tailrace/core/internal';
import { Barriers } from './barriers.js';
import { Caller } from './calls/caller.js';
import type { Code } from './calls/code.js';
import type { DeliveryPlan } from './delivery-plan.js';
import { handlerFailed } from './handler-failed.js';
import { HeldChange } from './held-change.js';
import { Turns } from './turns.js';

/** One change at a time, in the feed's order. It needs no keys and no window, which makes it the fastest way. */
export class PlainDelivery {
  readonly #plan: DeliveryPlan;
  readonly #reader: ChangeReader;
  readonly #caller: Caller;
  readonly #codec: Codec | undefined;
  readonly #handler: Code<HeldChange>;
  readonly #work: Work;
  readonly #barriers: Barriers;
  readonly #turns = new Turns();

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

  /** Gives `false` when draining has left the work unfinished. */
  #handle(item: FeedItem): Promise<boolean> | boolean {
    if (item.kind !== 'changes') return this.#barriers.pass(item);
    if (item.changes.length > 0) return this.#oneByOne(item.changes);
    this.#work.quiet();
    return true;
  }

  async #oneByOne(changes: readonly Change[]): Promise<boolean> {
    const { id, onFailure } = this.#plan;
    const { draining, ack } = this.#reader;
    const work = this.#work;
    const subject = {
      change: undefined as HeldChange | undefined,
      show: (cause: WaitCause) => work.wait(cause, subject.change, 1),
    };
    for (const delivered of changes) {
      if (this.#turns.isLong(work.since)) await this.#turns.next();
      if (draining.aborted) return false;
      const change = (subject.change = new HeldChange(delivered, this.#codec));
      const called = this.#caller.call(this.#handler, change, subject);
      const outcome = called === 'done' ? called : await called;
      work.done(outcome === 'done' ? 1 : 0);
      if (outcome === 'cancelled') return false;
      if (outcome !== 'done') {
        this.#barriers.giveUp(
          handlerFailed(`the handler for ${describeChange(change)}`, id, outcome, onFailure),
          change,
        );
      }
      ack(change.position);
    }
    return true;
  }
}
