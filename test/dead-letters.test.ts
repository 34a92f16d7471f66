import { memoryStore } from '@tailrace/core';
import { reactiveModel } from '@tailrace/reactive';
import { until } from '@tailrace/test-rig';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { keysIn, letterScene, nameOf } from './support/letters.ts';
import { MODELS } from './support/models.ts';
import { coded, gate, range } from './support/scene.ts';

const firsts = (count) => range(count).map((key) => `k${key}-1`);
const seconds = (count) => range(count).map((key) => `k${key}-2`);
const countOf = async (admin) => (await admin.describe()).partitions.reduce((sum, each) => sum + each.deadLetters, 0);

describe.for(MODELS)('$name', ({ name, lift }) => {
  async function withLetters() {
    const at = letterScene();
    const model = at.open(name === 'reactive' ? { modelOf: reactiveModel } : {});
    const subscription = await at.subscribe({ handler: lift(at.handler), retry: { attempts: 2, min: 1 } }, model);
    at.fail('a1');
    at.write('b1', 'a2', 'a3', 'b2');
    await subscription.caughtUp();
    return { ...at, subscription, list: await subscription.deadLetters.list() };
  }

  test('a letter keeps the error and the attempts, and holds back its own key only', async () => {
    const { list, handled, letters, admin } = await withLetters();
    expect(handled).toEqual(['b1', 'b2']);
    expect(list).toMatchObject([
      { change: { type: 'insert' }, error: { name: 'RangeError', code: 'NO', message: 'no a1' }, attempts: 2 },
      { change: { document: { name: 'a2' } }, error: undefined, attempts: 0, behind: list[0].id },
      { change: { document: { name: 'a3' } }, behind: list[0].id, parkedAt: expect.any(Date) },
    ]);
    expect(await letters.list({ limit: 2 })).toEqual(list.slice(0, 2));
    expect([await letters.get(list[1].id), await letters.get('other')]).toEqual([list[1], undefined]);
    expect(await countOf(admin)).toBe(3);
    await expect(letters.retry('other')).rejects.toMatchObject(coded('UNKNOWN_ID'));
    await expect(letters.list({ limit: -1 })).rejects.toMatchObject(coded('INVALID_OPTIONS'));
  });

  test("retry delivers from the key's first letter until one fails", async () => {
    const { list, handled, letters, bad, settled, store } = await withLetters();
    expect(await letters.retry(list[2].id)).toBe(1);
    await settled(3);
    expect((await letters.get(list[0].id)).attempts).toBe(4);
    bad.delete('a1');
    bad.add('a3');
    await letters.retry(list[2].id);
    await settled(1);
    expect(await letters.list()).toMatchObject([{ error: { message: 'no a3' }, attempts: 2, behind: undefined }]);
    bad.clear();
    await letters.retry();
    await until(async () => (await keysIn(store, /dead/)).length === 0);
    expect(handled).toEqual(['b1', 'b2', 'a1', 'a2', 'a3']);
  });

  test('after a discard, those behind are delivered by themselves', async () => {
    const { list, handled, letters, settled, write, subscription } = await withLetters();
    await letters.discard(list[0].id);
    write('a4');
    await subscription.caughtUp();
    await settled(0);
    expect(handled).toEqual(['b1', 'b2', 'a2', 'a3', 'a4']);
  });
});

test('letters outlast a takeover, and a deployment that no longer parks', async () => {
  const at = letterScene();
  const first = await at.subscribe();
  at.fail('a1');
  await first.caughtUp();
  const second = await at.subscribe({ onFailure: undefined, retry: undefined });
  await first.stop();
  at.write('a2', 'b1');
  await second.caughtUp();
  expect([at.handled, await at.parked()]).toEqual([['b1'], ['a1', 'a2']]);
  await at.letters.retry();
  await at.settled(2);
  at.bad.clear();
  await at.letters.retry();
  await at.settled(0);
  expect(at.handled).toEqual(['b1', 'a1', 'a2']);
});

