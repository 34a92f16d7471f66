// Damaged positions and records give a value or a coded error. They never hang, and never skip a change.
import { readFileSync } from 'node:fs';
import { isTailraceError, memoryStore } from '@tailrace/core';
import { mapInBatches } from '@tailrace/core/internal';
import { until } from '@tailrace/test-rig';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { collect, range, scene } from './support/scene.ts';

const SEED = Number(process.env.SEED ?? 1);
const runs = (count) => count * Number(process.env.FUZZ_RUNS ?? 1);
const sample = (arbitrary, count) => fc.sample(arbitrary, { seed: SEED, numRuns: runs(count), unbiased: true });
const pick = (values) => fc.constantFrom(...values);

const { records: FIXTURE } = JSON.parse(readFileSync(new URL('fixtures/format-1.json', import.meta.url), 'utf8'));
const HUGE = [2 ** 31, 2 ** 40, Number.MAX_SAFE_INTEGER, 1e308];
const ODD = [undefined, null, true, -1, 0, 1.5, 2, ...HUGE, '', 'now', 'z'.repeat(40), [], [[]], ['now'], {}];
// No checksum is stored, so a digit that turns into another can make a valid, later position. None of these can.
const NO_DIGITS = Array.from('"\\{}[],:.! ø\0');
const ANY_CHARACTERS = [...NO_DIGITS, ...Array.from('019AFfz/-')];

const cut = (text) => fc.nat(text.length - 1).map((at) => text.slice(0, at));
const flipped = (text, characters) =>
  fc.tuple(fc.nat(text.length - 1), pick(characters)).map(([at, to]) => text.slice(0, at) + to + text.slice(at + 1));

