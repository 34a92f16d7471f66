import { Parking, requireCapability, type ChangeReader, type Notify, type ParkOptions } from '@tailrace/core';
import { refOf } from '@tailrace/core/internal';
import type { DeliveryPlan } from '../delivery-plan.js';
import type { Defect } from '../schema-check.js';
import type { Arrival } from './job.js';
import type { Entry } from './keyed-queue.js';
import type { Window } from './window.js';

export interface SidingTerms {
  readonly window: Window;
  readonly notify: Notify;
  /** The entry is unfinished until `write` has resolved. What this gives never rejects. */
  readonly track: (entry: Entry<Arrival>, write: Promise<void>) => Promise<void>;
  /** Lets no later change begin during `wait`, while dead letters go on. */
  readonly stall: (wait: Promise<void>) => Promise<void>;
  readonly makesRoom: ParkOptions['makesRoom'];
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
    if (!this.#parking?.holds(key)) await this.giveUp(entry, value.defect!);
    // It may have been in a batch that failed, so its fields are put back.
    else if (this.#parking.isReplay(key, value.change.forCall())) this.#terms.window.finish(value.ticket);
    else await this.#park(entry, undefined);
  }

  async giveUp(entry: Entry<Arrival>, defect: Defect): Promise<void> {
    const { error } = defect;
    const { onFailure } = this.#plan;
    if (onFailure === 'fail') throw error;
    if (onFailure === 'dead-letter') return this.#park(entry, defect);
    this.#terms.notify({ type: 'skipped', error, change: refOf(entry.value.change) });
    this.#terms.window.finish(entry.value.ticket);
  }

  /** Others go on during the write, except under `transactional`, where their commit would store a position past it. */
  async #park(entry: Entry<Arrival>, defect: Defect | undefined): Promise<void> {
    const { change, storedKey, ticket } = entry.value;
    const { mostLetters, transactional } = this.#plan;
    const { window, notify, track, stall, makesRoom } = this.#terms;
    const terms = { max: mostLetters, position: transactional ? change.position : undefined, storedKey, makesRoom };
    const write = this.#parking!.park(entry.key, change.delivered, defect?.setback, terms).then(() => {
      notify({ type: 'dead-lettered', ...(defect && { error: defect.error }), change: refOf(change) });
      window.finish(ticket);
    });
    const parked = track(entry, write);
    if (transactional) await stall(parked);
  }
}
