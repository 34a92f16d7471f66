import { Codec, Parking, Positions, requireCapability } from '@tailrace/core';
import type { Change, ChangeReader, FeedItem, TailraceError } from '@tailrace/core';
import { abortable, batchAccount, type DeliveryTools } from '@tailrace/core/internal';
import { Barriers } from '../barriers.js';
import { batches } from '../batches.js';
import { isBatched, type DeliveryPlan } from '../delivery-plan.js';
import { HeldChange } from '../held-change.js';
import { failureWithoutCall } from '../retry.js';
import { SchemaCheck, type SchemaOutcome } from '../schema-check.js';
import { keyOf, storedKeyOf } from './key.js';
import type { KeyedChange } from './live-calls.js';
import { Redelivery } from './redelivery.js';
import { Scheduler } from './scheduler.js';

/**
 * While a change waits for its schema, the changes before it wait this long for it, so that their batch is not cut
 * short.
 */
const SCHEMA_LINGER_MS = 100;
/** How often a full window looks whether other holders have given memory back. */
const RECHECK_WINDOW_MS = 1000;

/** Feeds a reader's changes, and the dead letters that are due, to a scheduler. */
export class KeyedDelivery {
  readonly #plan: DeliveryPlan;
  readonly #reader: ChangeReader;
  readonly #tools: DeliveryTools;
  readonly #codec: Codec | undefined;
  readonly #home: string | undefined;
  readonly #parking: Parking | undefined;
  readonly #scheduler: Scheduler;
  readonly #barriers: Barriers;
  readonly #schema: SchemaCheck | undefined;

  constructor(plan: DeliveryPlan, reader: ChangeReader, tools: DeliveryTools) {
    this.#plan = plan;
    this.#reader = reader;
    this.#tools = tools;
    this.#codec = reader.capability(Codec);
    this.#home = reader.capability(Positions)?.scope;
    this.#parking =
      plan.onFailure === 'dead-letter'
        ? requireCapability(reader, Parking, 'A dead letter')
        : reader.capability(Parking);
    this.#scheduler = new Scheduler(plan, reader, tools, this.#parking);
    this.#barriers = new Barriers(plan, reader, tools, this.#scheduler.waits);
    const { validate } = plan;
    this.#schema = validate && new SchemaCheck({ ...plan, validate }, this.#scheduler.reader, tools);
  }

