import { reactiveModel } from '@tailrace/reactive';
import { memoryStore, mongoStore } from '@tailrace/starter';
import { until } from '@tailrace/test-rig';
import { Double, Long } from 'mongodb';
import { describe, expect, test } from 'vitest';
import { coded, collect, EAGER, gate, range, scene } from './support/scene.ts';

const QUICK = { lease: { ttl: '20s', heartbeat: 50 }, checkpoint: { every: 10 } };
const owned = ({ subscription }) => subscription.status().partitions.map(({ index }) => index);
const sorted = (ids) => ids.toSorted((a, b) => a - b);

/** Each pod is an instance of its own, as another process would be. All write to one log. */
async function fleet(shared = {}) {
  const at = await scene();
  const log = [];
  async function pod(options = {}, settings = {}) {
    const tailrace = await at.open({ ...QUICK, ...settings });
    const handler = (change, { partition, snapshotId }) =>
      void log.push({ ...change, partition: partition.index, snapshotId });
    const model = settings.onFatal ? tailrace : [tailrace, tailrace.use(reactiveModel)][pods.length % 2];
    const { subscription } = await collect(model, { handler, ...shared, ...options });
    return pods[pods.push({ tailrace, subscription }) - 1];
  }
  const pods = [];
  const settled = (...counts) =>
    until(
      () =>
        counts.join() ===
        sorted(
          pods
            .filter(({ subscription }) => subscription.status().state !== 'stopped')
            .map((each) => owned(each).length),
        ).join(),
    );
  return { ...at, log, pod, settled, ids: () => log.map(({ id }) => id) };
}

test('with one partition one pod works, and a standby can describe it, wait for it and take over', async () => {
  const { pod, insert, ids, settled } = await fleet();
  const first = await pod();
  await until(() => first.subscription.status().state === 'live');
  const second = await pod();
  await until(() => second.subscription.status().state === 'standby');
  await insert(1, 2);
  await second.subscription.caughtUp();
  expect(ids()).toEqual([1, 2]);
  expect(second.subscription.status()).toMatchObject({
    partitions: [],
    reason: expect.stringMatching(/Other processes/),
  });
  expect((await second.subscription.describe()).partitions).toMatchObject([{ fence: 1, owner: expect.any(String) }]);

  await first.subscription.stop();
  await insert(3);
  await settled(1);
  await second.subscription.caughtUp();
  expect(ids()).toEqual([1, 2, 3]);
});

test('pods that join and leave under load share the partitions evenly, and repeat nothing', async () => {
  const { pod, orders, log, settled, noticesOf, fatal } = await fleet({ partitions: 6, images: 'none' });
  const first = await pod();
  await orders.insertMany(range(20).map((_id) => ({ _id })));
  const busy = new AbortController();
  let rounds = 0;
  const writing = (async () => {
    while (!busy.signal.aborted) await orders.updateMany({}, { $set: { n: ++rounds } });
  })();
  await settled(6);
  await pod();
  await settled(3, 3);
  const third = await pod();
  await settled(2, 2, 2);
  expect(noticesOf('claimed')).toHaveLength(6 + 3 + 2);
  await first.tailrace.close();
  await settled(3, 3);
  busy.abort();
  await writing;
  await third.subscription.caughtUp();

  for (const key of range(20)) {
    const own = log.filter(({ id }) => id === key);
    expect(own.map(({ update }) => update?.updatedFields.n ?? 0)).toEqual(range(rounds + 1));
    expect(new Set(own.map(({ partition }) => partition)).size).toBe(1);
  }
  expect(fatal).toEqual([]);
});

test('subscriptions of one partition are spread over the pods, behind one member record each', async () => {
  const { open, records } = await scene();
  const pods = [await open(QUICK), await open(QUICK)];
  for (const tailrace of pods) for (const id of 'abcd') await collect(tailrace, { id });
  const live = (tailrace) => tailrace.status().filter(({ state }) => state === 'live').length;
  await until(() => pods.map(live).join() === '2,2');
  expect(await records.countDocuments({ _id: /^members/ })).toBe(2);
  await Promise.all(pods.map((tailrace) => tailrace.close()));
  expect(await records.countDocuments({ _id: /^members/ })).toBe(0);
});

