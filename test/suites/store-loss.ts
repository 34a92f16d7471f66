import { until } from '@tailrace/test-rig';
import { expect, test } from 'vitest';
import { recordingLogger } from '../support/logger.ts';
import { collect, scene } from '../support/scene.ts';

/** No save is due during a test, so only the heartbeat or a stop can find the loss. */
const LAZY = { checkpoint: { every: '1h', quietEvery: '1h' } };

/** Each of `cases` takes a scene, and gives a `store` and a function `lose` that deletes all of its records. */
export function storeLossSuite(cases) {
  test.for(Object.keys(cases))('when %s, the owner says so and nothing is lost', async (name) => {
    const at = await scene();
    const { store, lose } = await cases[name](at);
    const { logger, linesOf } = recordingLogger();
    const tailrace = await at.open({ store, logger, ...LAZY });
    const first = await collect(tailrace);
    await at.insert(1);
    await first.subscription.caughtUp();

    await lose();
    await at.insert(2);
    await first.subscription.caughtUp();
    await until(() => linesOf('store-lost').length > 0);
    await at.insert(3);
    expect([await first.upTo(3), at.fatal]).toEqual([[1, 2, 3], []]);
    expect(linesOf('store-lost')).toMatchObject([{ level: 'error', fields: { err: { code: 'STORE_LOST' } } }]);

    // Once more, with a stop that comes before any heartbeat can.
    await first.subscription.caughtUp();
    await lose();
    await tailrace.close();
    await at.insert(4);
    const second = await collect(await at.open({ store }), { start: 'stored' });
    expect(await second.upTo(4)).toEqual([4]);
  });
}
