import { setTimeout as sleep } from 'node:timers/promises';
import type { ClientSession, Db, WriteConcernSettings } from 'mongodb';
import { LAST_STEP, REMOVAL, type Item, type Write } from '../check/evidence.js';
import { SLOWDOWN, type Mode } from '../settings.js';
import type { Random } from '../random.js';
import { canMove, firstZoneOf, nextZone, shardKeysOf } from './shard-key.js';

const WORKERS = 4;
const LONGEST_PAUSE_MS = 600;
/**
 * The step at which the handler of `parking` may throw. It is a late one so that few changes are parked behind it, since
 * dead letters are delivered one at a time and before any new change.
 */
const POISONED_STEP = 10;
const POISONED_ONE_IN = 20;
const POISON_MS = 2000;
const SHARD_KEY_ONE_IN = 8;

type Collection = 'items' | 'rare';

/** Writes all the time, and notes what became of each write. */
export class Writer {
  readonly writes: Record<Collection, Write[]> = { items: [], rare: [] };
  readonly #db: Db;
  readonly #random: Random;
  readonly #mode: Mode;
  #serial = 0;
  #workers: Promise<void>[] = [];
  #stopped = false;

  constructor(db: Db, random: Random, mode: Mode) {
    this.#db = db;
    this.#random = random;
    this.#mode = mode;
  }

  start(): void {
    this.#workers = Array.from({ length: WORKERS }, async () => {
      while (!this.#stopped) await this.#writeOneKey();
    });
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await Promise.all(this.#workers);
  }

  /** Returns the new keys, or throws if they are in doubt. */
  async insert(
    collection: Collection,
    prefix: string,
    count: number,
    { writeConcern, failsUntil = 0 }: { writeConcern?: WriteConcernSettings; failsUntil?: number } = {},
  ): Promise<string[]> {
    const items = Array.from({ length: count }, (): Item => {
      const rank = ++this.#serial;
      return { _id: `${prefix}${rank}`, steps: [1], open: true, rank, failsUntil, ...shardKeysOf(firstZoneOf(rank)) };
    });
    let acknowledged = false;
    try {
      await this.#db
        .collection<Item>(collection)
        .insertMany(items, { ordered: false, ...(writeConcern && { writeConcern }) });
      acknowledged = writeConcern === undefined;
      return items.map(({ _id }) => _id);
    } finally {
      for (const { _id } of items) this.writes[collection].push({ key: _id, step: 1, acknowledged });
    }
  }

  /** Inserts documents that only the primary has to acknowledge, so that they can be rolled back. */
  async writeUnreplicated(): Promise<void> {
    await this.insert('items', 'doomed-', 8, { writeConcern: { w: 1, journal: true } }).catch(() => {});
  }

  /** Inserts a document that the handler of `parking` refuses for a while. */
  async writePoisoned(): Promise<void> {
    await this.insert('items', 'poisoned-', 1, { failsUntil: Date.now() + POISON_MS });
  }

  async #writeOneKey(): Promise<void> {
    const items = this.#db.collection<Item>('items');
    const _id = `item-${++this.#serial}`;
    let zone = firstZoneOf(this.#serial);
    let isCertain = true;
    for (let step = 1; step <= LAST_STEP && !this.#stopped; step++) {
      const failsUntil = step === POISONED_STEP && this.#random(POISONED_ONE_IN) === 0 ? Date.now() + POISON_MS : 0;
      const $set = { open: this.#random(4) > 0, rank: ++this.#serial, failsUntil };
      const [filter, $push] = [{ _id, ...shardKeysOf(zone) }, { steps: step }];
      const shardKey = isCertain && step > 1 ? this.#drawShardKeyUpdate(zone) : undefined;
      if (shardKey) {
        zone = nextZone(zone, shardKey);
        const update = { $set: { ...$set, ...shardKeysOf(zone) }, $push };
        const write = this.#inTransaction((session) => items.updateOne(filter, update, { session }));
        // With its shard key in doubt, the next upsert could make a second document.
        if (!(await this.#note({ key: _id, step, shardKey }, write))) return;
      } else if (!(await this.#note({ key: _id, step }, items.updateOne(filter, { $set, $push }, { upsert: true })))) {
        isCertain = false;
      }
      // A third of the writes follow without a pause, so that one reply often holds several changes of a key.
      if (this.#random(3) > 0) await sleep(this.#random(LONGEST_PAUSE_MS * SLOWDOWN[this.#mode]));
    }
    // A document with a write of unknown outcome is not deleted, because only it can show what was committed.
    if (isCertain && !this.#stopped && this.#random(2) === 0)
      await this.#note({ key: _id, step: REMOVAL }, items.deleteOne({ _id, ...shardKeysOf(zone) }));
  }

  #drawShardKeyUpdate(zone: number): Write['shardKey'] {
    if (this.#mode !== 'sharded' || this.#random(SHARD_KEY_ONE_IN) > 0) return undefined;
    return canMove(zone) && this.#random(3) > 0 ? 'moves' : 'stays';
  }

  /** The server updates a shard key only in a transaction or a retryable write. */
  async #inTransaction(write: (session: ClientSession) => Promise<unknown>): Promise<void> {
    await using session = this.#db.client.startSession();
    session.startTransaction();
    try {
      await write(session);
      await session.commitTransaction();
    } catch (error) {
      // Its router may be gone, and a transaction that stays open holds up a chunk move for a minute.
      const kill = () => this.#db.admin().command({ killSessions: [session.id] });
      await kill().catch(kill);
      throw error;
    }
  }

  async #note(what: Omit<Write, 'acknowledged'>, write: Promise<unknown>): Promise<boolean> {
    const acknowledged = await write.then(
      () => true,
      () => false,
    );
    this.writes.items.push({ ...what, acknowledged });
    return acknowledged;
  }
}
