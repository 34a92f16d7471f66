import { PageSource } from '@tailrace/core';
import { definitionOf } from '@tailrace/core/internal';
import { startShardedCluster, until } from '@tailrace/test-rig';
import { Double, MaxKey, MinKey, MongoClient } from 'mongodb';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { enableImages, keepWriting, orderedCopy, rowIds, rowsOf, stopAtRow } from './support/backfills.js';
import { collect, EAGER, gate, range, scene } from './support/scene.js';
import { inTransaction, openAccounts } from './support/transfers.js';

let cluster;
beforeAll(async () => {
  cluster = await startShardedCluster({
    routers: 2,
    shardArgs: ['--setParameter', 'enableTestCommands=1'],
    configArgs: ['--setParameter', 'reshardingMinimumOperationDurationMillis=0'],
  });
});
afterAll(() => cluster?.stop());

/** Orders with a value below zero in this field live on one shard, and the rest on the other. */
async function shardedBy(field) {
  const at = await scene(cluster.url());
  const admin = at.client.db('admin');
  const { namespace } = at.orders;
  await admin.command({ shardCollection: namespace, key: { [field]: 1 } });
  await admin.command({ split: namespace, middle: { [field]: 0 } });
  await admin.command({ moveChunk: namespace, find: { [field]: -1 }, to: 'shard0' });
  await admin.command({ moveChunk: namespace, find: { [field]: 1 }, to: 'shard1' });
  return at;
}

describe('a backfill on a sharded cluster', () => {
  it('keeps each key in order under writes and transactions across the shards', async () => {
    const { client, orders, open } = await shardedBy('region');
    await enableImages(orders);
    const keyOf = (_id) => ({ _id, region: _id % 2 ? 1 : -1 });
    await orders.insertMany(range(60).map((_id) => ({ ...keyOf(_id), n: 0 })));
    const copy = orderedCopy();
    const keys = [];
    const handler = (change) => (copy.apply(change), void keys.push(change.documentKey));
    const { subscription } = await collect(await open(EAGER), { handler, partitions: 2, snapshot: { pageSize: 8 } });
    const bump = (id, session) => orders.updateOne(keyOf(id % 60), { $inc: { n: 1 } }, { session });
    const stop = keepWriting(async (count) => {
      if (count % 30 === 29) await orders.deleteOne(keyOf((count * 7) % 60));
      else if (count % 2 === 0) await bump(count * 13 + (count % 4) / 2);
      else await inTransaction(client, (session) => bump(count, session).then(() => bump(count + 1, session)));
    });

    for (const _ of range(8)) await subscription.backfill();
    await subscription.caughtUp();
    await stop();
    await subscription.caughtUp();

    expect(copy.faults).toEqual([]);
    expect(copy.sorted()).toEqual(await orders.find().sort({ _id: 1 }).toArray());
    expect(new Set(keys.map((key) => Object.keys(key).join()))).toEqual(new Set(['region,_id']));
  });

  it('sends both documents of an id that two shards hold, on an idle stream and with pages of one', async () => {
    const { orders, open } = await shardedBy('region');
    const ids = [1, 2, new Double(2.5), 3.5, 'a'];
    await orders.insertMany([-1, 1].flatMap((region) => ids.map((_id) => ({ _id, region }))));
    const { subscription, changes } = await collect(await open(), { snapshot: { pageSize: 2 } });

    await subscription.backfill();
    await subscription.caughtUp();

    expect(rowIds(changes)).toEqual([1, 1, 2, 2, 2.5, 2.5, 3.5, 3.5, 'a', 'a']);
  });

  it('goes on at the very row after a stop, with ids that are documents or dates', async () => {
    const { orders, open } = await shardedBy('region');
    await orders.insertMany(
      range(16).map((n) => ({ _id: n < 8 ? { day: 'a', n } : new Date(n), n, region: n % 2 ? 1 : -1 })),
    );
    const seen = [];
    const tailrace = await open();
    for (const last of [3, 12, 15]) {
      const handler = ({ document }) => seen.push(document.n) && document.n === last && subscription.stop();
      const { subscription } = await collect(tailrace, { handler });
      if (last === 3) await subscription.backfill();
      await subscription.closed;
    }

    expect(seen).toEqual(range(16));
  });

  it('reads no page from the moment at which a resharding commits, and goes on where it was', async () => {
    const { client, orders, open } = await shardedBy('region');
    await orders.insertMany(range(40).map((_id) => ({ _id, region: _id % 2 ? 1 : -1, area: _id % 2 ? -1 : 1 })));
    const { changes, handler, reached, release } = stopAtRow(14);
    const tailrace = await open();
    const { subscription } = await collect(tailrace, { handler, snapshot: { pageSize: 10 } });
    await subscription.backfill();
    await reached;
    const pausing = subscription.pause();
    release();
    await pausing;
    const [{ position }] = (await subscription.describe()).partitions;
    const lifetime = new AbortController();
    onTestFinished(() => lifetime.abort());
    const { signal } = lifetime;
    const request = {
      ...definitionOf({ id: 'pages', collection: 'orders' }),
      start: position,
      signal,
      draining: signal,
      notify() {},
    };
    const openPages = () => tailrace.capability(PageSource).open(request, { snapshotId: 'a' });
    async function read(pages) {
      const attempt = () => pages.read({ state: pages.initialState, mostRows: 100, next: undefined, signal });
      await (
        await attempt()
      ).ready;
      return attempt();
    }
    const listedBefore = openPages();
    await read(listedBefore);

    const admin = client.db('admin');
    const chunk = (min, max, recipientShardId) => ({ min: { area: min }, max: { area: max }, recipientShardId });
    const _presetReshardedChunks = [chunk(new MinKey(), 0, 'shard0'), chunk(0, new MaxKey(), 'shard1')];
    let isResharded = false;
    const resharding = admin
      .command({ reshardCollection: orders.namespace, key: { area: 1 }, _presetReshardedChunks })
      .finally(() => (isResharded = true));
    await until(
      () =>
        admin
          .command({ commitReshardCollection: orders.namespace })
          .catch(() => {})
          .then(() => isResharded),
      { timeout: 50_000 },
    );
    await resharding;
    const { timestamp } = await client.db('config').collection('collections').findOne({ _id: orders.namespace });
    const atCommit = `${position.slice(0, 28)}82${timestamp.toString(16).toUpperCase().padStart(16, '0')}FF`;

    for (const pages of [listedBefore, openPages()]) {
      pages.pass({ kind: 'changes', changes: [], position: atCommit });
      expect(await read(pages)).toMatchObject({ kind: 'none' });
    }
    await subscription.resume();
    await subscription.caughtUp();
    expect(rowIds(changes)).toEqual(range(40));
  });

  it('goes on when its collection is dropped and made again, and leaves no cursor after large documents', async () => {
    const { client, db, orders, open } = await shardedBy('_id');
    for (const _id of range(6, -3)) await orders.insertOne({ _id, text: 'x'.repeat(6_000_000) });
    const [reached, release] = [gate(), gate()];
    const changes = [];
    const handler = (change) => changes.push(change) && change.id === -3 && (reached.open(), release.opened);
    const { subscription } = await collect(await open(), {
      handler,
      onDrop: 'skip',
      filter: { project: { _id: 1, text: 1 } },
    });
    await subscription.backfill();
    await reached.opened;

    await orders.drop();
    await orders.insertOne({ _id: 'new' });
    release.open();
    await subscription.caughtUp();
    await until(() => changes.some(({ id }) => id === 'new'));

    expect(rowsOf(changes)[0].document.text).toHaveLength(6_000_000);
    expect((await subscription.describe()).backfills).toMatchObject([{ state: 'done' }]);
    const left = [
      { $currentOp: { idleCursors: true, allUsers: true } },
      { $match: { ns: `${db.databaseName}.orders`, 'cursor.tailable': false } },
    ];
    await until(async () => (await client.db('admin').aggregate(left).toArray()).length === 0);
  });
});

