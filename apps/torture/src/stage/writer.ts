import { setTimeout as sleep } from 'node:timers/promises';
import type { Db, WriteConcernSettings } from 'mongodb';
import { REMOVAL, type Item, type Write } from '../check/evidence.js';
import type { Random } from '../random.js';

const LANES = 4;
const STEPS_A_KEY = 12;
const LONGEST_PAUSE_MS = 600;
/** Late, so that few wait behind it: dead letters are delivered one at a time, and before any new change. */
const POISONED_STEP = 10;
const POISONED_ONE_IN = 20;
const POISON_MS = 2000;

type Collection = 'items' | 'rare';

/** Writes all the time, and notes what became of each write. */
export class Writer {
  readonly writes: Record<Collection, Write[]> = { items: [], rare: [] };
  readonly #db: Db;
  readonly #random: Random;
  #serial = 0;
  #lanes: Promise<void>[] = [];
  #stopped = false;

  constructor(db: Db, random: Random) {
    this.#db = db;
    this.#random = random;
  }

  start(): void {
    this.#lanes = Array.from({ length: LANES }, async () => {
      while (!this.#stopped) await this.#writeOneKey();
    });
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await Promise.all(this.#lanes);
  }

  /** Returns the new keys, or throws if they are in doubt. */
  async insert(
    collection: Collection,
    prefix: string,
    count: number,
    writeConcern?: WriteConcernSettings,
  ): Promise<string[]> {
    const items = Array.from({ length: count }, (): Item => {
      const rank = ++this.#serial;
      return { _id: `${prefix}${rank}`, steps: [1], open: true, rank };
    });
    let acknowledged = false;
    try {
      await this.#db.collection<Item>(collection).insertMany(items, writeConcern && { writeConcern });
      acknowledged = writeConcern === undefined;
      return items.map(({ _id }) => _id);
    } finally {
      for (const { _id } of items) this.writes[collection].push({ key: _id, step: 1, acknowledged });
    }
  }

  /** Waits for the primary alone. */
  async writeUnreplicated(): Promise<void> {
    await this.insert('items', 'doomed-', 8, { w: 1, journal: true }).catch(() => {});
  }

  async #writeOneKey(): Promise<void> {
    const items = this.#db.collection<Item>('items');
    const _id = `item-${++this.#serial}`;
    let isCertain = true;
    for (let step = 1; step <= STEPS_A_KEY && !this.#stopped; step++) {
      const failsUntil = step === POISONED_STEP && this.#random(POISONED_ONE_IN) === 0 ? Date.now() + POISON_MS : 0;
      const $set = { open: this.#random(4) > 0, rank: ++this.#serial, failsUntil };
      if (!(await this.#note(_id, step, items.updateOne({ _id }, { $set, $push: { steps: step } }, { upsert: true }))))
        isCertain = false;
      // A third follow at once, so that one reply often holds several changes of a key.
      if (this.#random(3) > 0) await sleep(this.#random(LONGEST_PAUSE_MS));
    }
    // A document in doubt stays, as the proof of what was committed.
    if (isCertain && !this.#stopped && this.#random(2) === 0) await this.#note(_id, REMOVAL, items.deleteOne({ _id }));
  }

  async #note(key: string, step: number, write: Promise<unknown>): Promise<boolean> {
    const acknowledged = await write.then(
      () => true,
      () => false,
    );
    this.writes.items.push({ key, step, acknowledged });
    return acknowledged;
  }
}
