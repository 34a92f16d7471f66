import { memoryStore } from '@tailrace/starter';
import { until } from '@tailrace/test-rig';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { orderedCopy } from './support/backfills.js';
import { range, scene } from './support/scene.js';
import { inTransaction } from './support/transfers.js';

const SEED = Number(process.env.SEED ?? 1);
const RUNS = Number(process.env.RUNS ?? 6);
const DOCUMENTS = 40;

const id = fc.nat(DOCUMENTS - 1);
const write = fc.oneof(
  { weight: 4, arbitrary: fc.record({ update: fc.array(id, { minLength: 1, maxLength: 4 }), flip: fc.boolean() }) },
  fc.record({ remove: id }),
  fc.record({ insert: fc.constant(true) }),
);
const backfill = fc.constantFrom({}, { where: { _id: { $mod: [2, 0] } } }, { ids: range(15, 10) });

/** What happens inside each call of the handler, in turn. */
const turn = fc.record({
  writes: fc.array(write, { maxLength: 2 }),
  event: fc.oneof(
    { weight: 14, arbitrary: fc.constant(undefined) },
    fc.constantFrom('stop', 'kill', 'cancel'),
    backfill,
  ),
});

const schedule = fc.record({
  turns: fc.array(turn, { minLength: 60, maxLength: 90 }),
  pageSize: fc.integer({ min: 1, max: 12 }),
  partitions: fc.constantFrom(1, 2),
  where: fc.constantFrom(undefined, { isOpen: true }),
});

test.for(['exact', 'latest'])(
  'with %s images, backfills fill a copy through writes, deletes, stops and takeovers',
  { timeout: 30_000 * RUNS },
  async (images) => {
    const { client, db, open } = await scene();

    async function play({ turns, pageSize, partitions, where }, run) {
      const collection = `run${run}`;
      const things = await db.createCollection(collection, { changeStreamPreAndPostImages: { enabled: true } });
      await things.insertMany(range(DOCUMENTS).map((_id) => ({ _id, n: 0, isOpen: _id % 3 > 0 })));
      const store = memoryStore();
      const admin = (await open({ store })).admin('job');
      const copy = orderedCopy();
      // The first call is for a row, so every run is interrupted in a backfill at least once.
      const pending = [{ event: run % 2 === 0 ? 'kill' : 'stop' }, ...turns];
      let nextId = DOCUMENTS;
      let latest;
      let pod;

      async function apply({ update, flip, remove }) {
        if (remove !== undefined) return things.deleteOne({ _id: remove });
        if (!update) return things.insertOne({ _id: nextId++, n: 0, isOpen: true });
        const change = [{ $set: { n: { $add: ['$n', 1] }, isOpen: flip ? { $not: '$isOpen' } : '$isOpen' } }];
        if (update.length === 1) return things.updateOne({ _id: update[0] }, change);
        await inTransaction(client, async (session) => {
          for (const _id of update) await things.updateOne({ _id }, change, { session });
        });
      }

      /** After a kill the process handles and stores nothing more, so the next one must wait for its lease to expire. */
      async function start() {
        const own = { ending: undefined, calls: 0 };
        const unlessKilled =
          (name) =>
          (...args) =>
            own.ending === 'kill' ? new Promise(() => {}) : store[name](...args);
        const cutOff = { ...store, put: unlessKilled('put'), delete: unlessKilled('delete') };
        own.tailrace = await open({ store: cutOff, checkpoint: { every: 20 }, lease: { ttl: 500, heartbeat: 100 } });
        const fences = new Map();
        const handler = async (change, { partition, fence }) => {
          if (own.ending === 'kill') return;
          // On a busy machine a lease can lapse by itself, and a new fence then also begins a replay.
          if (fences.has(partition.index) && fences.get(partition.index) !== fence) copy.restart();
          fences.set(partition.index, fence);
          copy.apply(change);
          const { writes = [], event } = pending.shift() ?? {};
          own.calls++;
          for (const each of writes) await apply(each);
          if (typeof event === 'object') latest = await admin.backfill(event);
          else if (event === 'cancel') await (latest && admin.cancelBackfill(latest).catch(() => {}));
          else own.ending ??= event;
          own.calls--;
        };
        const options = {
          id: 'job',
          collection,
          images,
          partitions,
          filter: { where },
          snapshot: { pageSize },
          handler,
        };
        own.subscription = await own.tailrace.subscribe(options);
        return own;
      }

      pod = await start();
      await admin.backfill();
      for (;;) {
        let isCaughtUp = false;
        const left = pending.length;
        void pod.subscription.caughtUp().then(
          () => (isCaughtUp = true),
          () => {},
        );
        await until(() => (isCaughtUp || pod.ending) && pod.calls === 0);
        if (pod.ending) {
          const closing = pod.tailrace.close(pod.ending === 'kill' ? { timeout: 0 } : {});
          if (pod.ending === 'kill') copy.restart();
          else await closing;
          pod = await start();
        } else if (pending.length === left) {
          break;
        }
      }
      await pod.tailrace.close();

      expect(copy.sorted()).toEqual(await things.find(where).sort({ _id: 1 }).toArray());
      expect(images === 'exact' ? copy.faults : []).toEqual([]);
    }

    let run = 0;
    await fc.assert(
      fc.asyncProperty(schedule, (drawn) => play(drawn, run++)),
      { seed: SEED, numRuns: RUNS, endOnFailure: true },
    );
  },
);
