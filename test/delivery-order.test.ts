// Random keys, delays, failures and stops, through the real model and store layer on a feed in memory.
import { blockingModel } from '@tailrace/blocking';
import { memoryStore, Positions } from '@tailrace/core';
import { durable } from '@tailrace/durable';
import { memoryFeed } from '@tailrace/testing';
import fc from 'fast-check';
import { expect, test } from 'vitest';

const turns = async (count) => {
  for (let turn = 0; turn < count; turn++) await new Promise(setImmediate);
};

const scenario = fc.record({
  changes: fc.array(
    fc.record({
      key: fc.nat(4),
      delay: fc.oneof(fc.constant(0), fc.nat(30)),
      failures: fc.oneof({ arbitrary: fc.constant(0), weight: 6 }, fc.nat(6), fc.constant(Infinity)),
      // While it is in a call: a clean stop, or a death after which nothing is stored.
      end: fc.oneof({ arbitrary: fc.constant(undefined), weight: 12 }, fc.constantFrom('stop', 'death')),
    }),
    { minLength: 1, maxLength: 40, size: 'max' },
  ),
  concurrency: fc.integer({ min: 1, max: 4 }),
  batchSize: fc.option(fc.integer({ min: 1, max: 9 }), { nil: undefined, freq: 2 }),
  onFailure: fc.constantFrom('fail', 'skip', 'dead-letter'),
});

/** Runs one process after another until all is dealt with. Gives what went wrong, and what became of each change. */
async function play({ changes, concurrency, batchSize, onFailure }) {
  const feed = memoryFeed();
  const order = feed.capability(Positions);
  const store = memoryStore();
  const left = changes.map(({ failures }) => (onFailure === 'fail' ? Math.min(failures, 5) : failures));
  const ends = changes.map(({ end }) => end);
  const [handled, skipped, parked, wrong] = [new Set(), new Set(), new Set(), []];
  const positions = [];
  const isDealtWith = (id) => handled.has(id) || skipped.has(id) || parked.has(id);
  const earlierOfKey = (id) =>
    changes.flatMap(({ key }, other) => (other < id && key === changes[id].key ? [other] : []));

  function open(life) {
    const mortal = {
      ...store,
      async put(record, expected) {
        await turns(1);
        if (life.dead) throw Object.assign(new Error('dead'), { permanent: true });
        const { position } = JSON.parse(record.value);
        const passed =
          position && positions.findIndex((own, id) => !isDealtWith(id) && order.compare(own, position) <= 0);
        if (passed >= 0) wrong.push(`a stored position has passed ${passed}`);
        return store.put(record, expected);
      },
    };
    return blockingModel(durable(feed, { store: mortal, checkpoint: { every: 0, quietEvery: 0 } }), {
      onFatal() {},
      onNotice({ type, change }) {
        if (!life.dead && type === 'skipped') skipped.add(change.documentKey._id);
        if (type === 'dead-lettered') parked.add(change.documentKey._id);
      },
    });
  }

  function optionsFor(life) {
    const busy = new Set();
    async function call(batch) {
      if (life.dead) return;
      const ids = batch.map(({ id }) => id);
      const keys = new Set(ids.map((id) => changes[id].key));
      if (++life.calls > concurrency) wrong.push('too many calls');
      for (const key of keys) if (busy.size === busy.add(key).size) wrong.push('two calls for one key');
      for (const [at, id] of ids.entries()) {
        const ahead = earlierOfKey(id).filter((other) => !handled.has(other) && !skipped.has(other));
        if (ahead.some((other) => !ids.slice(0, at).includes(other))) wrong.push(`${id} has passed ${ahead.join()}`);
        if (ends[id] === 'death') life.dead = true;
        if (ends[id]) life.end();
        ends[id] = undefined;
      }
      await turns(Math.max(...ids.map((id) => changes[id].delay)));
      life.calls--;
      for (const key of keys) busy.delete(key);
      const bad = ids.find((id) => left[id] > 0);
      if (bad !== undefined) throw (left[bad]--, new Error('failed'));
      if (!life.dead) for (const id of ids) handled.add(id);
    }
    return {
      id: 'job',
      collection: 'orders',
      filter: { operations: ['insert'] },
      keyBy: 'key',
      concurrency,
      onFailure,
      retry: { attempts: 4, min: 0, max: 0 },
      ...(batchSize ? { batchHandler: call, batch: { size: batchSize } } : { handler: (change) => call([change]) }),
    };
  }

  // Every position must be known before a call has seen it.
  const witness = blockingModel(feed);
  const watching = await witness.subscribe({
    id: 'all',
    collection: 'orders',
    durable: false,
    handler: ({ position }) => positions.push(position),
  });
  for (let first = true; ; first = false) {
    const life = { dead: false, calls: 0, ended: false };
    const model = open(life);
    const subscription = await model.subscribe(optionsFor(life));
    life.end = () => {
      life.ended = true;
      void subscription.stop();
    };
    if (first) {
      await subscription.pause();
      for (const [_id, { key }] of changes.entries()) feed.insert('orders', { _id, key });
      await watching.caughtUp();
      await subscription.resume();
    }
    const error = await subscription.caughtUp().catch(() => subscription.closed);
    if (error && !life.dead && !(onFailure === 'fail' && error.code === 'HANDLER_FAILED')) throw error;
    if (error || life.ended) {
      await model.close();
      continue;
    }
    const letters = (await subscription.deadLetters.list()).map(({ change }) => change.id);
    await Promise.all([model.close(), witness.close()]);
    return { wrong, handled, skipped, letters, earlierOfKey };
  }
}

test('each key stays in order, and no stored position passes a change that is not dealt with', async () => {
  const property = fc.asyncProperty(scenario, async (input) => {
    const { wrong, handled, skipped, letters, earlierOfKey } = await play(input);
    expect(wrong).toEqual([]);
    expect(new Set(letters).size).toBe(letters.length);
    for (const [id, { failures }] of input.changes.entries()) {
      const ahead = earlierOfKey(id).filter((other) => letters.includes(other));
      expect(handled.has(id) || skipped.has(id) || letters.includes(id), `${id} is lost`).toBe(true);
      expect(handled.has(id) || failures >= 4 || ahead.length > 0, `${id} was given up`).toBe(true);
      for (const other of letters.includes(id) ? ahead : [])
        expect(letters.indexOf(other)).toBeLessThan(letters.indexOf(id));
    }
  });
  await fc.assert(property, { seed: 5, numRuns: 250 });
});
