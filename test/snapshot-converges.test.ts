import { memoryStore } from '@tailrace/starter';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { range, scene } from './support/scene.ts';

const SEED = Number(process.env.SEED ?? 1);
const IDS = [...range(24), 'a', 'b', 'c', 1.5, { k: 1 }, true];
const id = fc.constantFrom(...IDS);
const content = fc.record({
  n: fc.nat(4),
  tags: fc.array(fc.constantFrom('x', 'y')),
  name: fc.constantFrom('a', 'A', 'b'),
});

const write = fc.oneof(
  fc.tuple(id, content).map(([_id, replacement]) => ({ replaceOne: { filter: { _id }, replacement, upsert: true } })),
  id.map((_id) => ({ deleteOne: { filter: { _id } } })),
  fc
    .tuple(
      id,
      fc.constantFrom({ $inc: { n: 1 } }, { $inc: { n: -1 } }, { $push: { tags: 'x' } }, { $unset: { name: 1 } }),
    )
    .map(([_id, update]) => ({ updateOne: { filter: { _id }, update } })),
);

const filter = fc.record(
  {
    where: fc.constantFrom(
      { n: { $gte: 2 } },
      { tags: 'x', n: { $ne: 1 } },
      { $or: [{ name: 'a' }, { name: null }] },
      { $expr: { $lt: ['$n', { $size: '$tags' }] } },
    ),
    project: fc.constantFrom({ n: 1 }, { tags: 0 }),
    collation: fc.constant({ locale: 'en', strength: 2 }),
  },
  { requiredKeys: [] },
);

/** What happens inside each handler call, in turn. */
const turn = fc.record({ writes: fc.array(write, { maxLength: 3 }), kill: fc.nat(5).map((n) => n === 0) });

const schedule = fc.record({
  filter,
  initial: fc.array(content, { minLength: IDS.length, maxLength: IDS.length }),
  turns: fc.array(turn, { minLength: 15, maxLength: 30 }),
  pageSize: fc.integer({ min: 1, max: 7 }),
});

test.for(['exact', 'latest'])(
  'with %s images, a copy ends equal to find through random writes and kills during the scan',
  { timeout: 180_000 },
  async (images) => {
    const { open, db } = await scene();
    let killsInScan = 0;

    async function play({ filter, initial, turns, pageSize }, index) {
      const collection = `run${index}`;
      const things = await db.createCollection(collection, { changeStreamPreAndPostImages: { enabled: true } });
      await things.insertMany(initial.map((document, index) => ({ _id: IDS[index], ...document })));
      const store = memoryStore();
      const copy = new Map();
      const left = [...turns];

      for (let settled = false; !settled;) {
        // A kill is a process that from then on reaches neither its store nor its sink.
        const dead = new AbortController();
        const put = (record, expected) =>
          dead.signal.aborted
            ? Promise.reject(Object.assign(new Error('dead'), { permanent: true }))
            : store.put(record, expected);
        const tailrace = await open({
          store: { ...store, put },
          checkpoint: { every: 0, quietEvery: 0 },
          // A killed process releases nothing, so the next one waits for a whole `ttl`.
          lease: { ttl: '1s', heartbeat: 20 },
        });
        let wrote = true;
        const subscription = await tailrace.subscribe({
          id: 'copy',
          collection,
          filter,
          images,
          start: 'snapshot',
          snapshot: { pageSize },
          async handler(change) {
            if (dead.signal.aborted) return;
            if (change.removed) copy.delete(JSON.stringify(change.id));
            else copy.set(JSON.stringify(change.id), change.document);
            const { writes = [], kill } = left.shift() ?? {};
            if (writes.length > 0) wrote = Boolean(await things.bulkWrite(writes));
            if (kill) dead.abort();
            killsInScan += Number(kill === true && change.type === 'snapshot');
          },
        });
        while (wrote && !dead.signal.aborted) {
          wrote = false;
          await subscription
            .caughtUp({ signal: dead.signal })
            .catch((error) => dead.signal.aborted || Promise.reject(error));
        }
        settled = !dead.signal.aborted;
        await tailrace.close();
      }

      const found = await things
        .find(filter.where ?? {}, { projection: filter.project, collation: filter.collation })
        .toArray();
      const expected = new Map(found.map((document) => [JSON.stringify(document._id), document]));
      expect(copy, `schedule ${index} of seed ${SEED}`).toEqual(expected);
    }
    // A schedule mostly waits for the server's quiet replies, so they all run at once.
    await Promise.all(fc.sample(schedule, { seed: SEED, numRuns: 15 }).map(play));
    expect(killsInScan).toBeGreaterThan(10);
  },
);
