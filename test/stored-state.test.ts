import { readFileSync } from 'node:fs';
import { memoryStore } from '@tailrace/starter';
import { until } from '@tailrace/test-rig';
import { describe, expect, test } from 'vitest';
import { coded, collect, EAGER, gate, range, scene } from './support/scene.ts';

/** A memory store whose writes go through `put`, which gets the real write to call. */
function storeWith(put) {
  const store = memoryStore();
  return { ...store, put: (record, expected) => put(() => store.put(record, expected), record) };
}

const isSave = (record) => record.value.includes('"position"');

describe('saves', () => {
  test('are coalesced, never hold up delivery, and are flushed on stop', async () => {
    const { open, insert } = await scene();
    const blocked = gate();
    let saves = 0;
    const store = storeWith((write, record) => (isSave(record) && ++saves ? blocked.opened.then(write) : write()));
    const tailrace = await open({ store, ...EAGER });
    const seen = await collect(tailrace);
    await until(() => saves === 1);
    for (const first of range(10)) await insert(...range(100, first * 100));
    await seen.upTo(999);
    const stopped = seen.subscription.stop();
    blocked.open();
    await stopped;
    expect(saves).toBeLessThanOrEqual(3);
    await insert('marker');
    expect(await (await collect(tailrace)).upTo('marker')).toEqual(['marker']);
  });

  test('of quiet positions wait for quietEvery, and of work only for every', async () => {
    const { open, insert, db, noticesOf, storedPosition } = await scene();
    const { subscription } = await collect(await open({ checkpoint: { every: 1, quietEvery: '1h' } }));
    await db.collection('other').insertOne({});
    await subscription.caughtUp();
    expect(noticesOf('checkpoint-saved')).toEqual([]);
    await insert(1);
    expect(await until(storedPosition)).toBeDefined();
  });

  test('that threw, applied or not, are settled without a false conflict', async () => {
    const { open, insert, fatal, noticesOf } = await scene();
    const calls = new Map();
    const store = storeWith(async (write, { revision }) => {
      const turn = calls.get(revision) ?? 0;
      calls.set(revision, turn + 1);
      if (turn === 0) throw new Error('lost on the way there');
      const written = await write();
      if (turn === 1) throw new Error('lost on the way back');
      return written;
    });
    const tailrace = await open({ store, ...EAGER });
    const seen = await collect(tailrace);
    await insert(1);
    await seen.upTo(1);
    await seen.subscription.stop();
    await insert(2);
    expect(await (await collect(tailrace)).upTo(2)).toEqual([2]);
    expect([fatal, noticesOf('checkpoint-unsaved')]).toEqual([[], []]);
    expect((await seen.subscription.describe()).generation).toBe(1);
  });

  test('that keep failing show in the status, and do not hold a stop past its deadline', async () => {
    const { open, insert, noticesOf } = await scene();
    const store = storeWith((write, record) => (isSave(record) ? Promise.reject(new Error('disk full')) : write()));
    const seen = await collect(await open({ store, ...EAGER, stopTimeout: 10 }));
    await until(() => /disk full/.test(seen.subscription.status().reason));
    await insert(1);
    await seen.upTo(1);
    await seen.subscription.stop();
    expect(noticesOf('checkpoint-unsaved')).toHaveLength(1);
  });

  test('fail the subscription at once on an error marked permanent', async () => {
    const { open } = await scene();
    const error = Object.assign(new Error('read-only'), { permanent: true });
    const store = storeWith((write, record) => (isSave(record) ? Promise.reject(error) : write()));
    const { subscription } = await collect(await open({ store, ...EAGER }));
    expect(await subscription.closed).toMatchObject({ ...coded('STORE_FAILED', /read-only/), cause: error });
  });
});

test('subscribe gives up on a store that never answers', async () => {
  const { open } = await scene();
  const store = { ...memoryStore(), get: () => Promise.reject(new Error('connection refused')) };
  await expect(collect(await open({ store }))).rejects.toMatchObject(coded('UNREACHABLE', /connection refused/));
});

test('without competing, a second process fences the first, which stores no more', async () => {
  const { openAlone, insert } = await scene();
  const first = await collect(openAlone(EAGER));
  await until(() => first.subscription.status().state === 'live');
  const second = await collect(openAlone());
  expect(await first.subscription.closed).toMatchObject(coded('CHECKPOINT_CONFLICT', /taken over "job"/));
  await insert(1);
  expect(await second.upTo(1)).toEqual([1]);
  expect((await second.subscription.describe()).partitions).toMatchObject([
    { index: 0, fence: 2, owner: expect.stringContaining(`:${process.pid}`) },
  ]);
});

test('an id keeps its source, however that is written', async () => {
  const { open } = await scene();
  const tailrace = await open();
  for (const collection of [
    ['orders', 'carts'],
    ['carts', 'orders', 'carts'],
  ]) {
    await (await collect(tailrace, { collection })).subscription.stop();
  }
  await expect(collect(tailrace)).rejects.toMatchObject(coded('DEFINITION_MISMATCH', /carts.*forget/));
});

