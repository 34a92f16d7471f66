import { until } from '@tailrace/test-rig';
import { expect, test } from 'vitest';
import { collect, gate, range, scene } from '../../../test/support/scene.ts';
import { cursorOf, killTenantsCursor, onOneCursor, tenants } from '../../../test/support/sharing.ts';
import { instrument } from '../src/index.ts';
import { onDemand } from './on-demand.ts';

async function observed() {
  const at = await scene();
  const { meterProvider, ...metrics } = onDemand();
  async function open(options) {
    const tailrace = await at.open(options);
    instrument(tailrace, { meterProvider, spans: false });
    return tailrace;
  }
  /** A metric's values, by those of their attributes that differ. */
  async function series(name) {
    const points = (await metrics.collect())[name] ?? [];
    return Object.fromEntries(
      points.map(({ attributes, value }) => [Object.values(attributes).slice(1).join(' '), value]),
    );
  }
  return { ...at, open, series, totals: metrics.totals };
}

test('the metrics follow a member that stalls, leaves its cursor and rejoins', async () => {
  const { open, orders, series, totals } = await observed();
  const tailrace = await open({ memory: '2MB' });
  const stall = gate();
  const slow = await collect(tailrace, { id: 'slow', handler: () => stall.opened });
  const quick = await collect(tailrace, { id: 'quick' });
  await onOneCursor(tailrace, 2);
  expect(await series('tailrace.cursors')).toEqual({ head: 1, 'catch-up': 0, own: 0 });
  expect(await series('tailrace.cursor.members')).toEqual({ 'head 1': 2 });
  expect(await series('tailrace.cursor.catching_up')).toEqual({});

  const padding = 'x'.repeat(10_000);
  const insert = (count, first) => orders.insertMany(range(count, first).map((_id) => ({ _id, padding })));
  await insert(1, 0);
  await until(() => slow.subscription.status().partitions[0].inFlight === 1);
  await insert(5, 1);
  await quick.upTo(5);
  expect((await totals())['tailrace.memory.used']).toBeGreaterThan(4 * padding.length);

  for (const first of [100, 200]) await insert(100, first);
  await quick.upTo(299);
  expect(await series('tailrace.cursor.catching_up')).toEqual({ 'slow 0': 1 });
  expect(await series('tailrace.cursor.leaves')).toEqual({ 'slow 0': 1 });
  expect(await totals()).toMatchObject({
    'tailrace.cursor.stalled': 1,
    'tailrace.cursor.members': 1,
    'tailrace.memory.limit': 2 * 1024 * 1024,
  });

  stall.open();
  await until(
    async () => (await orders.insertOne({})) && cursorOf(slow)?.members === 2 && cursorOf(slow).role === 'head',
  );
  expect(await series('tailrace.cursor.catching_up')).toEqual({ 'slow 0': 0 });
  expect(await totals()).toMatchObject({ 'tailrace.cursor.stalled': 0, 'tailrace.cursor.members': 2 });
});

test('a lost cursor counts once, and once for each of its members', async () => {
  const { open, db, cursors, series, totals } = await observed();
  const tailrace = await open();
  await tenants(tailrace, 3);
  await onOneCursor(tailrace, 3);
  await killTenantsCursor({ db, cursors }, 3);
  await until(async () => (await totals())['tailrace.reopenings']);
  expect(Object.values(await series('tailrace.reopenings'))).toEqual([1, 1, 1]);
  expect(await totals()).toMatchObject({ 'tailrace.cursor.reopenings': 1 });
});

test('instances add up, their common budget counts once, and many cursors make few series', async () => {
  const { open, series, totals } = await observed();
  const first = await open();
  const limit = (await totals())['tailrace.memory.limit'];
  const second = await open();
  for (const tailrace of [first, second]) await tenants(tailrace, 6, { cursor: 'own', durable: false });
  await until(async () => (await series('tailrace.cursors')).own === 12);
  expect(await series('tailrace.cursor.members')).toEqual({
    ...Object.fromEntries(range(10, 1).map((rank) => [`own ${rank}`, 1])),
    'own rest': 2,
  });
  expect(await totals()).toMatchObject({ 'tailrace.memory.limit': limit });

  await first.close();
  expect(await totals()).toMatchObject({ 'tailrace.cursors': 6, 'tailrace.cursor.members': 6 });
});