test.for(['pause', 'fail'])('a pod that has come to %s gives its partitions to the others', async (how) => {
  const { pod, insert, ids, settled } = await fleet({ partitions: 2 });
  const broken = { handler: () => Promise.reject(new Error('no')), retry: { attempts: 1 } };
  const first = await pod(how === 'fail' ? broken : {});
  const second = await pod();
  await settled(1, 1);
  if (how === 'pause') await first.subscription.pause();
  await insert(...range(20));
  await second.subscription.caughtUp();
  expect([sorted(ids()), owned(second)]).toEqual([range(20), [0, 1]]);
});

test('a partition that is given up waits for its call only until stopTimeout, and the change comes again', async () => {
  const { pod, insert, ids, noticesOf } = await fleet({ partitions: 2 });
  let calls = 0;
  await pod({ handler: () => ++calls && new Promise(() => {}) }, { stopTimeout: 50 });
  await insert(...range(20));
  await until(() => calls === 2);
  await pod();
  await until(() => ids().length > 0);
  expect(ids()[0]).toBe(noticesOf('abandoned')[0].change.documentKey._id);
});

describe('keyBy', () => {
  test('puts a key in one partition: in the snapshot, for any kind of change, and for any type of number', async () => {
    const { pod, db, orders, log } = await fleet({ partitions: 5, keyBy: 'customer.id', start: 'snapshot' });
    await db.command({ collMod: 'orders', changeStreamPreAndPostImages: { enabled: true } });
    const order = (_id, id) => ({ _id, customer: id === undefined ? undefined : { id }, n: 0 });
    await orders.insertMany([...range(12).map((n) => order(n, n)), order(12)]);
    const { subscription } = await pod({ filter: { project: { n: 1 } } });
    await subscription.caughtUp();
    await orders.insertMany([
      ...range(12).map((n) => order(100 + n, n % 2 ? new Double(n) : Long.fromNumber(n))),
      order(112),
    ]);
    await orders.updateMany({}, { $inc: { n: 1 } });
    await orders.deleteMany({});
    await subscription.caughtUp();
    expect(log).toHaveLength(13 * 6);
    expect(new Set(log.map(({ id, partition }) => `${id % 100} ${partition}`)).size).toBe(13);
    expect(new Set(log.map(({ partition }) => partition)).size).toBeGreaterThan(2);
  });

  test('is refused where a change could lack it, and cannot be changed', async () => {
    const { pod } = await fleet();
    await expect(pod({ keyBy: 'customer' })).rejects.toMatchObject(coded('INVALID_OPTIONS', /"customer".*exact/));
    await expect(pod({ keyBy: '$customer' })).rejects.toMatchObject(coded('INVALID_OPTIONS', /keyBy must be/));
    await pod({ keyBy: 'customer', filter: { operations: ['insert'] } });
    await expect(pod({ keyBy: '_id.tenant' })).rejects.toMatchObject(
      coded('DEFINITION_MISMATCH', /"customer".*"_id.tenant"/),
    );
  });
});

test('another number of partitions follows the stored one, with a warning', async () => {
  const { pod, settled, noticesOf } = await fleet();
  await pod({ partitions: 4 });
  await pod({ partitions: 2 });
  await settled(2, 2);
  expect(noticesOf('partitions-differ')).toMatchObject([{ asked: 2, stored: 4 }]);
});

