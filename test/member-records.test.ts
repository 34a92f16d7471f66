// The record by which a process shows that it is alive: when it has many subscriptions, and when the store fails.
import { readFileSync } from 'node:fs';
import { until } from '@tailrace/test-rig';
import { expect, test } from 'vitest';
import { memoryScene } from './support/memory-scene.ts';
import { coded, gate, range } from './support/scene.ts';

const COUNT = 40;
/** Long ids, so that few subscriptions make a long list. */
const subscribeAll = (model) => Promise.all(range(COUNT).map((n) => model.subscribe({ id: `${n}`.padEnd(200, '.') })));
const owned = (model) => model.status().filter(({ state }) => state === 'live').length;
const under = async (records, prefix) => (await records()).filter(({ key }) => key.startsWith(prefix));
const formats = async (records) =>
  (await under(records, 'members/')).map(({ value }) => JSON.parse(value).format).join();
const refusal = () => Object.assign(new Error('read-only'), { permanent: true });

test('processes with long lists share their subscriptions, and leave nothing behind', async () => {
  const { open, records, insert, handled } = memoryScene();
  const [first, second] = [open(), open()];
  await subscribeAll(first);
  await until(() => owned(first) === COUNT);
  await subscribeAll(second);
  await until(
    async () => owned(first) === COUNT / 2 && owned(second) === COUNT / 2 && (await formats(records)) === '2,2',
  );
  insert(1);
  await until(() => handled.length === COUNT);
  await first.close();
  await until(() => owned(second) === COUNT);
  await second.close();
  expect(handled).toHaveLength(COUNT);
  expect([await under(records, 'members/'), await under(records, 'subscription-lists/')]).toEqual([[], []]);
});

test('the list of a process that has died is deleted with its record', async () => {
  const { open, records, store } = memoryScene();
  let isDead = false;
  const unlessDead =
    (method) =>
    (...args) =>
      isDead ? new Promise(() => {}) : store[method](...args);
  const lease = { ttl: 500, heartbeat: 25 };
  const dying = open({ lease, through: { put: unlessDead('put'), delete: unlessDead('delete') } });
  await subscribeAll(dying);
  await until(async () => owned(dying) === COUNT && (await formats(records)) === '2');
  isDead = true;
  const survivor = open();
  await survivor.subscribe();
  await until(async () => (await under(records, 'subscription-lists/')).length === 0);
  expect(await formats(records)).toBe('1');
});

test('while a process of the first release takes part, the list stays in the record, where that one reads it', async () => {
  const { open, records, store } = memoryScene();
  const model = open();
  await subscribeAll(model);
  await until(async () => owned(model) === COUNT && (await formats(records)) === '2');

  const fixture = JSON.parse(readFileSync(new URL('fixtures/format-1.json', import.meta.url), 'utf8'));
  const released = { ...fixture.records.find(({ key }) => key.startsWith('members/')), key: 'members/memory/released' };
  await store.put(released, undefined);
  await until(async () => (await formats(records)) === '1,1');
  const own = (await under(records, 'members/')).find(({ key }) => key !== released.key);
  expect(JSON.parse(own.value).subscriptions.map(({ holds }) => holds)).toEqual(range(COUNT).map(() => [0]));

  await store.delete(released.key, released.revision);
  await until(async () => (await formats(records)) === '2');
});

test('a process whose writes the store refuses for good deletes its record', async () => {
  const { open, records, store } = memoryScene();
  let refuses = false;
  const model = open({ through: { put: (...args) => (refuses ? Promise.reject(refusal()) : store.put(...args)) } });
  const subscriptions = [await model.subscribe(), await model.subscribe({ id: 'other' })];
  await until(() => owned(model) === 2);
  refuses = true;
  expect(await Promise.all(subscriptions.map(({ closed }) => closed))).toMatchObject(
    range(2).map(() => coded('STORE_FAILED')),
  );
  expect(await under(records, 'members/')).toEqual([]);
});

test('a process that stops while its heartbeat is applied and never answered deletes its record', async () => {
  const { open, records, store } = memoryScene();
  const stuck = gate();
  let hangs = false;
  async function put(record, expected) {
    const written = await store.put(record, expected);
    return hangs && record.key.startsWith('members/') ? (stuck.open(), new Promise(() => {})) : written;
  }
  const model = open({ through: { put } });
  await (await model.subscribe()).caughtUp();
  hangs = true;
  await stuck.opened;
  await model.close();
  expect(await under(records, 'members/')).toEqual([]);
});

test('if the store refuses the delete too, the next subscription does not wait for that record to expire', async () => {
  const { open, records, store } = memoryScene();
  let refuses = false;
  const refusable =
    (method) =>
    (...args) =>
      refuses ? Promise.reject(refusal()) : store[method](...args);
  const lease = { ttl: '1h', heartbeat: 25 };
  const model = open({ lease, through: { put: refusable('put'), delete: refusable('delete') } });
  const { closed } = await model.subscribe();
  await until(() => owned(model) === 1);
  refuses = true;
  await closed;
  const [left] = await under(records, 'members/');
  refuses = false;
  await model.subscribe();
  await until(() => owned(model) === 1);
  expect(await store.get(left.key)).toBeUndefined();
});
