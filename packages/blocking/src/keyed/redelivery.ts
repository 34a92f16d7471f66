// Decides which dead letters are in hand.
//
//   due ──read──▶ active ──its letters are gone, or one has failed──▶ done
//                  ▲   │
//                  └───┘ the round is settled, and the key has more

import { Codec, requireCapability, type ChangeReader, type Parked, type Parking } from '@tailrace/core';
import { abortable, AbortScope, BYTE_LIMITS, Wakeup, type DeliveryTools } from '@tailrace/core/internal';
import type { DeliveryPlan } from '../delivery-plan.js';
import type { SchemaCheck } from '../schema-check.js';
import { keyOf } from './key.js';
import { LetterCalls, type Round } from './letter-calls.js';
import type { LetterWork, Scheduler } from './scheduler.js';

/** In hand at once, unless the calls can hold more. */
const MOST_LETTERS = 256;
/** A new change never waits for more of its key's letters than this. */
const FEW_LETTERS = 500;

interface ActiveKey {
  /** For the changes that wait for its letters. */
  readonly done: Wakeup;
  rounds: number;
  /** How many letters its last round began with. */
  inRound: number;
}

export interface RedeliveryTerms {
  readonly reader: ChangeReader;
  readonly parking: Parking;
  readonly scheduler: Scheduler;
  readonly schema: SchemaCheck | undefined;
  readonly tools: DeliveryTools;
}

export class Redelivery implements LetterWork {
  /** From the start, or from when a key is due, until nothing is due any more. */
  isBusy = true;
  readonly #plan: DeliveryPlan;
  readonly #terms: RedeliveryTerms;
  readonly #calls: LetterCalls;
  readonly #mostLetters: number;
  readonly #due = new Set<string>();
  readonly #active = new Map<string, ActiveKey>();
  /** The active keys that are between two rounds. */
  readonly #continuing = new Set<string>();
  readonly #changed = new Wakeup();
  #letters = 0;
  #bytes = 0;
  #onIdle: (() => void) | undefined;

  constructor(plan: DeliveryPlan, terms: RedeliveryTerms) {
    this.#plan = plan;
    this.#terms = terms;
    this.#calls = new LetterCalls(plan, { ...terms, codec: this.#codec, onSettled: this.#settle });
    const size = plan.batchHandler || plan.transactional ? plan.batch.size : 1;
    this.#mostLetters = Math.max(MOST_LETTERS, 2 * size * plan.concurrency);
  }

