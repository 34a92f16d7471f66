import { readFileSync } from 'node:fs';
import { memoryStore } from '@tailrace/starter';
import { expect, test } from 'vitest';
import { fill } from './support/backfills.js';
import { coded, collect, scene } from './support/scene.js';

const { records } = JSON.parse(readFileSync(new URL('fixtures/backfills.json', import.meta.url), 'utf8'));
const DEFINITION = {
  collection: ['users', 'orders'],
  filter: {
    where: { n: { $lt: 5 } },
    changed: ['n', 'tenant'],
    operations: ['insert', 'update'],
    project: { tenant: 1 },
    collation: { locale: 'simple' },
  },
};

/** The fixture's data, and its records with the positions and the collection's UUID of this server. */
async function sceneOfFixture(damage = (value) => value) {
  const at = await scene();
  await fill(at.orders, 10);
  await fill(at.db.collection('users'), 1);
  const { subscription } = await collect(await at.open({ store: memoryStore(), autoStart: false }));
  const [{ position }] = (await subscription.describe()).partitions;
  const [{ info }] = await at.db.listCollections({ name: 'orders' }).toArray();
  const store = memoryStore();
  for (const { key, revision, value } of records) {
    const adapted = value
      .replace(/(?<=")m1\.[^"]+/g, position)
      .replace(/(?<=\.)[0-9a-f]{32}(?=\.)/, info.uuid.toString('hex'));
    await store.put({ key: key.replace('shop', at.db.databaseName), revision, value: damage(adapted) }, undefined);
  }
  return { ...at, tailrace: await at.open({ store }) };
}

test('the stored pause, filters and backfills of the fixture open whole, and each backfill goes on', async () => {
  const { tailrace, noticesOf } = await sceneOfFixture();
  const admin = tailrace.admin('job');
  expect(await admin.describe()).toMatchObject({
    pausedAt: expect.any(Date),
    backfills: [
      { state: 'done', summary: '1 id' },
      { state: 'running', summary: 'where { n: 0 }', total: 10 },
      { state: 'cancelled' },
      { state: 'queued' },
      { state: 'queued', summary: 'what the new definition adds' },
    ],
  });

  const { subscription, changes } = await collect(tailrace, DEFINITION);
  await admin.resume();
  await subscription.drain();
  const again = await collect(tailrace, { ...DEFINITION, onRedefine: 'backfill' });
  await again.subscription.drain();

  const names = (list) => list.map(({ collection, id }) => `${collection[0]}${id}`).join(' ');
  expect(names(changes)).toBe('o5 o6 o7 o8 o9 u0 o2 o3 o1 o3 o5 o7 o9 u0');
  // A process has also run the fixture with a filter for the tenant "b" alone.
  expect(names(again.changes)).toBe('o0 o2 o4 o6 o8 u0');
  expect(noticesOf('setup-warning')).toEqual([]);
});

test.for([
  ['"notBefore"', '"before"', /backfills/],
  ['"pausedAt":', '"pausedAt":-', /pausedAt/],
  ['"changed":[', '"changed":[1,', /filter/],
  ['"divided":0', '"divided":"0"', /backfill/],
])('damage to %s is reported with its field', async ([from, to, message]) => {
  const { tailrace } = await sceneOfFixture((value) => value.replace(from, to));
  await expect(collect(tailrace, DEFINITION)).rejects.toMatchObject(coded('CORRUPT_RECORD', message));
});

test.for([
  ['its query', /"request":\{("notBefore":"[^"]+"),"where":"..../, '"request":{$1,"where":"'],
  ['its state', /"state":"\d+\./, '"state":"x.'],
  ['its start', /"notBefore":"m1/, '"notBefore":"m9'],
])('damage to %s fails only that backfill', async ([, from, to]) => {
  const { tailrace, fatal } = await sceneOfFixture((value) => value.replace(from, to));
  const { subscription } = await collect(tailrace, DEFINITION);
  const waiting = subscription.caughtUp().catch((error) => error);
  await subscription.describe();
  await tailrace.admin('job').resume();

  expect(await waiting).toMatchObject(coded('BACKFILL_FAILED'));
  await subscription.caughtUp();
  const states = (await subscription.describe()).backfills.map(({ state }) => state);
  expect([states, fatal]).toEqual([['done', 'failed', 'cancelled', 'done', 'done'], []]);
});