test('any text is an id of its own, in a short ASCII key', async () => {
  const { open, records } = await scene();
  const tailrace = await open({ autoStart: false });
  const ids = ['a', 'A', 'a/root', 'a%002f', '$a.b*', '\0\n', '\ud800', '😀'.repeat(200), `${'😀'.repeat(199)}x`];
  for (const id of ids) await collect(tailrace, { id });
  await tailrace.admin('a').forget();
  for (const id of ids.slice(1)) expect((await tailrace.admin(id).describe()).id).toBe(id);
  for (const { _id } of await records.find().toArray()) expect(_id).toMatch(/^[ -~]{1,512}$/);
});

describe('reset', () => {
  test.for([true, false])('replays from a position, and skips to now (durable: %s)', async (durable) => {
    const { open, insert } = await scene();
    const { subscription, changes, ids, upTo } = await collect(await open(), { durable });
    await insert(1, 2);
    await upTo(2);
    await subscription.reset({ to: changes[0].position });
    await subscription.caughtUp();
    expect(ids()).toEqual([1, 2, 2]);

    await subscription.pause();
    await insert(3);
    await subscription.reset({ to: 'now' });
    await insert(4);
    expect(subscription.status().state).toBe('paused');
    await subscription.resume();
    expect(await upTo(4)).toEqual([1, 2, 2, 4]);
  });

  test('from another process is adopted by the running owner', async () => {
    const { open, insert, fatal } = await scene();
    const { subscription, changes, ids, upTo } = await collect(await open(EAGER));
    await insert(1, 2);
    await upTo(2);
    await (await open()).admin('job').reset({ to: changes[0].position });
    await until(() => ids().length === 3);
    expect([ids(), fatal]).toEqual([[1, 2, 2], []]);
    expect(await subscription.describe()).toMatchObject({ generation: 2, partitions: [{ fence: 2 }] });
  });

  test('from another process is seen by caughtUp before any save', async () => {
    const { open, insert } = await scene();
    const { subscription, changes, ids } = await collect(await open({ checkpoint: { every: '1h', quietEvery: '1h' } }));
    await insert(1, 2);
    await subscription.caughtUp();
    await (await open()).admin('job').reset({ to: changes[0].position });
    await subscription.caughtUp();
    expect(ids()).toEqual([1, 2, 2]);
  });

  test('inside the handler delivers what the handler writes next', async () => {
    const { open, insert } = await scene();
    const ids = [];
    const handler = async ({ id }) =>
      ids.push(id) && id === 1 && subscription.reset({ to: 'now' }).then(() => insert(3));
    const { subscription } = await collect(await open(), { handler });
    await insert(1, 2);
    await until(() => ids.length > 1);
    expect(ids).toEqual([1, 3]);
  });

  test('by a new owner does not make the old one claim the id back', async () => {
    const { openAlone, insert, noticesOf } = await scene();
    const old = await collect(openAlone({ checkpoint: { quietEvery: '1h' } }));
    await old.subscription.caughtUp();
    await until(() => noticesOf('claimed').length === 1);
    const owner = await collect(openAlone(EAGER));
    await owner.subscription.reset({ to: 'now' });
    await until(() => noticesOf('claimed').at(-1).generation === 2);
    await old.subscription.caughtUp();
    await insert(1);
    expect(await old.subscription.closed).toMatchObject(coded('CHECKPOINT_CONFLICT'));
    expect([await owner.upTo(1), owner.subscription.status().state]).toEqual([[1], 'live']);
  });

  test('that waits for a store that is down is ended by close', async () => {
    const { open, noticesOf } = await scene();
    let down = false;
    const tailrace = await open({ store: storeWith((write) => (down ? Promise.reject(new Error('down')) : write())) });
    const { subscription } = await collect(tailrace);
    await subscription.pause();
    down = true;
    const resetting = subscription.reset({ to: 'now' }).catch((error) => error);
    await until(() => noticesOf('store-retrying').length > 0);
    await tailrace.close({ timeout: 0 });
    expect(await resetting).toMatchObject(coded('INVALID_STATE', /close/));
  });

  test('that is refused leaves the subscription running', async () => {
    const { open, insert } = await scene();
    const tailrace = await open();
    const { subscription, upTo } = await collect(tailrace);
    await expect(subscription.reset({ to: 'yesterday' })).rejects.toMatchObject(coded('INVALID_OPTIONS'));
    await expect(subscription.reset({})).rejects.toMatchObject(coded('INVALID_OPTIONS'));
    await expect(tailrace.admin('other').reset({ to: 'now' })).rejects.toMatchObject(coded('UNKNOWN_ID'));
    await insert(1);
    expect(await upTo(1)).toEqual([1]);
  });
});

