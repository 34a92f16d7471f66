import type { ChangeReader, ChangeRef, ChangesItem, FeedItem, TailraceError } from '@tailrace/core';
import { refOf, type DeliveryTools } from '@tailrace/core/internal';
import { Caller } from './calls/caller.js';
import type { Code } from './calls/code.js';
import type { BarrierPlan } from './delivery-plan.js';
import { handlerFailed } from './handler-failed.js';
import { Waits } from './waits.js';

export type Barrier = Exclude<FeedItem, ChangesItem>;

/** Deals with the items that are not changes, for any model. The model first finishes all that came before. */
export class Barriers {
  readonly #plan: BarrierPlan;
  readonly #caller: Caller;
  readonly #tools: DeliveryTools;
  readonly #waits: Waits;

  /** A model that has other work in hand during a hook gives the `waits` from which it makes its status. */
  constructor(plan: BarrierPlan, reader: ChangeReader, tools: DeliveryTools, waits?: Waits) {
    this.#waits = waits ?? new Waits(() => this.#show());
    this.#plan = plan;
    this.#caller = new Caller(reader, plan.retry, tools);
    this.#tools = tools;
  }

  /** Whether any of the user's code will see it. */
  hasHook({ kind }: Barrier): boolean {
    return (kind === 'gap' ? this.#plan.onGap : kind === 'snapshot' ? this.#plan.onSnapshot : undefined) !== undefined;
  }

  /** `false`: draining has left it unfinished. */
  async pass(item: Barrier): Promise<boolean> {
    switch (item.kind) {
      case 'gap': {
        const event = { reason: item.reason, ...(item.collection !== undefined && { collection: item.collection }) };
        this.#tools.notify({ type: 'gap', ...event, rebuilds: item.rebuilds === true });
        return this.#callHook('onGap', this.#plan.onGap, event);
      }
      case 'snapshot':
        return this.#callHook('onSnapshot', this.#plan.onSnapshot, { phase: item.phase, snapshotId: item.snapshotId });
      case 'undecodable':
        this.giveUp(item.error, item.change);
        return true;
    }
  }

  /** Applies `onFailure`, for a change that is not to be parked. */
  giveUp(error: TailraceError, change: ChangeRef): void {
    if (this.#plan.onFailure !== 'skip') throw error;
    this.#tools.notify({ type: 'skipped', error, change: refOf(change) });
  }

  async #callHook<E>(name: string, hook: Code<E> | undefined, event: E): Promise<boolean> {
    if (!hook) return true;
    using wait = this.#waits.begin(undefined);
    const subject = { change: undefined, show: wait.show };
    const outcome = await this.#caller.call((_, context) => hook({ ...event }, context), undefined, subject);
    if (typeof outcome === 'object') throw handlerFailed(name, this.#plan.id, outcome, 'fail');
    return outcome === 'done';
  }

  #show(): void {
    const { oldest } = this.#waits;
    if (oldest) this.#tools.work.wait(oldest.cause, undefined, 0);
    else this.#tools.work.done(0);
  }
}