test('replays after a reset are parked anew, behind the letters', async () => {
  const at = letterScene();
  const subscription = await at.subscribe();
  const [{ position }] = (await at.admin.describe()).partitions;
  at.write('a1');
  at.fail('a2');
  await subscription.caughtUp();
  await at.admin.reset({ to: position });
  await subscription.caughtUp();
  expect([at.handled, await at.parked()]).toEqual([['a1'], ['a2', 'a1', 'a2']]);
});

test('rows of a snapshot are parked, also several of one key', async () => {
  const at = letterScene();
  at.bad.add('x1');
  for (const [_id, name] of ['x1', 'x2', 'y1'].entries()) at.feed.insert('orders', { _id, name, group: name[0] });
  await (await at.subscribe({ start: 'snapshot', keyBy: 'group' })).caughtUp();
  expect([at.handled, await at.parked()]).toEqual([['y1'], ['x1', 'x2']]);
});

test('forget deletes all, also what an owner parks before it has noticed', async () => {
  const at = letterScene();
  const subscription = await at.subscribe({}, at.open({ alone: true, every: '1h' }));
  at.fail('a1');
  await at.settled(1);
  await at.letters.retry();
  await at.admin.forget();
  at.fail('b1');
  expect(await subscription.closed).toMatchObject(coded('FORGOTTEN'));
  expect(await keysIn(at.store, /^subscriptions/)).toEqual(['subscriptions/memory/job/root']);
});

test('an owner that has been fenced cannot park', async () => {
  const at = letterScene();
  const [called, late] = [gate(), gate()];
  const handler = () => (called.open(), late.opened.then(() => Promise.reject(new Error('late'))));
  const old = await at.subscribe({ handler }, at.open({ alone: true, every: '1h' }));
  at.write('a1');
  await called.opened;
  const owner = await at.subscribe({}, at.open({ alone: true }));
  await until(() => at.handled.length === 1);
  late.open();
  expect(await old.closed).toMatchObject(coded('CHECKPOINT_CONFLICT'));
  at.write('a2');
  await owner.caughtUp();
  expect([at.handled, await at.parked()]).toEqual([['a1', 'a2'], []]);
});

describe('deadLetters.max', () => {
  test.for(['discard', 'retry'])('skips nothing, and a stored %s goes first', async (action) => {
    const at = letterScene();
    const options = { deadLetters: { max: 2 } };
    const full = await at.subscribe(options);
    at.fail('a1', 'b1', 'c1');
    at.write('c2');
    expect(await full.closed).toMatchObject(coded('DEAD_LETTERS_FULL'));
    expect(await at.letters[action]()).toBe(2);
    expect(await at.letters.list()).toMatchObject([{ requested: action }, { requested: action }]);
    for (const name of ['a1', 'b1']) at.bad.delete(name);
    await (await at.subscribe(options)).caughtUp();
    expect([at.handled, await at.parked()]).toEqual([action === 'retry' ? ['a1', 'b1'] : [], ['c1', 'c2']]);
  });

  test('counts every partition, but not what another is about to discard', async () => {
    const at = letterScene();
    const options = { partitions: 2, deadLetters: { max: 2 } };
    const homes: string[][] = [[], []];
    const probe = await at.subscribe({
      ...options,
      handler: ({ id }, { partition }) => void homes[partition.index].push(id),
    });
    at.write(...firsts(16));
    await probe.caughtUp();
    await probe.stop();

    const full = await at.subscribe(options);
    at.fail(`${homes[0][0]}2`, `${homes[0][1]}2`);
    await at.settled(2);
    at.fail(`${homes[1][0]}2`);
    expect(await full.closed).toMatchObject(coded('DEAD_LETTERS_FULL'));

    await at.letters.discard();
    const overtaken = gate();
    const through = {
      ...at.store,
      async get(key) {
        if (key.includes('dead/page')) await overtaken.opened;
        return at.store.get(key);
      },
    };
    await at.subscribe(options, at.open({ through }));
    await until(async () => (await countOf(at.admin)) === 3);
    overtaken.open();
    await at.settled(1);
    expect(await at.parked()).toEqual([`${homes[1][0]}2`]);
  });
});

