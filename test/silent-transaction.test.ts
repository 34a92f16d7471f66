import { startProxy, until } from '@tailrace/test-rig';
import { expect, inject, onTestFinished, test } from 'vitest';
import { scene } from './support/scene.ts';

test.for(['statement', 'checkpoint'])(
  'a transaction whose socket goes silent at its %s is repeated, and counts once',
  async (step) => {
    const { db, open, insert, fatal } = await scene();
    const proxy = await startProxy(Number(new URL(inject('mongoUrl')).port));
    onTestFinished(() => proxy.stop());
    const tailrace = await open({
      url: `mongodb://127.0.0.1:${proxy.port}/${db.databaseName}?directConnection=true`,
      watchdog: { timeout: '1s' },
      // Neither a lost lease nor the driver's monitor, which takes 40 s, may be what ends the wait.
      lease: { ttl: '5m' },
    });
    const totals = await db.createCollection('totals');
    let calls = 0;
    await tailrace.subscribe({
      id: 'job',
      collection: 'orders',
      transactional: true,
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
  const { db, open, insert, noticesOf } = await scene();
  const proxy = await startProxy(Number(new URL(inject('mongoUrl')).port));
  onTestFinished(() => proxy.stop());
  const tailrace = await open({
    url: `mongodb://127.0.0.1:${proxy.port}/${db.databaseName}?directConnection=true`,
    watchdog: { timeout: '1s' },
    lease: { ttl: '5m' },
  });
  const totals = await db.createCollection('totals');
  let calls = 0;
  await tailrace.subscribe({
    id: 'job',
    collection: 'orders',
    transactional: true,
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