describe('a snapshot', () => {
  test('has one id, and ends only when every partition has handled its rows', async () => {
    const { pod, insert, log, ids, noticesOf } = await fleet({ partitions: 3, start: 'snapshot' });
    await insert(...range(60));
    const slow = gate();
    const rowsAtEnd = [];
    const options = {
      onSnapshot: ({ phase }, { partition }) =>
        phase === 'end' ? void rowsAtEnd.push(log.length) : partition.index === 1 && slow.opened,
    };
    const first = await pod(options);
    await until(() => noticesOf('snapshot-ended').length === 2);
    expect(rowsAtEnd).toEqual([]);
    await expect(first.tailrace.admin('other').repartition(2)).rejects.toMatchObject(coded('UNKNOWN_ID'));
    await expect((await pod(options, { autoStart: false })).subscription.repartition(2)).rejects.toMatchObject(
      coded('INVALID_STATE', /snapshot/),
    );
    slow.open();
    await first.subscription.caughtUp();
    expect([rowsAtEnd, sorted(ids())]).toEqual([[60], range(60)]);

    await first.subscription.repartition(2);
    await insert(60);
    await first.subscription.caughtUp();
    expect([log.length, new Set(log.map(({ snapshotId }) => snapshotId)).size]).toEqual([61, 1]);
  });

  test('after a drop is one new generation for all partitions', async () => {
    const { pod, db, settled, log } = await fleet({ partitions: 4, onDrop: 'snapshot' });
    const first = await pod();
    await pod();
    await settled(2, 2);
    await db.collection('staging').insertMany(range(20).map((_id) => ({ _id })));
    await db.collection('staging').rename('orders', { dropTarget: true });
    await first.subscription.caughtUp();
    expect(sorted(log.map(({ id }) => id))).toEqual(range(20));
    expect((await first.subscription.describe()).generation).toBe(2);
  });
});

describe('repartition', () => {
  test('starts from the earliest partition, and drops what each had handled, also twice in a row', async () => {
    const { pod, insert, ids, log, db } = await fleet({ partitions: 3 });
    const pipeline = [{ $match: { ns: { db: db.databaseName, coll: 'orders' } } }, { $project: { fullDocument: 1 } }];
    const filter = { project: { _id: 1 }, pipeline };
    const stuck = (change, { partition }) =>
      partition.index === 0 ? Promise.reject(new Error('no')) : log.push(change);
    const first = await pod({ handler: stuck, retry: { min: '1h' } }, EAGER);
    await insert(...range(60));
    const { position } = await until(async () => {
      const { partitions } = await first.subscription.describe();
      return partitions.slice(1).every((each) => each.position.endsWith('.end')) && ids().length > 30 && partitions[0];
    });
    await first.subscription.stop();
    expect(ids().length).toBeLessThan(60);
    await first.subscription.repartition(5);
    await first.subscription.repartition(2);
    expect((await first.subscription.describe()).partitions).toMatchObject([{ position }, { position }]);

    await (await pod({ filter })).subscription.caughtUp();
    expect(sorted(ids())).toEqual(range(60));
    expect(Math.min(...(await first.subscription.describe()).partitions.map(({ fence }) => fence))).toBeGreaterThan(2);
  });

  test.for(['another', 'the same'])('does not overtake a call that is still running in %s process', async (where) => {
    const at = await scene();
    const store = mongoStore(at.db);
    // No safety may rest on a list, so the newcomer's shows nothing.
    const blind = { ...store, async *list() {} };
    const slow = gate();
    const log = [];
    const first = await at.open({
      ...QUICK,
      stopTimeout: where === 'another' ? '1h' : 10,
      checkpoint: { every: '1h', quietEvery: '1h' },
    });
    const handler = async () => (log.push('begin') === 1 && (await slow.opened), log.push('end'));
    const { subscription } = await collect(first, { handler });
    await at.insert(...range(8));
    await until(() => log.length > 0);
    const second = where === 'another' ? await at.open({ ...QUICK, store: blind }) : first;
    await second.admin('job').repartition(4);
    if (where === 'another') await collect(second, { handler });
    const beats = new Set();
    await until(async () => {
      for (const { revision } of await at.records.find({ _id: /^members/ }).toArray()) beats.add(revision);
      return beats.size > 20;
    });
    expect(log).toEqual(['begin']);
    slow.open();
    await subscription.caughtUp();
  });

  test('from another process, under load, is adopted by the owners and loses nothing', async () => {
    const { pod, open, orders, log, settled } = await fleet({ partitions: 2, images: 'none' });
    const first = await pod();
    await pod();
    await settled(1, 1);
    await orders.insertMany(range(10).map((_id) => ({ _id })));
    const busy = new AbortController();
    let rounds = 0;
    const writing = (async () => {
      while (!busy.signal.aborted) await orders.updateMany({}, { $set: { n: ++rounds } });
    })();
    const admin = (await open()).admin('job');
    for (const [count, ...shares] of [
      [6, 3, 3],
      [3, 1, 2],
    ]) {
      await admin.repartition(count);
      await settled(...shares);
    }
    busy.abort();
    await writing;
    await first.subscription.caughtUp();
    for (const key of range(10)) {
      const seen = log.filter(({ id }) => id === key).map(({ update }) => update?.updatedFields.n ?? 0);
      expect([...new Set(seen)]).toEqual(range(rounds + 1));
    }
  });
});

