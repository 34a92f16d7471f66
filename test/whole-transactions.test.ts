import { until } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { fill } from './support/backfills.js';
import { coded, collect, EAGER, range, scene } from './support/scene.js';
import { inTransaction, openAccounts } from './support/transfers.js';

const whole = (options = {}) => ({
  handler: undefined,
  ...options,
  batch: { wholeTransactions: true, ...options.batch },
});

async function transactionScene() {
  const at = await scene();
  const batches = [];
  const together = (...ids) =>
    inTransaction(at.client, (session) =>
      at.orders.insertMany(
        ids.map((_id) => ({ _id })),
        { session },
      ),
    );
  return { ...at, batches, together, batchHandler: (changes) => void batches.push(changes.map(({ id }) => id)) };
}

describe('transactionId', () => {
  it.each([
    ['a plain subscription', {}],
    ['a projection', { filter: { project: { n: 1 } } }],
    [
      'a pipeline',
      {
        filter: { pipeline: [{ $project: { fullDocument: 1 } }, { $replaceWith: { fullDocument: '$fullDocument' } }] },
      },
    ],
  ])('is equal within a transaction and absent outside one, with %s', async (_, options) => {
    const { client, orders, open, insert } = await scene();
    const { changes, upTo } = await collect(await open(), options);

    await client.withSession(async (session) => {
      for (const _id of [1, 2]) {
        await session.withTransaction(async () => {
          await orders.insertOne({ _id }, { session });
          await orders.updateOne({ _id }, { $set: { n: 1 } }, { session });
        });
      }
    });
    await insert(3, 4);
    await upTo(4);

    const [first, , second] = changes.map(({ transactionId }) => transactionId);
    expect([first, first === second]).toEqual([expect.any(String), false]);
    expect(changes.map(({ transactionId }) => transactionId)).toEqual([
      first,
      first,
      second,
      second,
      undefined,
      undefined,
    ]);
  });

  it('stays with a dead letter', async () => {
    const { open, together } = await transactionScene();
    const seen = [];
    const handler = ({ transactionId }) => Promise.reject(new Error(String(seen.push(transactionId))));
    const { subscription } = await collect(await open(), { handler, onFailure: 'dead-letter', retry: { attempts: 1 } });
    await together(1);
    await subscription.caughtUp();

    expect(await subscription.deadLetters.list()).toMatchObject([
      { change: { transactionId: expect.stringContaining(seen[0]) } },
    ]);
  });
});

