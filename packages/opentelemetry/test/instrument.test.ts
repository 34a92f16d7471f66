import { context as contexts, propagation, SpanKind, SpanStatusCode, trace } from '@opentelemetry/api';
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-node';
import { memoryStore } from '@tailrace/core';
import { startReplicaSet, until } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { afterAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { MODELS } from '../../../test/support/models.ts';
import { EAGER, gate, scene } from '../../../test/support/scene.ts';
import { killCursor, onlyCursor } from '../../../test/support/sharing.ts';
import { instrument } from '../src/index.ts';
import { onDemand } from './on-demand.ts';

const exporter = new InMemorySpanExporter();
new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register();
beforeEach(() => exporter.reset());
afterAll(() => [trace, contexts, propagation].forEach((api) => api.disable()));

async function observed(at, options, settings) {
  const tailrace = await at.open({ ...EAGER, ...settings });
  const { meterProvider, collect, totals } = onDemand();
  const instrumentation = instrument(tailrace, { meterProvider, ...options });
  return { tailrace, instrumentation, collect, totals };
}

const JOB = { id: 'job', collection: 'orders' };
const ATTRIBUTES = {
  'messaging.system': 'mongodb',
  'messaging.consumer.group.name': 'job',
  'messaging.destination.partition.id': '0',
  'messaging.destination.name': 'orders',
  'messaging.operation.name': 'process',
  'messaging.operation.type': 'process',
};

describe.for(MODELS)('in the $name model', ({ modelOf, lift }) => {
  test('each call has a root span that is active in the handler, with its error and no password', async () => {
    const at = await scene();
    const { tailrace } = await observed(at);
    const tracer = trace.getTracer('test');
    const handler = lift(async (_, { attempt }) => {
      await new Promise(setImmediate);
      if (attempt === 1) throw new RangeError('no way to redis://me:secret@cache');
      tracer.startSpan('inside').end();
    });
    const subscription = await tracer.startActiveSpan('request', () =>
      modelOf(tailrace).subscribe({ ...JOB, retry: { min: 1 }, handler }),
    );
    await at.insert(1);
    await subscription.caughtUp();

    const [failed, inside, succeeded] = exporter.getFinishedSpans();
    expect(succeeded).toMatchObject({ name: 'process orders', kind: SpanKind.CONSUMER, parentSpanContext: undefined });
    expect(succeeded.attributes).toEqual({
      ...ATTRIBUTES,
      'db.namespace': at.db.databaseName,
      'tailrace.change.type': 'insert',
      'tailrace.attempt': 2,
    });
    expect(inside.parentSpanContext.spanId).toBe(succeeded.spanContext().spanId);
    expect(failed).toMatchObject({
      status: { code: SpanStatusCode.ERROR },
      attributes: { 'error.type': 'RangeError' },
    });
    expect(JSON.stringify([failed.status, failed.events])).toMatch(/^(?!.*secret).*me:\*\*\*@cache/);
  });
});

test("a backfill's rows are traced and counted, through a stored pause and a drain", async () => {
  const at = await scene();
  await at.insert(1, 2, 3);
  const { tailrace, totals } = await observed(at);
  const subscription = await tailrace.subscribe({ ...JOB, onRedefine: 'backfill', handler() {} });
  await subscription.backfill();
  await subscription.caughtUp();
  expect(await totals()).toMatchObject({ 'tailrace.handled': 3, 'tailrace.partitions.owned': 1 });

  await tailrace.admin('job').pause();
  await until(() => subscription.status().state === 'paused');
  await at.insert(4);
  const paused = await totals();
  expect(paused).toMatchObject({ 'tailrace.handled': 3, 'tailrace.partitions.owned': 0, 'tailrace.lag': 0 });
  expect(paused['tailrace.oplog.time_left']).toBeGreaterThan(0);

  await tailrace.admin('job').resume();
  await until(() => subscription.status().state !== 'paused');
  expect(await tailrace.drain()).toMatchObject({ done: true, handled: 4 });
  expect(await totals()).toMatchObject({ 'tailrace.handled': 4, 'messaging.client.consumed.messages': 4 });
  const types = exporter.getFinishedSpans().map(({ attributes }) => attributes['tailrace.change.type']);
  expect(types).toEqual(['snapshot', 'snapshot', 'snapshot', 'insert']);
});

test('a batch is one span', async () => {
  const at = await scene();
  const { tailrace } = await observed(at);
  const subscription = await tailrace.subscribe({ ...JOB, batch: { size: 3, wait: '10s' }, batchHandler() {} });
  await at.insert(1, 2, 3);
  await subscription.caughtUp();
  expect(exporter.getFinishedSpans()).toMatchObject([{ attributes: { 'messaging.batch.message_count': 3 } }]);
});

test('the metrics tell what has happened, and an idle subscription shows no lag', async () => {
  const at = await scene();
  const { tailrace, totals, collect, instrumentation } = await observed(at, { spans: false });
  const slow = gate();
  const subscription = await tailrace.subscribe({
    ...JOB,
    retry: { attempts: 2, min: 1 },
    onFailure: 'dead-letter',
    handler: ({ id }) => (id === 2 ? Promise.reject(new Error('bad')) : slow.opened),
  });
  await at.insert(1, 2, 3);
  await until(async () => (await totals())['tailrace.lag'] > 0);
  slow.open();
  await subscription.caughtUp();
  await killCursor(at.db, await onlyCursor(at, ({ nDocsReturned }) => nDocsReturned > 0));
  await until(() => at.noticesOf('opened').length === 2 && subscription.status().partitions[0].lagMs === 0);

  const all = await totals();
  expect(all).toMatchObject({
    'tailrace.lag': 0,
    'tailrace.handled': 2,
    'messaging.client.consumed.messages': 4,
    'messaging.process.duration': 4,
    'tailrace.retries': 1,
    'tailrace.dead_letters.parked': 1,
    'tailrace.dead_letters': 1,
    'tailrace.reopenings': 1,
    'tailrace.partitions.owned': 1,
  });
  expect(all['tailrace.checkpoint.age']).toBeLessThan(60);
  expect(all['tailrace.oplog.time_left']).toBeGreaterThan(0);
  expect((await collect())['messaging.process.duration'].map(({ attributes }) => attributes)).toEqual([
    ATTRIBUTES,
    { ...ATTRIBUTES, 'error.type': 'Error' },
  ]);
  expect(exporter.getFinishedSpans()).toEqual([]);

  const standby = await observed(at);
  const second = await standby.tailrace.subscribe({ ...JOB, handler() {} });
  await until(() => second.status().state === 'standby');
  expect(await standby.totals()).toMatchObject({ 'tailrace.partitions.owned': 0, 'tailrace.dead_letters': 1 });

  instrumentation.disable();
  await at.insert(4);
  await subscription.caughtUp();
  expect((await totals())['messaging.client.consumed.messages']).toBe(4);
});

describe('a gauge does not stand still at its last value', () => {
  test('when this process no longer has the partition', async () => {
    const at = await scene();
    const { tailrace, totals } = await observed(at, {}, { autoStart: false });
    const slow = gate();
    const subscription = await tailrace.subscribe({ ...JOB, handler: () => slow.opened });
    expect(await totals()).toMatchObject({ 'tailrace.partitions.owned': 0 });
    await tailrace.start();
    await at.insert(1);
    await until(async () => (await totals())['tailrace.lag'] > 0);
    slow.open();
    await subscription.pause();
    expect(await totals()).toMatchObject({ 'tailrace.lag': 0, 'tailrace.partitions.owned': 0 });

    await subscription.resume();
    await until(async () => (await totals())['tailrace.partitions.owned'] === 1);
    await subscription.stop();
    expect(await totals()).toMatchObject({ 'tailrace.partitions.owned': 0, 'tailrace.checkpoint.age': 0 });
  });

  test('when the store cannot be read', async () => {
    const at = await scene();
    const inner = memoryStore();
    let isDown = false;
    const down = Object.assign(new Error('down'), { permanent: true });
    const store = { ...inner, get: (key) => (isDown ? Promise.reject(down) : inner.get(key)) };
    const { tailrace, totals } = await observed(at, {}, { store, autoStart: false });
    await tailrace.subscribe({ ...JOB, handler() {} });
    const before = (await totals())['tailrace.checkpoint.age'];
    isDown = true;
    await expect.poll(async () => (await totals())['tailrace.checkpoint.age']).toBeGreaterThan(before);
  });
});

test('streams that share a series add up, also after they have ended', async () => {
  const at = await scene();
  const { tailrace, totals } = await observed(at);
  const subscribe = (id) => tailrace.subscribe({ ...JOB, id, durable: false, handler() {} });
  const both = [await subscribe('observe#0000000a'), await subscribe('observe#0000000b')];
  await at.insert(1, 2);
  await Promise.all(both.map((each) => each.caughtUp()));
  expect(await totals()).toMatchObject({ 'tailrace.handled': 4, 'tailrace.partitions.owned': 2 });
  await at.insert(3);
  await Promise.all(both.map((each) => each.caughtUp().then(() => each.stop())));
  const again = await subscribe('observe#0000000a');
  await at.insert(4);
  await again.caughtUp();
  expect(await totals()).toMatchObject({ 'tailrace.handled': 7, 'tailrace.partitions.owned': 1 });
});

describe('an oplog that cannot be read', () => {
  async function warningsOf(at, settings) {
    const { tailrace, totals } = await observed(at, {}, settings);
    for (const id of ['first', 'second']) await tailrace.subscribe({ ...JOB, id, handler() {} });
    await until(
      async () => (await totals())['tailrace.checkpoint.age'] !== undefined && at.noticesOf('setup-warning')[0],
    );
    expect(await totals()).not.toHaveProperty(['tailrace.oplog.time_left']);
    return at.noticesOf('setup-warning').map(({ message }) => message);
  }

  test('under the strict Stable API gives one warning', async () => {
    const at = await scene();
    const client = new MongoClient(at.url, { serverApi: { version: '1', strict: true } });
    onTestFinished(() => client.close());
    expect(await warningsOf(at, { client, database: at.db.databaseName })).toEqual([
      expect.stringMatching(/tailrace\.oplog\.time_left.*serverApi\.strict/),
    ]);
  });

  test('by this user gives one warning', async () => {
    const server = await startReplicaSet({ auth: true });
    onTestFinished(() => server.stop());
    const at = await scene(server.url());
    await at.db.command({ createUser: 'me', pwd: 'secret', roles: ['readWrite'] });
    const url = server.url(at.db.databaseName, { user: 'me', password: 'secret' });
    expect(await warningsOf(at, { url })).toEqual([expect.stringMatching(/time_left.*clusterMonitor/)]);
  });
});