  /** Comes before any change is read, so that each key is held and a stored `discard()` has made its room. */
  async prepare(): Promise<void> {
    const { parking, scheduler } = this.#terms;
    using wait = scheduler.waits.begin(undefined);
    if (parking.size > 0) wait.show('store');
    await parking.regroup?.((change) => keyOf(change, this.#plan.keyBy, this.#codec()), scheduler.ending);
    if (!scheduler.ending.aborted) await this.#poll();
  }

  /** Delivers whatever becomes due, until all is ending. */
  async run(): Promise<void> {
    const { scheduler, tools } = this.#terms;
    const fail = (error: unknown) => scheduler.fail(error);
    if (this.isBusy) tools.work.dueLetters = this.#finished().finally(() => (tools.work.dueLetters = undefined));
    await Promise.all([this.#keepPolling().catch(fail), this.#keepReading().catch(fail), tools.work.dueLetters]);
  }

  take(): (() => Promise<void>) | undefined {
    return this.#calls.take();
  }

  /**
   * If every new change of a busy key were parked, its letters would never run out. But a change that waits holds the
   * position back, so it waits only when the end is near. Where it holds all later changes back too, that is only once
   * the key has needed a second round.
   */
  lastLettersOf(key: string): Promise<void> | undefined {
    const { parking, scheduler } = this.#terms;
    const active = this.#active.get(key);
    const count = parking.countOf?.(key) ?? 0;
    if (!active || scheduler.ending.aborted || count > FEW_LETTERS) return undefined;
    const isLast = this.#due.size === 0;
    const waits = this.#plan.sequential ? isLast && active.rounds > 1 : isLast || count <= active.inRound;
    return waits ? active.done.wait(scheduler.ending) : undefined;
  }

  readonly makesRoom = (): Promise<void> | undefined => {
    const { ending } = this.#terms.scheduler;
    return this.isBusy && !ending.aborted ? this.#changed.wait(ending) : undefined;
  };

  get #isIdle(): boolean {
    return this.#due.size === 0 && this.#active.size === 0;
  }

  async #finished(): Promise<void> {
    for (let wait; (wait = this.makesRoom());) await wait;
  }

  async #keepPolling(): Promise<void> {
    const { parking, scheduler } = this.#terms;
    while (!scheduler.ending.aborted) {
      // Once the last key is done it asks at once, since a request may have been waiting for that key.
      if (!this.isBusy || !this.#isIdle) {
        using resting = new AbortScope(scheduler.ending);
        this.#onIdle = () => resting.abort();
        await parking.rest(resting.signal);
      }
      if (!scheduler.ending.aborted) await this.#poll();
    }
  }

  async #poll(): Promise<void> {
    const { parking, scheduler } = this.#terms;
    const wasIdle = this.#isIdle;
    for await (const key of parking.due((each) => this.#active.has(each))) {
      if (!this.#active.has(key)) this.#due.add(key);
    }
    if (!scheduler.ending.aborted) this.isBusy = !wasIdle || !this.#isIdle;
    this.#changed.wake();
  }

  async #keepReading(): Promise<void> {
    const { ending } = this.#terms.scheduler;
    while (!ending.aborted) {
      const hasRoom = this.#letters <= this.#mostLetters / 2 && this.#bytes <= BYTE_LIMITS.batch / 2;
      if (hasRoom && this.#continuing.size + this.#due.size > 0) await this.#readRounds();
      else await this.#changed.wait(ending);
    }
  }

  async #readRounds(): Promise<void> {
    const { scheduler } = this.#terms;
    const room = this.#mostLetters - this.#letters;
    const continuing = takeFrom(this.#continuing, room);
    const keys = [...continuing, ...takeFrom(this.#due, room - continuing.length)];
    for (const key of keys) {
      if (!this.#active.has(key)) this.#active.set(key, { done: new Wakeup(), rounds: 0, inRound: 0 });
      this.#active.get(key)!.rounds++;
    }

    using wait = scheduler.waits.begin(undefined);
    wait.show('store');
    const found = await abortable(this.#read(keys, Math.floor(room / keys.length)), scheduler.ending).catch(
      (error: unknown) => (scheduler.ending.aborted ? undefined : Promise.reject(error)),
    );
    for (const key of found ? keys : []) {
      const letters = found!.get(key);
      if (letters === undefined) {
        // The byte limit came first. The key is done for now, so that its new changes do not wait for its turn.
        this.#due.add(key);
        this.#finish(key);
        continue;
      }
      this.#active.get(key)!.inRound = letters.length;
      if (letters.length === 0) this.#finish(key);
      const round = { key, left: letters.length, hasFailed: false };
      for (const letter of letters) {
        this.#calls.add(round, letter);
        this.#letters++;
        this.#bytes += letter.change.length;
      }
    }
    scheduler.moved.wake();
  }

  async #read(keys: readonly string[], each: number): Promise<ReadonlyMap<string, readonly Parked[]>> {
    const { parking } = this.#terms;
    if (parking.read) return parking.read(keys, { each, bytes: BYTE_LIMITS.batch - this.#bytes });
    const letter = await parking.first(keys[0]!);
    return new Map([[keys[0]!, letter ? [letter] : []]]);
  }

  readonly #settle = (round: Round, bytes: number): void => {
    this.#letters--;
    this.#bytes -= bytes;
    if (--round.left === 0) {
      if (round.hasFailed || !this.#terms.parking.holds(round.key)) this.#finish(round.key);
      else this.#continuing.add(round.key);
    }
    this.#changed.wake();
  };

  #finish(key: string): void {
    this.#active.get(key)!.done.wake();
    this.#active.delete(key);
    if (this.#isIdle) this.#onIdle?.();
  }

  readonly #codec = (): Codec => requireCapability(this.#terms.reader, Codec, 'A dead letter');
}

function takeFrom(keys: Set<string>, most: number): string[] {
  const taken: string[] = [];
  for (const key of keys) {
    if (taken.length >= most) break;
    taken.push(key);
    keys.delete(key);
  }
  return taken;
}
