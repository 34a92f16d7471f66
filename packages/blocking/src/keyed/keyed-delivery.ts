import { Codec, Parking, type Change, type ChangeReader, type FeedItem, type TailraceError } from '@tailrace/core';
import { abortable, type DeliveryTools } from '@tailrace/core/internal';
import { Barriers } from '../barriers.js';
import { batches } from '../batches.js';
import type { DeliveryPlan } from '../delivery-plan.js';
import { HeldChange } from '../held-change.js';
import { defectOf, SchemaCheck, type SchemaVerdict } from '../schema-check.js';
import type { Admission } from './job.js';
import { keyOf, storedKeyOf } from './key.js';
import { Redelivery } from './redelivery.js';
import { Scheduler } from './scheduler.js';

/** How long the changes before one that waits for its schema stay back, so that their batch is not cut short. */
const LONGEST_GATHER_MS = 100;

/** Feeds a reader's changes, and the dead letters that are due, to a scheduler. */
export class KeyedDelivery {
  readonly #plan: DeliveryPlan;
  readonly #reader: ChangeReader;
  readonly #tools: DeliveryTools;
  readonly #codec: Codec | undefined;
  readonly #scheduler: Scheduler;
  readonly #barriers: Barriers;
  readonly #schema: SchemaCheck | undefined;

  constructor(plan: DeliveryPlan, reader: ChangeReader, tools: DeliveryTools) {
    this.#plan = plan;
    this.#reader = reader;
    this.#tools = tools;
    this.#codec = reader.capability(Codec);
    this.#scheduler = new Scheduler(plan, reader, tools);
    this.#barriers = new Barriers(plan, reader, tools, this.#scheduler.waits);
    const { validate } = plan;
    this.#schema = validate && new SchemaCheck({ ...plan, validate }, this.#scheduler.reader, tools);
  }

  async run(): Promise<void> {
    using scheduler = this.#scheduler;
    const fail = (error: unknown) => scheduler.fail(error);
    const parking = this.#reader.capability(Parking);
    const terms = { reader: this.#reader, scheduler, schema: this.#schema, tools: this.#tools };
    const redelivery = (scheduler.letters = parking && new Redelivery(this.#plan, { ...terms, parking }));
    let redelivering: Promise<void> | undefined;
    const feeding = (async () => {
      await redelivery?.prepare();
      redelivering = redelivery?.run();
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
    const iterator = (batchHandler || transactional ? batches(items, batch, this.#bytesOf) : items)[
      Symbol.asyncIterator
    ]();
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
    if (!this.#tools.work.cause) this.#tools.work.quiet();
    return true;
  }

  async #admit(changes: readonly Change[], undecodable: TailraceError | undefined): Promise<boolean> {
    const scheduler = this.#scheduler;
    const { ending, moved } = scheduler;
    while (!scheduler.hungry && !ending.aborted) await moved.wait(ending);

    // The keys are read first, because a schema may change or drop their fields.
    const admissions = changes.map((change) => this.#admissionOf(change, undecodable));
    const schema = undecodable ? undefined : this.#schema;
    if (!schema) return this.#add(admissions);

    const checked: Admission[] = [];
    for (const admission of admissions) {
      if (ending.aborted) return false;
      const wait = scheduler.waits.begin(admission.change);
      let verdict = schema.check(admission.change, wait.show);
      if (verdict instanceof Promise) {
        verdict = await this.#addDuring(
          verdict.finally(() => wait[Symbol.dispose]()),
          checked,
        );
      }
      if (verdict === 'cancelled') return false;
      admission.defect = verdict;
      checked.push(admission);
    }
    return this.#add(checked);
  }

  #admissionOf(change: Change, undecodable: TailraceError | undefined): Admission {
    const { keyBy } = this.#plan;
    const key = keyOf(change, keyBy, this.#codec);
    return {
      key,
      storedKey: storedKeyOf(change, key, keyBy, this.#codec),
      change: new HeldChange(change, this.#codec),
      bytes: this.#bytesOf(change),
      defect: undecodable && defectOf(undecodable),
    };
  }

  /** Hands on the changes that are `checked` while a later one waits for its schema, and empties that list. */
  async #addDuring(verdict: Promise<SchemaVerdict>, checked: Admission[]): Promise<SchemaVerdict> {
    const { batchHandler, transactional } = this.#plan;
    let adding: Promise<boolean> | undefined;
    const add = () => void (adding = this.#add(checked.splice(0)));
    const timer = batchHandler || transactional ? setTimeout(add, LONGEST_GATHER_MS) : add();
    try {
      return await verdict;
    } finally {
      clearTimeout(timer);
      await adding;
    }
  }

  async #add(admissions: readonly Admission[]): Promise<boolean> {
    const scheduler = this.#scheduler;
    const { ending, moved, window } = scheduler;
    const now = Date.now();
    for (const admission of admissions) {
      if (window.full) moved.wake();
      while (window.full && !ending.aborted) await moved.wait(ending);
      if (ending.aborted) return false;
      scheduler.add(admission, now);
    }
    moved.wake();
    return !ending.aborted;
  }

  readonly #bytesOf = (change: Change): number => this.#codec?.size(change) ?? 0;

  async #emptied(): Promise<boolean> {
    const { window, moved, ending } = this.#scheduler;
    while (window.oldest && !ending.aborted) await moved.wait(ending);
    return !ending.aborted;
  }
}
