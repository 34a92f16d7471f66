// Finds the keys whose dead letters are due, and reads those letters from the store a page at a time.
//
//   due ──read──▶ active ──its letters are gone, or one has failed──▶ done
//                  ▲   │
//                  └───┘ the page is settled, and the key has more

import { Codec, Positions, requireCapability, type ChangeReader, type Parked, type Parking } from '@tailrace/core';
import {
  abortable,
  AbortScope,
  batchAccount,
  batchBytesOf,
  Wakeup,
  type DeliveryTools,
  type MemoryAccount,
} from '@tailrace/core/internal';
import { changesPerCall, type DeliveryPlan } from '../delivery-plan.js';
import type { SchemaCheck } from '../schema-check.js';
import { DeadLetterCalls, type Page } from './dead-letter-calls.js';
import { keyOf } from './key.js';
import type { DeadLetterSource, SchedulerContext } from './scheduling.js';

/** The most letters to have in memory, unless the concurrent calls can hold more. */
const MAX_LETTERS = 256;
/** If its key has more dead letters than this, a new change is parked behind them and never waits for them. */
const MAX_LETTERS_TO_WAIT_FOR = 500;

interface ActiveKey {
  /** Wakes the live changes that wait for the key's letters. */
  readonly done: Wakeup;
  pagesRead: number;
  /** How many letters its last page had. */
  lastPageSize: number;
}

export interface RedeliveryDependencies {
  readonly reader: ChangeReader;
  readonly parking: Parking;
  readonly scheduler: SchedulerContext;
  readonly schema: SchemaCheck | undefined;
  readonly tools: DeliveryTools;
}

export class Redelivery implements DeadLetterSource {
  /** True at the start and whenever a key becomes due, until a poll finds that nothing is due any more. */
  isBusy = true;
  readonly #plan: DeliveryPlan;
  readonly #dependencies: RedeliveryDependencies;
  readonly #calls: DeadLetterCalls;
  readonly #maxLetters: number;
  readonly #due = new Set<string>();
  readonly #active = new Map<string, ActiveKey>();
  /** The active keys that are between two pages. */
  readonly #continuing = new Set<string>();
  readonly #changed = new Wakeup();
  /** Holds the letters that are not settled, and room for those that are being read. */
  readonly #account: MemoryAccount;
  #letters = 0;
  #onIdle: (() => void) | undefined;

