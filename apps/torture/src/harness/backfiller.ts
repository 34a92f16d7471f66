import { Mutex } from '@tailrace/core/internal';
import type { Tailrace } from '@tailrace/starter';
import { isOpen } from '../check/backfill-outcomes.js';
import type { BackfillReport, Selection } from '../check/evidence.js';
import { seeded } from '../random.js';
import { drawTurn, LANES, optionsOf, type Turn } from './backfill-plan.js';
import type { Journal } from './journal.js';
import type { Poller } from './poller.js';
import type { Writer } from './writer.js';

interface BackfillerDependencies {
  readonly operator: Tailrace;
  readonly writer: Writer;
  readonly journal: Journal;
  /** Its bound is the longest that a subscription's backfills may make no progress. */
  readonly poller: Poller;
  readonly fail: (error: unknown) => void;
}

/** Asks for backfills all the time, as an operator would, and notes in the journal what `describe` says of each. */
export class Backfiller {
  readonly #seed: number;
  readonly #dependencies: BackfillerDependencies;
  /** By id, the last state of each backfill that the journal has. */
  readonly #states = new Map<string, BackfillReport['state']>();
  /** By subscription, a lock that is held during a request. */
  readonly #requests = new Map(LANES.flat(2).map((by) => [by, new Mutex()]));
  #isStopped = false;
  #lanes: Promise<void>[] = [];

  constructor(seed: number, dependencies: BackfillerDependencies) {
    this.#seed = seed;
    this.#dependencies = dependencies;
  }

  start(): void {
    const { writer, fail } = this.#dependencies;
    const seeds = seeded(~this.#seed);
    this.#lanes = LANES.map(async (kinds) => {
      const random = seeded(seeds(2 ** 31));
      for (let turn = random(kinds.length); !this.#isStopped; turn++) {
        const keys = writer.writes.items.map(({ key }) => key);
        await this.#take(drawTurn(random, kinds[turn % kinds.length]!, keys));
      }
    });
    for (const lane of this.#lanes) lane.catch(fail);
  }

  /** Asks for no more, and waits until those that were asked for have ended. */
  async stop(): Promise<void> {
    this.#isStopped = true;
    await Promise.all(this.#lanes);
  }

  /** Notes the backfills of every subscription once more, since a loss of the store can reopen one that had ended. */
  async reportAll(): Promise<void> {
    const { poller } = this.#dependencies;
    await Promise.all([...this.#requests.keys()].map((by) => poller.retry('a description', () => this.#report(by))));
  }

  /** Cancels the subscription's backfills, and asks for no other until `call` has ended. */
  withNoneOpen(by: string, call: () => Promise<unknown>): Promise<void> {
    return this.#requests.get(by)!.run(async () => {
      const { backfills } = await this.#dependencies.operator.admin(by).describe();
      for (const { id } of backfills.filter(isOpen)) await this.#cancel(by, id);
      await call();
    });
  }

  async #take({ by, selections, cancels }: Turn): Promise<void> {
    const { poller } = this.#dependencies;
    const ids: string[] = [];
    for (const selection of selections)
      ids.push(await poller.retry(`a backfill of ${by}`, () => this.#request(by, selection)));

    let toCancel = cancels === undefined ? undefined : ids[cancels];
    for (let progress = ''; ;) {
      const open = await poller.retry(`the backfills of ${by} to advance`, async () => {
        const now = await this.#report(by, ids);
        if (JSON.stringify(now) === progress) throw new Error(progress);
        return now;
      });
      if (open.length === 0) return;
      progress = JSON.stringify(open);
      if (!open.some(({ id }) => id === toCancel) || open[0]!.state === 'queued') continue;
      // A cancellation may fail during a fault, and is then tried again after the next progress.
      await this.#cancel(by, toCancel!).then(
        () => (toCancel = undefined),
        () => {},
      );
    }
  }

  #request(by: string, selection: Selection): Promise<string> {
    const { operator, journal } = this.#dependencies;
    return this.#requests.get(by)!.run(async () => {
      const sentAt = Date.now();
      const backfill = await operator.admin(by).backfill(optionsOf(selection));
      journal.append({ type: 'backfill-requested', by, backfill, selection, sentAt, storedAt: Date.now() });
      return backfill;
    });
  }

  async #cancel(by: string, backfill: string): Promise<void> {
    const { operator, journal } = this.#dependencies;
    journal.append({ type: 'backfill-cancelling', backfill });
    await operator.admin(by).cancelBackfill(backfill);
  }

  /** Notes each state that is new, and returns the backfills that have not ended. The list must have the `expected` ids. */
  async #report(by: string, expected: readonly string[] = []) {
    const { operator, journal } = this.#dependencies;
    const { backfills } = await operator.admin(by).describe();
    const missing = expected.filter((id) => !backfills.some((each) => each.id === id));
    const states = [...backfills, ...missing.map((id) => ({ id, state: 'missing' as const, error: undefined }))];
    for (const { id, state, error } of states) {
      if (this.#states.get(id) === state) continue;
      this.#states.set(id, state);
      journal.append({ type: 'backfill-reported', by, backfill: id, state, error, time: Date.now() });
    }
    return backfills.filter(isOpen).map(({ id, state, rows }) => ({ id, state, rows }));
  }
}
