import { memoryStore } from '@tailrace/starter';
import { startShardedCluster } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { describe, expect, onTestFinished, test } from 'vitest';
import { collect, scene } from './support/scene.ts';
import { says, waitsOf } from './support/source-waits.ts';

describe('writes that do not reach a majority', () => {
  test('show on a sharded cluster, where one shard holds back the changes of all', async () => {
    const cluster = await startShardedCluster({ shards: 1, members: 2 });
    onTestFinished(() => cluster.stop());
    const at = await scene(cluster.url());
    const running = await collect(await at.open({ store: memoryStore() }));
    await at.insert(0);
    await running.upTo(0);
    async function replicate(mode) {
      for (const { port } of cluster.nodes.slice(0, 2)) {
        await using member = new MongoClient(`mongodb://127.0.0.1:${port}/?directConnection=true`);
        if ((await member.db().command({ hello: 1 })).secondary)
          await member.db('admin').command({ configureFailPoint: 'stopReplProducer', mode });
      }
    }
    await replicate('alwaysOn');
    await at.orders.insertOne({ _id: 1 }, { writeConcern: { w: 1 } });
    await says(running, 'reconnecting', /every shard.*majority/, 60_000);
    await replicate('off');
    expect(await running.upTo(1)).toEqual([0, 1]);
    await says(running, 'live');
    expect(waitsOf(at).slice(-2)).toEqual(['majority', 'over']);
  }, 150_000);
});