test('delivery looks nothing up, and only a partition with letters polls', async () => {
  const store = memoryStore();
  const reads = [];
  const at = letterScene({ ...store, get: (key) => (key.includes('/dead/') && reads.push(key), store.get(key)) });
  const subscription = await at.subscribe();
  for (const name of firsts(10)) {
    at.write(name);
    await subscription.caughtUp();
    await sleep(5);
  }
  expect(reads).toEqual([]);
  at.fail('a1');
  await subscription.caughtUp();
  at.write(...seconds(200));
  await subscription.caughtUp();
  await until(() => reads.length > 0);
  expect(new Set(reads)).toEqual(new Set(['subscriptions/memory/job/dead/requests']));
});

test('a hot key with pages of letters keeps its order while it changes during a retry', async () => {
  const at = letterScene();
  const names = range(600, 1).map((count) => `a${count}`);
  const waiting = names.slice(300);
  const handler = (change) => (at.handler(change), at.write(...waiting.splice(0, 1)));
  await at.subscribe({ handler, concurrency: 4 });
  at.fail('a1');
  at.write(...names.slice(1, 300));
  await at.settled(300);
  expect(await at.parked()).toEqual(names.slice(0, 300));
  at.bad.clear();
  await at.letters.retry();
  await until(() => at.handled.length >= 600);
  expect(at.handled).toEqual(names);
  await until(async () => (await keysIn(at.store, /dead/)).length === 0);
});

describe('a repartition', () => {
  test('up and down, by a slow process while owners work, moves letters and their requests', async () => {
    const at = letterScene();
    const owners = [await at.subscribe({ partitions: 2 }), await at.subscribe({ partitions: 2 })];
    at.fail(...firsts(150));
    await at.settled(150);
    const slow = { ...at.store, put: (...args) => sleep(30).then(() => at.store.put(...args)) };
    const admin = at.open({ through: slow }).admin('job');
    at.write(...seconds(150));
    await admin.repartition(5);
    await owners[0].caughtUp();
    const parked = await at.parked();
    expect([parked.length, new Set(parked)]).toEqual([300, new Set([...firsts(150), ...seconds(150)])]);
    expect(new Set((await at.letters.list()).map(({ partition }) => partition)).size).toBe(5);
    expect(at.handled).toEqual([]);

    for (const owner of owners) await owner.pause();
    at.bad.clear();
    await at.letters.retry();
    await admin.repartition(3);
    for (const owner of owners) await owner.resume();
    await until(async () => (await keysIn(at.store, /dead\/(letter|requests)/)).length === 0);
    for (const key of range(150)) {
      expect(at.handled.filter((name) => name.startsWith(`k${key}-`))).toEqual([`k${key}-1`, `k${key}-2`]);
    }
  });

  test('is not undone by a busy owner that claims its partition back', async () => {
    const at = letterScene();
    await (await at.subscribe()).caughtUp();
    let tries = 0;
    async function put(record, expected) {
      if (record.key.endsWith('root') && ++tries === 1) {
        at.write('a1');
        await sleep(300);
      }
      return at.store.put(record, expected);
    }
    await at
      .open({ through: { ...at.store, put } })
      .admin('job')
      .repartition(2);
    expect(tries).toBe(1);
  });

  test('that dies after sealing leaves the owner and its letters to go on', async () => {
    const at = letterScene();
    const subscription = await at.subscribe();
    at.fail('a1');
    await subscription.caughtUp();
    const died = Object.assign(new Error('died'), { permanent: true });
    const put = (record, expected) =>
      record.key.endsWith('root') ? Promise.reject(died) : at.store.put(record, expected);
    const dying = at.open({ through: { ...at.store, put } }).admin('job');
    await expect(dying.repartition(2)).rejects.toMatchObject(coded('STORE_FAILED'));
    at.write('a2', 'b1');
    await subscription.caughtUp();
    expect((await at.letters.list()).map(({ change }) => nameOf(change))).toEqual(['a1', 'a2']);
    expect(at.handled).toContain('b1');
  });
});
