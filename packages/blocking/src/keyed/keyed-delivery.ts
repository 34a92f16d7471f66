import { abortable, Codec, Parking } from '@tailrace/core';
import type { Change, ChangeReader, DeliveryTools, FeedItem, TailraceError } from '@tailrace/core';
import { Barriers } from '../barriers.js';
import { batches } from '../batches.js';
import { isThenable } from '../calls/code.js';
import type { DeliveryPlan } from '../delivery-plan.js';
import { keyOf } from './key.js';
import { Redelivery } from './redelivery.js';
import { Scheduler } from './scheduler.js';

/** Feeds a reader's changes, and the dead letters that are due, to a scheduler. */
export class KeyedDelivery {
  readonly #plan: DeliveryPlan;
  readonly #reader: ChangeReader;
  readonly #tools: DeliveryTools;
  readonly #codec: Codec | undefined;
  readonly #scheduler: Scheduler;
  readonly #barriers: Barriers;

  constructor(plan: DeliveryPlan, reader: ChangeReader, tools: DeliveryTools) {
    this.#plan = plan;
    this.#reader = reader;
    this.#tools = tools;
    this.#codec = reader.capability(Codec);
    this.#scheduler = new Scheduler(plan, reader, tools);
    this.#barriers = new Barriers(plan, reader, tools);
  }

  async run(): Promise<void> {
    using scheduler = this.#scheduler;
    const fail = (error: unknown) => scheduler.fail(error);
    const parking = this.#reader.capability(Parking);
    const redelivery = parking && new Redelivery(this.#plan, this.#reader, parking, scheduler, this.#tools);
    let redelivering: Promise<void> | undefined;
    const feeding = (async () => {
      // Requests go first. With the dead letters full, the next bad change would end the run ahead of them.
      await redelivery?.deliverDue();
      redelivering = redelivery?.keepDelivering().catch(fail);
      await this.#read();
      scheduler.end();
    })().catch(fail);
    await scheduler.run();
    await feeding;
    await redelivering;
  }

  async #read(): Promise<void> {
    const { items } = this.#reader;
    const { batchHandler, transactional, batch } = this.#plan;
    const { ending } = this.#scheduler;
    const iterator = (batchHandler || transactional ? batches(items, batch) : items)[Symbol.asyncIterator]();
    while (!ending.aborted) {
      let next;
      try {
        next = await abortable(iterator.next(), ending);
      } catch (error) {
        if (error === ending.reason) break;
        // The changes before a failure are still to be handled, or each restart would fail ahead of them.
        await this.#emptied();
        throw error;
      }
      if (next.done) {
        await this.#emptied();
        return;
      }
      if (await this.#accept(next.value)) this.#scheduler.window.pass(next.value.position);
      else break;
    }
    // Not awaited: after a failure it may be waiting for the source, which ends only with the run.
    iterator.return?.().catch(() => {});
  }

  /** This and the methods below give `false` when the work is left unfinished. */
  async #accept(item: FeedItem): Promise<boolean> {
    if (item.kind === 'undecodable' && item.lossy) return this.#admit([item.lossy], item.error);
    if (item.kind !== 'changes') return (await this.#emptied()) && this.#barriers.pass(item);
    if (item.changes.length > 0) return this.#admit(item.changes, undefined);
    if (!this.#scheduler.window.oldest) this.#tools.work.quiet();
    return true;
  }

  async #admit(changes: readonly Change[], undecodable: TailraceError | undefined): Promise<boolean> {
    const scheduler = this.#scheduler;
    const { ending, moved, window } = scheduler;
    const { keyBy, validate } = this.#plan;
    while (!scheduler.hungry && !ending.aborted) await moved.wait(ending);

    // The key is read first, because a schema may change or drop its field.
    const keys = changes.map((change) => keyOf(change, keyBy, this.#codec));
    const defects = [];
    for (const change of validate && !undecodable ? changes : []) {
      const defect = validate!(change);
      defects.push(isThenable(defect) ? await defect : defect);
    }

    const now = Date.now();
    for (const [index, change] of changes.entries()) {
      if (window.full) moved.wake();
      while (window.full && !ending.aborted) await moved.wait(ending);
      if (ending.aborted) return false;
      scheduler.add(keys[index]!, change, this.#codec?.size(change) ?? 0, undecodable ?? defects[index], now);
    }
    moved.wake();
    return true;
  }

  async #emptied(): Promise<boolean> {
    const { window, moved, ending } = this.#scheduler;
    while (window.oldest && !ending.aborted) await moved.wait(ending);
    return !ending.aborted;
  }
}