describe('batch.wholeTransactions', () => {
  it('fills a batch with whole transactions, and exceeds its size only for a larger one', async () => {
    const { open, insert, together, batches, batchHandler } = await transactionScene();
    const tailrace = await open({ autoStart: false });
    const { subscription } = await collect(tailrace, whole({ batchHandler, batch: { size: 4, wait: '1s' } }));
    await insert(1);
    await together(2, 3);
    await together(4, 5);
    await together(...range(2500, 10));
    await insert(6);

    await tailrace.start();
    await subscription.caughtUp();

    expect(batches).toEqual([[1, 2, 3], [4, 5], range(2500, 10), [6]]);
  });

  it('never shows half a transfer, while a backfill runs beside them', async () => {
    const at = await scene();
    const { transferAmong, batchHandler, balances, sums } = await openAccounts(at, range(6));
    const options = whole({
      batchHandler,
      batch: { size: 3 },
      start: 'snapshot',
      snapshot: { mode: 'interleaved', pageSize: 4 },
    });
    const { subscription } = await collect(await at.open(EAGER), options);

    await Promise.all([
      transferAmong(
        [
          [0, 5],
          [1, 4],
          [2, 3],
        ],
        40,
      ),
      subscription.backfill(),
      subscription.backfill(),
    ]);
    await subscription.caughtUp();

    expect(new Set(sums)).toEqual(new Set([0]));
    expect(balances.get(5)).toBe(40);
  });

  it('delivers the last transaction of an idle source without waiting for a quiet reply', async () => {
    const { url, db, open, together, batches, batchHandler } = await transactionScene();
    await using client = new MongoClient(url, { monitorCommands: true });
    const waits = [];
    client.on('commandStarted', ({ command }) => command.getMore && waits.push(command.maxTimeMS));
    const tailrace = await open({ client, database: db.databaseName });
    await (await collect(tailrace, whole({ batchHandler }))).subscription.caughtUp();

    waits.length = 0;
    await together(1, 2);
    await until(() => batches.length > 0);
    await tailrace.close();

    expect([batches, waits.filter((ms) => ms === 1)]).toEqual([[[1, 2]], [1]]);
  });

  it('halves a failing batch only between transactions, and stores the position before the one that fails', async () => {
    const { open, together, batches, batchHandler } = await transactionScene();
    const tailrace = await open({ autoStart: false });
    const failing = (changes) =>
      changes.some(({ id }) => id === 6) ? Promise.reject(new Error('no')) : batchHandler(changes);
    const { subscription } = await collect(tailrace, whole({ batchHandler: failing, retry: { attempts: 2, max: 1 } }));
    for (const ids of [[1, 2], [3], [4, 5, 6], [7, 8]]) await together(...ids);

    await tailrace.start();
    expect(await subscription.closed).toMatchObject(coded('HANDLER_FAILED', /_id: 4/));
    await (await collect(tailrace, whole({ batchHandler }))).subscription.caughtUp();

    expect(batches).toEqual([
      [1, 2, 3],
      [4, 5, 6, 7, 8],
    ]);
  });

  it('delivers nothing of a transaction with a document that fails the schema', async () => {
    const { open, together, batches, batchHandler } = await transactionScene();
    const { subscription } = await collect(
      await open(),
      whole({ batchHandler, schema: z.object({ _id: z.number() }) }),
    );

    await together(1, 'text');

    expect([await subscription.closed, batches]).toMatchObject([coded('INVALID_DOCUMENT'), []]);
  });

  it("commits a source's transaction in one of the store's, though a stop comes in the middle", async () => {
    const { db, open, together } = await transactionScene();
    const copies = await db.createCollection('copies');
    const handler = async ({ id }, { transaction }) => {
      if (id === 1) await subscription.stop();
      await transaction.db.collection('copies').insertOne({ _id: id }, { session: transaction.session });
    };
    const { subscription } = await collect(await open(), { ...whole({ transactional: true }), handler });

    await together(1, 2, 3);
    await subscription.closed;

    expect(await copies.countDocuments()).toBe(3);
  });

  it('fails with a code past the stated size, and delivers the transaction once there is room', async () => {
    const { client, orders, open, batches, batchHandler } = await transactionScene();
    const { subscription } = await collect(await open({ memory: '1MB' }), whole({ batchHandler }));

    await inTransaction(client, (session) =>
      orders.insertMany(
        range(30).map((_id) => ({ _id, text: 'x'.repeat(10_000) })),
        { session },
      ),
    );

    expect(await subscription.closed).toMatchObject(coded('TRANSACTION_TOO_LARGE', /0.25 MB/));
    await (await collect(await open(), whole({ batchHandler }))).subscription.caughtUp();
    expect(batches).toEqual([range(30)]);
  });

  it('calls onGap between the transactions around a drop', async () => {
    const { db, orders, open, together, batches, batchHandler } = await transactionScene();
    const tailrace = await open({ autoStart: false });
    const onGap = () => void batches.push('gap');
    const { subscription } = await collect(tailrace, whole({ batchHandler, onGap, onDrop: 'skip' }));
    await together(1, 2);
    await orders.drop();
    await db.createCollection('orders');
    await together(3, 4);

    await tailrace.start();
    await subscription.caughtUp();

    expect(batches).toEqual([[1, 2], 'gap', [3, 4]]);
  });

  it.each([
    [{ concurrency: 2 }, /concurrency: 1/],
    [{ partitions: 2 }, /one partition/],
    [{ onFailure: 'skip', retry: { attempts: 1 } }, /onFailure: 'fail'/],
    [{ onFailure: 'dead-letter', retry: { attempts: 1 } }, /onFailure: 'fail'/],
    [{ batchHandler: undefined, handler() {} }, /a batchHandler/],
  ])('is refused with %o', async (options, message) => {
    const { open, batchHandler } = await transactionScene();
    await expect(collect(await open(), whole({ batchHandler, ...options }))).rejects.toMatchObject(
      coded('INVALID_OPTIONS', message),
    );
  });

  it('refuses a repartition, and goes on', async () => {
    const { open, batchHandler } = await transactionScene();
    const { subscription } = await collect(await open(), whole({ batchHandler }));

    await expect(subscription.repartition(2)).rejects.toMatchObject(coded('INVALID_OPTIONS', /wholeTransactions/));

    expect((await subscription.describe()).partitions).toHaveLength(1);
  });

  it('is refused with stored partitions, and fails with dead letters from before', async () => {
    const { orders, open, batchHandler } = await transactionScene();
    await fill(orders, 1);
    const tailrace = await open();
    const failing = {
      handler: () => Promise.reject(new Error('no')),
      onFailure: 'dead-letter',
      retry: { attempts: 1 },
    };
    await (await collect(tailrace, { ...failing, start: 'snapshot', partitions: 2 })).subscription.drain();

    await expect(collect(tailrace, whole({ batchHandler }))).rejects.toMatchObject(
      coded('INVALID_OPTIONS', /repartition\(1\)/),
    );
    await tailrace.admin('job').repartition(1);
    expect(await (await collect(tailrace, whole({ batchHandler }))).subscription.closed).toMatchObject(
      coded('INVALID_STATE', /dead letters/),
    );
  });
});
