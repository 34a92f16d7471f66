import { BatchSubscription, Subscription, Tailrace, TailraceHealthIndicator, TailraceModule } from '@tailrace/nestjs';
import { until } from '@tailrace/test-rig';
import { expect, test } from 'vitest';
import { range, scene } from '../../../test/support/scene.ts';
import { application } from './application.ts';

const JOB = { id: 'job', collection: 'orders' };

async function bootstrap(settings, Provider) {
  const { app } = await application({ imports: [TailraceModule.forRoot(settings)], providers: [Provider] });
  await app.init();
  return { app, tailrace: app.get(Tailrace), calls: app.get(Provider).calls };
}

function jobWith(options) {
  class Job {
    calls = [];
    @Subscription({ ...JOB, ...options })
    handle({ type, id }) {
      this.calls.push(`${type} ${id}`);
    }
  }
  return Job;
}

test('drain runs a method through an interleaved snapshot, a backfill and a wider definition', async () => {
  const { url, insert } = await scene();
  await insert(1, 2, 3);
  const options = { start: 'snapshot', snapshot: { mode: 'interleaved' }, onRedefine: 'backfill' };
  const narrow = jobWith({ ...options, filter: { where: { _id: { $lt: 3 } } } });
  const first = await bootstrap({ url, autoStart: false }, narrow);
  await first.tailrace.admin('job').backfill({ ids: [1] });
  expect(await first.tailrace.drain()).toMatchObject({ done: true, handled: 3 });
  expect(first.calls).toEqual(['snapshot 1', 'snapshot 2', 'snapshot 1']);
  await first.app.close();

  const second = await bootstrap({ url, autoStart: false }, jobWith(options));
  expect(await second.tailrace.drain({ within: '30s' })).toMatchObject({ done: true });
  expect(second.calls).toEqual(['snapshot 3']);
});

test('an application boots under a stored pause, is ready, and delivers after the resume', async () => {
  const { url, insert } = await scene();
  const first = await bootstrap({ url }, jobWith());
  await first.tailrace.admin('job').pause();
  await first.app.close();
  await insert(1);

  const { app, tailrace, calls } = await bootstrap({ url }, jobWith());
  expect(app.get(TailraceHealthIndicator).isReady()).toEqual({
    tailrace: { status: 'up', reasons: [expect.stringContaining('"job" is paused')] },
  });
  expect(calls).toEqual([]);
  await tailrace.admin('job').resume();
  await until(() => calls.length > 0);
  expect(calls).toEqual(['insert 1']);
});

test('a batch method and a transactional method each get a whole transaction at once', async () => {
  const { url, client, orders } = await scene();
  const batch = { size: 2, wholeTransactions: true };
  class Sink {
    calls = { batches: [], copied: [] };
    @BatchSubscription({ ...JOB, batch })
    load(changes) {
      this.calls.batches.push(changes.map(({ transactionId }) => transactionId));
    }
    @Subscription({ ...JOB, id: 'copy', batch, transactional: true })
    async copy({ id }, { transaction: { db, session } }) {
      await db.collection('copies').insertOne({ _id: id }, { session });
      this.calls.copied.push(await db.collection('copies').countDocuments());
    }
  }
  await client.db().createCollection('copies');
  const { tailrace, calls } = await bootstrap({ url }, Sink);
  const documents = range(3).map((_id) => ({ _id }));
  await client.withSession((session) => session.withTransaction(() => orders.insertMany(documents, { session })));
  await tailrace.drain();
  expect(calls).toEqual({ batches: [range(3).map(() => expect.any(String))], copied: [0, 0, 0] });
  expect(await client.db().collection('copies').countDocuments()).toBe(3);
});
