import { startShardedCluster } from '@tailrace/test-rig';
import { expect, onTestFinished, test } from 'vitest';
import { hear, services } from '../../../test/support/buses.ts';
import { range } from '../../../test/support/scene.ts';

test(
  'on a sharded cluster, keys keep their order between routers, and requests are answered',
  { timeout: 180_000 },
  async () => {
    const cluster = await startShardedCluster();
    onTestFinished(() => cluster.stop());
    const { client, orders, join, stored } = await services(cluster.url());
    const buses = await Promise.all([join(), join()]);
    const { upTo } = await hear(buses[0], 'count', { group: 'readers', partitions: 2 });
    await buses[1].answer('double', ({ payload }) => payload * 2);
    for (const n of range(20)) {
      const publish = (session?) => buses[n % 2].publish('count', n, { key: 'a', session });
      if (n % 3 > 0) await publish();
      else
        await client.withSession((session) =>
          session.withTransaction(() => orders.insertOne({ n }, { session }).then(() => publish(session))),
        );
    }
    expect(await buses[0].request('double', 21)).toBe(42);
    expect(await upTo(19)).toEqual(range(20));
    const kept = await stored.find({ kind: 'message' }).sort({ _id: 1 }).toArray();
    expect(kept.map(({ payload, insertedAt }) => [payload, insertedAt.t > 0])).toEqual(range(20).map((n) => [n, true]));
    expect(await buses[0].peers()).toHaveLength(2);
  },
);