/** Moves the first cluster time in the text. */
const retimed = (text, time) => text.replace(/(?<=^|[".])82[0-9A-F]{16}/, `82${time}`);
const TIMES = { zero: '0'.repeat(16), future: 'F'.repeat(16) };

/** Each value within `value`, with the function that gives the whole with another in its place. */
function* placesIn(value, whole = (to) => to) {
  yield { value, whole };
  if (typeof value !== 'object' || value === null) return;
  for (const [key, item] of Object.entries(value)) {
    yield* placesIn(item, (to) => whole(Object.assign(structuredClone(value), { [key]: to })));
  }
}

function damaged(json, characters) {
  const places = [...placesIn(JSON.parse(json))].slice(1);
  const within = (text) => [cut(text), flipped(text, characters), pick([retimed(text, TIMES.future)])];
  const inPlace = pick(places).chain(({ value, whole }) =>
    fc.oneof(pick(ODD), ...(typeof value === 'string' ? within(value) : [])).map((to) => JSON.stringify(whole(to))),
  );
  return fc.oneof({ weight: 6, arbitrary: inPlace }, cut(json), flipped(json, characters));
}

/** Chance would seldom hit these: each number made huge, and each position garbled or moved to the future. */
function extremes(json) {
  return [...placesIn(JSON.parse(json))].flatMap(({ value, whole }) => {
    const isPosition = typeof value === 'string' && value.startsWith('m1.');
    const others = isPosition ? ['z'.repeat(40), retimed(value, TIMES.future)] : [];
    return (typeof value === 'number' ? [2 ** 40] : others).map((to) => JSON.stringify(whole(to)));
  });
}

/** A loop over a memory store never lets a timer fire, so the store ends it. */
async function storeOf(records) {
  const store = memoryStore();
  for (const record of records) await store.put(record, undefined);
  let calls = 0;
  const counted =
    (call) =>
    (...args) => {
      if (calls++ === 0) setImmediate(() => (calls = 0));
      if (calls > 50_000) throw Object.assign(new Error('endless loop'), { permanent: true });
      return call(...args);
    };
  return Object.fromEntries(Object.entries(store).map(([name, call]) => [name, counted(call)]));
}

const isCoded = (error) => isTailraceError(error) && !['UNEXPECTED', 'STORE_FAILED'].includes(error.code);
const verdictOn = (error) => (isCoded(error) ? 'refused' : String(error));
const idOf = ({ key }) => {
  const root = FIXTURE.find((record) => record.key === `${key.split('/', 3).join('/')}/root`);
  return root ? JSON.parse(root.value).id : 'shared';
};
const replacing = (records, key, value) => records.map((each) => (each.key === key ? { ...each, value } : each));

/** Each of the good verdicts must occur, or the damage would be too mild or too wild to show anything. */
function faultsIn(outcomes, good) {
  const unseen = good.filter((wanted) => !outcomes.some(({ verdict }) => verdict === wanted));
  const bad = outcomes.filter(({ verdict }) => !good.includes(verdict));
  return [...bad.slice(0, 20), ...unseen.map((never) => ({ never }))];
}

const LATER = ['b', 'c', 'd', 'e'];

/** A real position of each kind at the order "a". What follows it is written already, so "now" would miss it. */
async function history() {
  const at = await scene();
  const tailrace = await at.open({ store: memoryStore() });
  const stream = await collect(tailrace, { durable: false });
  await at.insert('a', ...LATER);
  const scan = await collect(tailrace, { id: 'scan', durable: false, start: 'snapshot' });
  await Promise.all([stream.upTo('e'), scan.upTo('e')]);
  await tailrace.close();
  const [{ position, version: token }] = stream.changes;

  /** `due` must come, unless there is a coded error. */
  async function subscribeOn(store, options, due = LATER) {
    const database = at.db.databaseName;
    const own = await at.open({ client: at.client, database, store, lease: { ttl: '1s', heartbeat: 50 } });
    try {
      const { subscription, ids } = await collect(own, options);
      let failure;
      void subscription.closed.then((error) => (failure = error));
      const isWhole = () => due.every((id) => ids().includes(id));
      await until(() => failure ?? isWhole(), { timeout: 20_000, message: 'the changes or a failure' });
      return failure ? verdictOn(failure) : 'whole';
    } catch (error) {
      return verdictOn(error);
    } finally {
      await own.close({ timeout: 0 });
    }
  }
  return { ...at, position, token, scanPosition: scan.changes[0].position, subscribeOn };
}

test('a damaged position or token is refused before it is stored, or starts no later than the whole one', async () => {
  const { position, token, scanPosition, subscribeOn } = await history();
  const texts = [position, `${position}.end`, token, JSON.stringify({ _data: token }), scanPosition];
  const starts = [
    ...texts.flatMap((text) => [...sample(cut(text), 10), ...sample(flipped(text, NO_DIGITS), 6)]),
    ...texts.flatMap((text) => Object.values(TIMES).map((time) => retimed(text, time))),
    ...range(8, 1).map((length) => scanPosition.slice(0, -length)),
    // A cut that happens to end like a whole token.
    ...Array.from(token.matchAll(/04/g), ({ index }) => ({ _data: token.slice(0, index + 2) })),
    ...ODD.map((_data) => ({ _data })),
  ];

  const outcomes = await mapInBatches(starts, async (start) => {
    const store = memoryStore();
    const verdict = await subscribeOn(store, { start });
    // A stored start would win over the right one at the next try.
    for await (const { key } of store.list('subscriptions/')) {
      if (verdict === 'refused') return { start, verdict: `refused, but left ${key}` };
    }
    return { start, verdict };
  });
  expect(faultsIn(outcomes, ['whole', 'refused'])).toEqual([]);
});

test('a damaged record is described, listed and changed, or refused by a code', async () => {
  const { open, url } = await scene();
  let store = memoryStore();
  const current = Object.keys(store).map((name) => [name, (...args) => store[name](...args)]);
  const tailrace = await open({ url, database: 'shop', store: Object.fromEntries(current) });
  const operations = {
    storedIds: () => tailrace.storedIds(),
    describe: async (admin) => (await admin.describe()).partitions.map(({ time }) => time.toISOString()),
    list: async (admin) => (await admin.deadLetters.list()).map(({ parkedAt }) => parkedAt.toISOString()),
    retry: (admin) => admin.deadLetters.retry(),
    forget: (admin) => admin.forget(),
  };

  const outcomes = [];
  for (const { key, value: whole } of FIXTURE) {
    for (const value of [...extremes(whole), ...sample(damaged(whole, ANY_CHARACTERS), 15)]) {
      store = await storeOf(replacing(FIXTURE, key, value));
      for (const [name, operate] of Object.entries(operations)) {
        const verdict = await operate(tailrace.admin(idOf({ key }))).then(() => 'value', verdictOn);
        outcomes.push({ name, key, value, verdict });
      }
    }
  }
  expect(faultsIn(outcomes, ['value', 'refused'])).toEqual([]);
});

test(
  'a subscription on a damaged record fails by a code or misses nothing, and never starts from now',
  async () => {
    const { db, position, scanPosition, subscribeOn } = await history();
    const definitions = {
      'search-index': {},
      chunked: {},
      scanning: {},
      shared: { keyBy: '_id.tenant' },
      parked: { onFailure: 'dead-letter', retry: { attempts: 1 } },
      forgotten: {},
    };
    // The fixture as if this database had stored it, and with nothing to wait for.
    const records = FIXTURE.filter((record) => idOf(record) in definitions).map((record) => ({
      id: idOf(record),
      key: record.key.replace('/shop/', `/${db.databaseName}/`),
      revision: record.revision,
      value: record.value
        .replace(/(?<="text":")[0-9A-F]+/, '')
        .replaceAll(/\bm1\.\w+\.\w+/g, position)
        .replaceAll(/\bc1\.[\w.-]+/g, scanPosition)
        .replace('"ttlMs":10000', '"ttlMs":100')
        .replace(',"sealed":true', ''),
    }));
    const outcomeOf = async ({ id, key, value }) => {
      const own = records.filter((record) => record.id === id);
      const store = await storeOf(replacing(own, key, value));
      const verdict = await subscribeOn(store, { id, ...definitions[id] }, id === 'forgotten' ? [] : LATER);
      return { id, key, value, verdict };
    };

    const undamaged = Object.keys(definitions).map((id) => ({ id }));
    expect(faultsIn(await mapInBatches(undamaged, outcomeOf), ['whole'])).toEqual([]);

    const cases = records.flatMap(({ id, key, value: whole }) =>
      [...extremes(whole), ...sample(damaged(whole, NO_DIGITS), 4)].map((value) => ({ id, key, value })),
    );
    expect(faultsIn(await mapInBatches(cases, outcomeOf), ['whole', 'refused'])).toEqual([]);
  },
  runs(180_000),
);

test("a dead letter with any byte of its change's BSON damaged is listed, or refused by a code", async () => {
  const { open, url } = await scene();
  const store = await storeOf(FIXTURE);
  const { deadLetters } = (await open({ url, database: 'shop', store })).admin('parked');
  const record = FIXTURE.find(({ key }) => key.includes('/dead/letter/'));
  const { event } = JSON.parse(JSON.parse(record.value).change);
  const bytes = Buffer.from(event, 'base64');

  const outcomes = [];
  for (const at of bytes.keys()) {
    for (const byte of [0x00, 0x03, 0x7f, 0xff]) {
      const value = record.value.replace(event, Buffer.from(bytes.with(at, byte)).toString('base64'));
      await store.put({ ...record, value }, record.revision);
      outcomes.push({ at, byte, verdict: await deadLetters.list().then(() => 'value', verdictOn) });
    }
  }
  expect(faultsIn(outcomes, ['value', 'refused'])).toEqual([]);
});