describe('forget', () => {
  test.for(['this process', 'another process'])('by %s holds against a save in flight', async (who) => {
    const { open, insert } = await scene();
    const inFlight = gate();
    let late;
    const store = storeWith((write, record) =>
      isSave(record) && !late ? (late = inFlight.opened.then(write)) : write(),
    );
    const tailrace = await open({ store, ...EAGER, stopTimeout: 10 });
    const { subscription } = await collect(tailrace);
    await until(() => late !== undefined);
    await (who === 'this process' ? subscription : (await open({ store })).admin('job')).forget();
    inFlight.open();
    await expect(late).resolves.toBe(false);
    expect((await subscription.closed)?.code).toBe(who === 'this process' ? undefined : 'FORGOTTEN');
    await expect(tailrace.admin('job').describe()).rejects.toMatchObject(coded('UNKNOWN_ID'));
    const left = [];
    for await (const { value } of store.list('')) left.push(JSON.parse(value));
    expect(left).toEqual([{ format: 1, id: 'job', forgotten: true, generation: 2, fence: 1 }]);

    await insert('unseen');
    const fences = [];
    await collect(tailrace, { handler: ({ id }, { fence }) => void fences.push([id, fence]) });
    await insert('marker');
    expect(await until(() => fences[0])).toEqual(['marker', 2]);
  });

  test('is complete when closed resolves', async () => {
    const { open, insert, fatal } = await scene();
    const tailrace = await open();
    const { subscription } = await collect(tailrace);
    const [again] = await Promise.all([subscription.closed.then(() => collect(tailrace)), subscription.forget()]);
    await insert(1);
    expect([await again.upTo(1), fatal]).toEqual([[1], []]);
    expect((await again.subscription.describe()).generation).toBe(3);
  });

  test('closes a paused owner, even if the id has been subscribed afresh', async () => {
    const { open } = await scene();
    const { subscription } = await collect(await open());
    await subscription.pause();
    const other = await open();
    await other.admin('job').forget();
    await collect(other, { collection: 'carts' });
    await subscription.resume();
    expect(await subscription.closed).toMatchObject(coded('FORGOTTEN'));
  });
});

describe.for(['root', 'checkpoint/0'])('the record %s', (name) => {
  async function rewritten(rewrite) {
    const at = await scene();
    const tailrace = await at.open();
    const seen = await collect(tailrace);
    await at.insert(1);
    await seen.upTo(1);
    await seen.subscription.stop();
    const where = { _id: new RegExp(`${name}$`) };
    await at.records.updateOne(where, { $set: { value: rewrite((await at.records.findOne(where)).value) } });
    return { ...at, tailrace, read: () => at.records.findOne(where) };
  }

  test.for([
    ['cut short', (value) => value.slice(0, -10), /cut short/],
    ['empty', () => '', /cut short/],
    ['without a field', (value) => value.replace('"generation"', '"g"'), /generation/],
    ['with a damaged position', (value) => value.replace('"m1.', '"m1'), /position/],
  ])('%s is refused and left as it is, until forget', async ([, rewrite, message]) => {
    const { tailrace, read } = await rewritten(rewrite);
    const before = await read();
    await expect(collect(tailrace)).rejects.toMatchObject(coded('CORRUPT_RECORD', message));
    expect(await read()).toEqual(before);
    await tailrace.admin('job').forget();
    await (await collect(tailrace)).subscription.caughtUp();
  });

  test('with a newer format is refused and left as it is', async () => {
    const { tailrace, read } = await rewritten((value) => value.replace('"format":1', '"format":2'));
    const before = await read();
    await expect(collect(tailrace)).rejects.toMatchObject(coded('CORRUPT_RECORD', /newer format 2.*Upgrade/));
    await expect(tailrace.admin('job').forget()).rejects.toMatchObject(coded('CORRUPT_RECORD'));
    expect(await read()).toEqual(before);
  });

  test('keeps fields that this release does not know', async () => {
    const { tailrace, read } = await rewritten((value) => value.replace(/}$/, ',"later":[1]}'));
    const { subscription } = await collect(tailrace);
    await subscription.reset({ to: 'now' });
    await subscription.stop();
    expect(JSON.parse((await read()).value)).toMatchObject({ generation: 2, later: [1] });
  });
});

test('the records of format 1 open whole', async () => {
  const { open, url } = await scene();
  const fixture = JSON.parse(readFileSync(new URL('fixtures/format-1.json', import.meta.url), 'utf8'));
  const store = memoryStore();
  for (const record of fixture.records) await store.put(record, undefined);
  const tailrace = await open({ url, database: 'shop', store });
  const described = async (id) => {
    const { generation, collection, images, partitions } = await tailrace.admin(id).describe();
    const [{ fence, position, time }] = partitions;
    return { generation, collection: String(collection), images, fence, position, time: time.toISOString() };
  };
  for (const [id, expected] of Object.entries(fixture.described)) expect(await described(id)).toEqual(expected);
  await expect(described('forgotten')).rejects.toMatchObject(coded('UNKNOWN_ID'));

  const letters = await tailrace.admin('parked').deadLetters.list();
  expect(letters).toMatchObject([
    {
      // The stored event names the database in which the fixture was made.
      change: { type: 'insert', database: 'test_5161fed60d80', id: 1 },
      error: { message: 'no' },
      attempts: 1,
      requested: 'discard',
    },
    { change: { type: 'delete', id: 1 }, error: undefined, attempts: 0, behind: letters[0].id },
  ]);
  expect(String(letters[0].change.document.total)).toBe('9007199254740993');
});