describe('from a standby, while another pod works', () => {
  async function pair() {
    const at = await fleet();
    const owner = await at.pod();
    await at.insert(1, 2);
    await owner.subscription.caughtUp();
    const standby = await at.pod();
    await at.settled(0, 1);
    return { ...at, owner, standby };
  }

  test('reset replays, once', async () => {
    const { standby, log, ids, fatal } = await pair();
    await standby.subscription.reset({ to: log[0].position });
    await standby.subscription.caughtUp();
    expect([ids(), fatal]).toEqual([[1, 2, 2], []]);
  });

  test('forget closes the owner, and leaves only a tombstone', async () => {
    const { standby, owner, insert, records } = await pair();
    await standby.subscription.forget();
    await insert(3);
    expect([await standby.subscription.closed, await owner.subscription.closed]).toMatchObject([
      undefined,
      coded('FORGOTTEN'),
    ]);
    expect(await records.find().toArray()).toMatchObject([{ value: expect.stringContaining('"forgotten":true') }]);
  });
});

test('after a fatal error of the store, subscribing again works', async () => {
  const { open, insert } = await scene();
  const store = memoryStore();
  let broken = false;
  const list = (prefix) => {
    if (!broken) return store.list(prefix);
    broken = false;
    throw Object.assign(new Error('once'), { permanent: true });
  };
  const tailrace = await open({ ...QUICK, store: { ...store, list } });
  const slow = gate();
  const busy = await collect(tailrace, { id: 'busy', handler: () => slow.opened });
  const idle = await collect(tailrace, { collection: 'other' });
  await insert(1);
  await until(() => busy.subscription.status().partitions[0]?.inFlight);
  broken = true;
  expect(await idle.subscription.closed).toMatchObject(coded('STORE_FAILED'));
  const again = await collect(tailrace, { id: 'again' });
  slow.open();
  await insert(2);
  expect(await again.upTo(2)).toEqual([2]);
});

test('caughtUp on a paused process rejects once the id is forgotten', async () => {
  const { pod, open, insert } = await fleet();
  const { subscription } = await pod();
  await subscription.pause();
  await insert(1);
  const waiting = subscription.caughtUp().catch((error) => error);
  await (await open()).admin('job').forget();
  expect(await waiting).toMatchObject(coded('FORGOTTEN'));
});

test('a process whose clock is an hour ahead takes nothing over', async () => {
  const { open, spawn, insert, records } = await scene();
  const owner = await collect(await open({ ...EAGER, lease: { ttl: '5s', heartbeat: 50 } }));
  await until(() => owner.subscription.status().state === 'live');
  const program = spawn({ clockAhead: 3_600_000 });
  await program.waitForLine('ready');
  const beats = new Set();
  await until(
    async () => beats.add((await records.findOne({ _id: /^members/, value: /"owns":\[\]/ }))?.revision).size > 8,
  );
  await insert(1);
  expect([await owner.upTo(1), program.lines]).toEqual([[1], ['ready']]);
  expect((await owner.subscription.describe()).partitions[0].fence).toBe(1);
});
