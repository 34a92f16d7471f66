import type { ChangeReader, ChangeRef, ChangesItem, FeedItem, TailraceError } from '@tailrace/core';
import { refOf, type DeliveryTools } from '@tailrace/core/internal';
import { Caller, type Callback } from './caller.js';
import type { BarrierPlan } from './delivery-plan.js';
import { handlerFailed } from './retry.js';
import { Waits } from './waits.js';

export type Barrier = Exclude<FeedItem, ChangesItem>;

/** Handles the feed's items that are not changes, for any model. The model must first finish all earlier changes. */
export class Barriers {
  readonly #plan: BarrierPlan;
  readonly #caller: Caller;
  readonly #tools: DeliveryTools;
  readonly #waits: Waits;

  /** A model that has other work in flight during a hook passes its own `waits`, and writes the status itself. */
  constructor(plan: BarrierPlan, reader: ChangeReader, tools: DeliveryTools, waits?: Waits) {
    this.#waits = waits ?? new Waits(() => this.#writeStatus());
    this.#plan = plan;
    this.#caller = new Caller(reader, plan.retry, tools);
    this.#tools = tools;
  }

  /** Whether the user has given a hook for this item. */
  hasHook({ kind }: Barrier): boolean {
    return (kind === 'gap' ? this.#plan.onGap : kind === 'snapshot' ? this.#plan.onSnapshot : undefined) !== undefined;
  }

  /** Resolves to `false` if a drain has left the item unfinished. */
  async pass(item: Barrier): Promise<boolean> {
    switch (item.kind) {
      case 'gap': {
        const { reason, database, collection } = item;
        const event = {
          reason,
          ...(database !== undefined && { database }),
          ...(collection !== undefined && { collection }),
        };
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

  /** Skips the change or throws the error, as `onFailure` says. It never parks. */
  giveUp(error: TailraceError, change: ChangeRef, onFailure = this.#plan.onFailure): void {
    if (onFailure !== 'skip') throw error;
    this.#tools.notify({ type: 'skipped', error, change: refOf(change) });
  }

  async #callHook<E>(name: string, hook: Callback<E> | undefined, event: E): Promise<boolean> {
    if (!hook) return true;
    using wait = this.#waits.begin(undefined);
    const options = { change: undefined, reportWait: wait.report };
    const outcome = await this.#caller.call((_, context) => hook({ ...event }, context), undefined, options);
    if (typeof outcome === 'object') throw handlerFailed(name, this.#plan.id, outcome, 'fail');
    return outcome === 'done';
  }

  #writeStatus(): void {
    const { oldest } = this.#waits;
    if (oldest) this.#tools.work.wait(oldest.cause, undefined, 0);
    else this.#tools.work.done(0);
  }
}
