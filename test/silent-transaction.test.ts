import net from 'node:net';
import { startProxy, until } from '@tailrace/test-rig';
import { expect, inject, onTestFinished, test, vi } from 'vitest';
import { scene } from './support/scene.ts';

/** A transactional subscription behind a proxy. Neither a lost lease nor the driver's monitor may be what ends a wait. */
async function behindProxy() {
  const at = await scene();
  const proxy = await startProxy(Number(new URL(inject('mongoUrl')).port));
  onTestFinished(() => proxy.stop());
  const tailrace = await at.open({
    url: `mongodb://127.0.0.1:${proxy.port}/${at.db.databaseName}?directConnection=true`,
    watchdog: { timeout: '1s' },
    lease: { ttl: '5m', heartbeat: '1m' },
  });
  const totals = await at.db.createCollection('totals');
  const subscribe = (options) =>
    tailrace.subscribe({ id: 'job', collection: 'orders', transactional: true, ...options });
  return { ...at, proxy, totals, subscribe };
}

test.for(['statement', 'checkpoint'])(
  'a transaction whose socket goes silent at its %s is repeated, and counts once',
  async (step) => {
    const { proxy, totals, subscribe, insert, fatal } = await behindProxy();
    let calls = 0;
    await subscribe({
      retry: { attempts: 1 },
      async handler(_, { transaction }) {
        const isFirst = ++calls === 1;
        if (isFirst && step === 'statement') proxy.silence();
        await transaction.db
          .collection('totals')
          .updateOne({}, { $inc: { count: 1 } }, { session: transaction.session, upsert: true });
        if (isFirst && step === 'checkpoint') proxy.silence();
      },
    });

    await insert(1);
    const total = await until(() => totals.findOne(), { timeout: 30_000, message: 'the transaction to commit' });
    expect(total.count).toBe(1);
    expect(calls).toBeGreaterThan(1);
    expect(fatal).toEqual([]);
  },
);

test('a transaction that waits for a connection to a frozen server is repeated', async () => {
  const { proxy, totals, subscribe, insert, noticesOf } = await behindProxy();
  let calls = 0;
  await subscribe({
    async handler(_, { transaction: { db: own, session } }) {
      if (++calls === 1) {
        proxy.swallow();
        proxy.silence();
        // Other calls take every idle connection, and queue for new ones.
        for (let count = 0; count < 20; count++) own.command({ ping: 1 }).catch(() => {});
      }
      await own.collection('totals').updateOne({}, { $inc: { count: 1 } }, { session, upsert: true });
    },
  });

  await insert(1);
  await until(() => noticesOf('retrying').length > 0, { message: 'the transaction to be given up' });
  proxy.accept();
  const total = await until(() => totals.findOne(), { timeout: 25_000, message: 'the transaction to commit' });
  expect(total.count).toBe(1);
});

test.for(['statement', 'checkpoint'])(
  'a transaction whose %s is written to a socket that is just closing is repeated',
  async (step) => {
    const connect = vi.spyOn(net, 'createConnection');
    onTestFinished(() => connect.mockRestore());
    const { totals, subscribe, insert, fatal } = await behindProxy();
    // The driver learns of it only a turn later.
    const closeSockets = () =>
      connect.mock.results.forEach(
        ({ value }, at) =>
          connect.mock.calls[at][0].port !== Number(new URL(inject('mongoUrl')).port) && value.destroy(),
      );
    let calls = 0;
    await subscribe({
      retry: { attempts: 1 },
      async handler(_, { transaction: { db, session } }) {
        const isFirst = ++calls === 1;
        if (isFirst && step === 'statement') closeSockets();
        await db.collection('totals').updateOne({}, { $inc: { count: 1 } }, { session, upsert: true });
        if (isFirst && step === 'checkpoint') closeSockets();
      },
    });

    await insert(1);
    const total = await until(() => totals.findOne(), { message: 'the transaction to commit' });
    expect([total.count, calls > 1, fatal]).toEqual([1, true, []]);
  },
);