  constructor(plan: DeliveryPlan, dependencies: RedeliveryDependencies) {
    this.#plan = plan;
    this.#dependencies = dependencies;
    const { reader } = dependencies;
    this.#account = batchAccount(reader, reader.signal);
    this.#calls = new DeadLetterCalls(plan, {
      ...dependencies,
      batchBytes: batchBytesOf(reader),
      codec: this.#codec,
      onSettled: this.#settle,
    });
    this.#maxLetters = Math.max(MAX_LETTERS, 2 * changesPerCall(plan) * plan.concurrency);
  }

  /**
   * Must finish before any change is read. By then each letter is filed under the key that live changes have, and a
   * stored `discard()` has freed its room.
   */
  async prepare(): Promise<void> {
    const { parking, scheduler } = this.#dependencies;
    using wait = scheduler.waits.begin(undefined);
    if (parking.size > 0) wait.report('store');
    const home = this.#dependencies.reader.capability(Positions)?.scope;
    await parking.regroup?.((change) => keyOf(change, this.#plan.keyBy, this.#codec(), home), scheduler.draining);
    if (!scheduler.draining.aborted) await this.#poll();
  }

  /** Delivers whatever becomes due, until the scheduler drains. */
  async run(): Promise<void> {
    const { scheduler, tools } = this.#dependencies;
    const fail = (error: unknown) => scheduler.fail(error);
    if (this.isBusy) tools.work.dueLetters = this.#awaitNotBusy().finally(() => (tools.work.dueLetters = undefined));
    await Promise.all([this.#keepPolling().catch(fail), this.#keepReading().catch(fail), tools.work.dueLetters]);
  }

  take(): (() => Promise<void>) | undefined {
    return this.#calls.take();
  }

  /**
   * If every new change of a busy key were parked, the key's letters would never run out, so a change must sometimes
   * wait for them instead. But a change that waits holds the position back, so it waits only when few letters are left.
   * In sequential delivery it holds all later changes back too, so there it waits only once the key has needed a second
   * page.
   */
  waitForLastLetters(key: string): Promise<void> | undefined {
    const { parking, scheduler } = this.#dependencies;
    const active = this.#active.get(key);
    const count = parking.countOf?.(key) ?? 0;
    if (!active || scheduler.draining.aborted || count > MAX_LETTERS_TO_WAIT_FOR) return undefined;
    const isLast = this.#due.size === 0;
    const waits = this.#plan.sequential ? isLast && active.pagesRead > 1 : isLast || count <= active.lastPageSize;
    return waits ? active.done.wait(scheduler.draining) : undefined;
  }

  waitForRoom(): Promise<void> | undefined {
    const { draining } = this.#dependencies.scheduler;
    return this.isBusy && !draining.aborted ? this.#changed.wait(draining) : undefined;
  }

  get #isIdle(): boolean {
    return this.#due.size === 0 && this.#active.size === 0;
  }

  async #awaitNotBusy(): Promise<void> {
    for (let wait; (wait = this.waitForRoom());) await wait;
  }

  async #keepPolling(): Promise<void> {
    const { parking, scheduler } = this.#dependencies;
    while (!scheduler.draining.aborted) {
      // Once the last key is done, poll again at once, since a stored request may have been waiting for that key.
      if (!this.isBusy || !this.#isIdle) {
        using pollInterval = new AbortScope(scheduler.draining);
        this.#onIdle = () => pollInterval.abort();
        await parking.rest(pollInterval.signal);
      }
      if (!scheduler.draining.aborted) await this.#poll();
    }
  }

  async #poll(): Promise<void> {
    const { parking, scheduler } = this.#dependencies;
    const wasIdle = this.#isIdle;
    for await (const key of parking.due((each) => this.#active.has(each))) {
      if (!this.#active.has(key)) this.#due.add(key);
    }
    if (!scheduler.draining.aborted) this.isBusy = !wasIdle || !this.#isIdle;
    this.#changed.wake();
  }

  async #keepReading(): Promise<void> {
    const { draining } = this.#dependencies.scheduler;
    while (!draining.aborted) {
      const hasRoom = this.#letters <= this.#maxLetters / 2 && this.#account.held <= this.#account.limit / 2;
      if (hasRoom && this.#continuing.size + this.#due.size > 0) await this.#readPages();
      else await this.#changed.wait(draining);
    }
  }

  async #readPages(): Promise<void> {
    const { scheduler } = this.#dependencies;
    const room = this.#maxLetters - this.#letters;
    const continuing = takeFrom(this.#continuing, room);
    const keys = [...continuing, ...takeFrom(this.#due, room - continuing.length)];
    for (const key of keys) {
      if (!this.#active.has(key)) this.#active.set(key, { done: new Wakeup(), pagesRead: 0, lastPageSize: 0 });
      this.#active.get(key)!.pagesRead++;
    }

    using wait = scheduler.waits.begin(undefined);
    wait.report('store');
    const bytes = Math.max(1, Math.floor(this.#account.limit - this.#account.held));
    this.#account.add(bytes);
    const limits = { each: Math.floor(room / keys.length), bytes };
    const found = await abortable(this.#read(keys, limits), scheduler.draining).catch((error: unknown) =>
      scheduler.draining.aborted ? undefined : Promise.reject(error),
    );
    this.#account.release(bytes);
    for (const key of found ? keys : []) {
      const letters = found!.get(key);
      if (letters === undefined) {
        // The read reached its byte limit before it came to this key, so the key goes back into the queue. If it stayed
        // active, its new changes would have to wait for the next read.
        this.#due.add(key);
        this.#finish(key);
        continue;
      }
      this.#active.get(key)!.lastPageSize = letters.length;
      if (letters.length === 0) this.#finish(key);
      const page = { key, unsettled: letters.length, hasFailed: false };
      for (const letter of letters) {
        this.#calls.add(page, letter);
        this.#letters++;
        this.#account.add(letter.change.length);
      }
    }
    scheduler.changed.wake();
  }

  async #read(
    keys: readonly string[],
    limits: { each: number; bytes: number },
  ): Promise<ReadonlyMap<string, readonly Parked[]>> {
    const { parking } = this.#dependencies;
    if (parking.read) return parking.read(keys, limits);
    const letter = await parking.first(keys[0]!);
    return new Map([[keys[0]!, letter ? [letter] : []]]);
  }

  readonly #settle = (page: Page, bytes: number): void => {
    this.#letters--;
    this.#account.release(bytes);
    if (--page.unsettled === 0) {
      if (page.hasFailed || !this.#dependencies.parking.holds(page.key)) this.#finish(page.key);
      else this.#continuing.add(page.key);
    }
    this.#changed.wake();
  };

  #finish(key: string): void {
    this.#active.get(key)!.done.wake();
    this.#active.delete(key);
    if (this.#isIdle) this.#onIdle?.();
  }

  readonly #codec = (): Codec => requireCapability(this.#dependencies.reader, Codec, 'A dead letter');
}

function takeFrom(keys: Set<string>, max: number): string[] {
  const taken: string[] = [];
  for (const key of keys) {
    if (taken.length >= max) break;
    taken.push(key);
    keys.delete(key);
  }
  return taken;
}
