import { Parking, refOf, requireCapability } from '@tailrace/core';
import type { ChangeReader, Notify, Setback, TailraceError } from '@tailrace/core';
import type { DeliveryPlan } from '../delivery-plan.js';
import type { Arrival } from './job.js';
import type { Entry } from './keyed-queue.js';
import type { Window } from './window.js';

export interface SidingTerms {
  readonly window: Window;
  readonly notify: Notify;
  /** The entry is unfinished until `write` has resolved. What this gives never rejects. */
  readonly track: (entry: Entry<Arrival>, write: Promise<void>) => Promise<void>;
}

/** Where a change goes that the handler cannot have or has failed: it is skipped, parked, or fatal. */
export class Siding {
  readonly #plan: DeliveryPlan;
  readonly #parking: Parking | undefined;
  readonly #terms: SidingTerms;

  constructor(plan: DeliveryPlan, reader: ChangeReader, terms: SidingTerms) {
    this.#plan = plan;
    this.#terms = terms;
    this.#parking =
      plan.onFailure === 'dead-letter'
        ? requireCapability(reader, Parking, 'A dead letter')
        : reader.capability(Parking);
  }

  /** Whether it comes here without a call: it has a defect, or its key has a dead letter. */
  wants(key: string, { defect }: Arrival): boolean {
    return defect !== undefined || this.#parking?.holds(key) === true;
  }

  async take(entry: Entry<Arrival>): Promise<void> {
    const { key, value } = entry;
    if (!this.#parking?.holds(key)) await this.giveUp(entry, value.defect!, { error: value.defect, attempts: 0 });
    else if (this.#parking.isReplay(key, value.change)) this.#terms.window.finish(value.ticket);
    else await this.#park(entry, undefined, undefined);
  }

  async giveUp(entry: Entry<Arrival>, error: TailraceError, setback: Setback): Promise<void> {
    const { onFailure } = this.#plan;
    if (onFailure === 'fail') throw error;
    if (onFailure === 'dead-letter') return this.#park(entry, error, setback);
    this.#terms.notify({ type: 'skipped', error, change: refOf(entry.value.change) });
    this.#terms.window.finish(entry.value.ticket);
  }

  /** Others go on during the write, except under `transactional`, where their commit would store a position past it. */
  async #park(entry: Entry<Arrival>, error: TailraceError | undefined, setback: Setback | undefined): Promise<void> {
    const { change, position, ticket } = entry.value;
    const { mostLetters, transactional } = this.#plan;
    const { window, notify, track } = this.#terms;
    const terms = { max: mostLetters, position: transactional ? position : undefined };
    const write = this.#parking!.park(entry.key, change, setback, terms).then(() => {
      notify({ type: 'dead-lettered', ...(error && { error }), change: refOf(change) });
      window.finish(ticket);
    });
    const parked = track(entry, write);
    if (transactional) await parked;
  }
}