  async run(): Promise<void> {
    using scheduler = this.#scheduler;
    const fail = (error: unknown) => scheduler.fail(error);
    const parking = this.#parking;
    const dependencies = { reader: scheduler.reader, scheduler, schema: this.#schema, tools: this.#tools };
    const redelivery = (scheduler.deadLetters = parking && new Redelivery(this.#plan, { ...dependencies, parking }));
    let redelivering: Promise<void> | undefined;
    const feeding = (async () => {
      await redelivery?.prepare();
      redelivering = redelivery?.run();
      await this.#read();
      scheduler.drain();
    })().catch(fail);
    await scheduler.run();
    await feeding;
    await redelivering;
  }

  async #read(): Promise<void> {
    const { items } = this.#reader;
    const { draining, reader } = this.#scheduler;
    const limits = { ...this.#plan.batch, finishing: this.#tools.finishing };
    const source = isBatched(this.#plan)
      ? batches(items, limits, batchAccount(reader, reader.signal), this.#bytesOf)
      : items;
    const iterator = source[Symbol.asyncIterator]();
    while (!draining.aborted) {
      let next;
      try {
        next = await abortable(iterator.next(), draining);
      } catch (error) {
        if (error === draining.reason) break;
        // Handle the changes that came before the feed's error. Otherwise each restart would fail before it had handled
        // them.
        await this.#awaitEmptyWindow();
        throw error;
      }
      if (next.done) {
        await this.#awaitEmptyWindow();
        return;
      }
      if (await this.#accept(next.value)) this.#scheduler.live.window.pass(next.value.position);
      else break;
    }
    // Not awaited, because after a failure the iterator may be waiting for the source, which ends only when this run
    // does.
    iterator.return?.().catch(() => {});
  }

  /** This and the methods below resolve to `false` if a drain has left their work unfinished. */
  async #accept(item: FeedItem): Promise<boolean> {
    if (item.kind === 'undecodable' && item.lossy) return this.#checkAndAdd([item.lossy], item.error);
    if (item.kind !== 'changes') return (await this.#awaitEmptyWindow()) && this.#barriers.pass(item);
    if (item.changes.length > 0) return this.#checkAndAdd(item.changes, undefined);
    if (!this.#tools.work.cause) this.#tools.work.quiet();
    return true;
  }

  async #checkAndAdd(changes: readonly Change[], undecodable: TailraceError | undefined): Promise<boolean> {
    const scheduler = this.#scheduler;
    const { draining } = scheduler;
    while (!scheduler.live.needsChanges && !draining.aborted) await this.#waitForRoom();

    // The keys are read first, because a schema may change or drop their fields.
    const keyedChanges = changes.map((change) => this.#withKey(change, undecodable));
    const schema = undecodable ? undefined : this.#schema;
    if (!schema) return this.#add(keyedChanges);

    const checked: KeyedChange[] = [];
    for (const keyed of keyedChanges) {
      if (draining.aborted) return false;
      const wait = scheduler.waits.begin(keyed.change);
      let outcome = schema.check(keyed.change, wait.report);
      if (outcome instanceof Promise) {
        outcome = await this.#addDuring(
          outcome.finally(() => wait[Symbol.dispose]()),
          checked,
        );
      }
      if (outcome === 'cancelled') return false;
      keyed.failure = outcome;
      checked.push(keyed);
    }
    return this.#add(checked);
  }

  #withKey(change: Change, undecodable: TailraceError | undefined): KeyedChange {
    const { keyBy } = this.#plan;
    const key = keyOf(change, keyBy, this.#codec, this.#home);
    return {
      key,
      storedKey: storedKeyOf(change, key, keyBy, this.#codec, this.#home),
      change: new HeldChange(change, this.#codec),
      bytes: this.#bytesOf(change),
      failure: undecodable && failureWithoutCall(undecodable),
    };
  }

  /** While a change waits for its schema, moves the changes before it from `checked` to the queue. */
  async #addDuring(outcome: Promise<SchemaOutcome>, checked: KeyedChange[]): Promise<SchemaOutcome> {
    let adding: Promise<boolean> | undefined;
    const add = () => void (adding = this.#add(checked.splice(0)));
    const timer = isBatched(this.#plan) ? setTimeout(add, SCHEMA_LINGER_MS) : add();
    try {
      return await outcome;
    } finally {
      clearTimeout(timer);
      await adding;
    }
  }

  async #add(keyedChanges: readonly KeyedChange[]): Promise<boolean> {
    const { draining, changed, live } = this.#scheduler;
    const { window } = live;
    const now = Date.now();
    for (const keyed of keyedChanges) {
      while (window.full && !draining.aborted) await this.#waitForRoom();
      if (draining.aborted) return false;
      live.add(keyed, now);
    }
    changed.wake();
    return !draining.aborted;
  }

  #waitForRoom(): Promise<void> {
    const { live, changed, draining } = this.#scheduler;
    if (!live.window.full) return changed.wait(draining);
    // The scheduler must begin what has been added, and report the window, which other holders may have made full.
    changed.wake();
    return changed.wait(draining, RECHECK_WINDOW_MS);
  }

  readonly #bytesOf = (change: Change): number => this.#codec?.size(change) ?? 0;

  async #awaitEmptyWindow(): Promise<boolean> {
    const { live, changed, draining } = this.#scheduler;
    while (live.window.oldest && !draining.aborted) await changed.wait(draining);
    return !draining.aborted;
  }
}