describe('whole transactions across shards', () => {
  const whole = (batchHandler) => ({ handler: undefined, batchHandler, batch: { size: 2, wholeTransactions: true } });

  it('never show half a transfer, live or from a backlog, though the parts of several come mixed', async () => {
    const at = await shardedBy('_id');
    const { transferAmong, batchHandler, balances, sums } = await openAccounts(at, range(8, -4));
    const pairs = range(4).map((index) => [index - 4, index]);
    const tailrace = await at.open();
    const { subscription } = await collect(tailrace, whole(batchHandler));
    const plain = await collect(tailrace, { id: 'plain' });

    await transferAmong(pairs, 15);
    await subscription.caughtUp();
    await subscription.pause();
    await transferAmong(pairs, 15);
    await subscription.resume();
    await Promise.all([subscription.caughtUp(), plain.subscription.caughtUp()]);

    const ids = plain.changes.map(({ transactionId }) => transactionId);
    expect(ids.some((id, index) => ids.lastIndexOf(id) > index + 1)).toBe(true);
    expect([new Set(ids).size, new Set(sums), balances.get(3)]).toEqual([120, new Set([0]), 30]);
  });

  it('stay whole beside a snapshot of many rows that nothing stores', async () => {
    const at = await shardedBy('_id');
    const { transferAmong, batchHandler, sums } = await openAccounts(at, [-1, 1]);
    const pages = await at.db.createCollection('pages', { changeStreamPreAndPostImages: { enabled: true } });
    await pages.insertMany(range(600).map(() => ({ text: 'x'.repeat(10_000) })));
    const ofAccounts = (changes) => batchHandler(changes.filter(({ collection }) => collection === 'orders'));
    const scan = {
      collection: ['orders', 'pages'],
      durable: false,
      start: 'snapshot',
      snapshot: { mode: 'interleaved' },
    };
    const { subscription } = await collect(await at.open({ memory: '4MB' }), { ...whole(ofAccounts), ...scan });

    await transferAmong([[-1, 1]], 10);
    await subscription.caughtUp();

    expect([new Set(sums), at.noticesOf('transaction-split')]).toEqual([new Set([0]), []]);
  });

  it('wait for a shard that commits seconds after the other', async () => {
    const at = await shardedBy('_id');
    const { transfer, batchHandler, sums, sizes } = await openAccounts(at, [-1, 1]);
    const tailrace = await at.open();
    const { subscription } = await collect(tailrace, whole(batchHandler));
    const plain = await collect(tailrace, { id: 'plain' });
    await Promise.all([subscription.caughtUp(), plain.subscription.caughtUp()]);
    await using shard = new MongoClient(`mongodb://127.0.0.1:${cluster.nodes[1].port}/?directConnection=true`);
    const data = {
      failCommands: ['commitTransaction'],
      failInternalCommands: true,
      blockConnection: true,
      blockTimeMS: 4000,
    };
    await shard.db('admin').command({ configureFailPoint: 'failCommand', mode: { times: 1 }, data });

    await transfer(-1, 1);
    await until(() => sums.length > 0 && plain.changes.length === 2);

    const [first, second] = plain.changes.map(({ time }) => time.getTime());
    expect(second - first).toBeGreaterThan(3000);
    expect([sums, sizes]).toEqual([[0], [2]]);
  });
});
