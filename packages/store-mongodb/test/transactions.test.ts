import { mongoStore } from '@tailrace/store-mongodb';
import { startReplicaSet, startStandalone, uniqueName, until } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';

let server, root;
beforeAll(async () => {
  server = await startReplicaSet({ auth: true });
  root = new MongoClient(server.url());
  for (const user of ['app', 'other'])
    await root.db('admin').command({ createUser: user, pwd: 'secret', roles: [{ role: 'readWrite', db: 'shop' }] });
});
afterAll(async () => {
  await root?.close();
  await server?.stop();
});

const OPTIONS = { key: 'key', idleMs: 1000 };
const record = (revision) => ({ key: 'key', revision, value: 'v' });
const failureOf = (call) =>
  call.then(
    () => expect.unreachable(),
    (error) => error,
  );

async function scene(clientOptions = {}) {
  const collection = uniqueName('store');
  function open(user = 'app') {
    const url = server.url('shop', { user, password: 'secret', authSource: 'admin' });
    const client = new MongoClient(url, { appName: collection, ...clientOptions });
    onTestFinished(() => client.close());
    return { client, store: mongoStore(client.db(), { collection }) };
  }
  const { client, store } = open();
  const counters = root.db('shop').collection(`${collection}_counters`);
  await counters.insertOne({ n: 0 });
  await store.put(record('r0'), undefined);
  const raise = ({ db, session }) =>
    db.collection(counters.collectionName).updateOne({}, { $inc: { n: 1 } }, { session });
  const state = async () => [(await counters.findOne()).n, (await store.get('key')).revision];

  /** Resolves once a transaction has written both, and leaves it open until `resume`. */
  async function hold() {
    let resume;
    const done = store.transaction(async (transaction, put) => {
      await raise(transaction);
      await put(record('held'), 'r0');
      await new Promise((resolve) => (resume = resolve));
    }, OPTIONS);
    return { resume: await until(() => resume), done };
  }
  return { client, store, open, raise, state, hold, name: collection };
}

test.for([{}, { w: 0, readPreference: 'secondaryPreferred', readConcernLevel: 'available' }])(
  'a write and a record commit together on a client with %o',
  async (options) => {
    const { store, raise, state } = await scene(options);
    await store.transaction(async (transaction, put) => {
      await raise(transaction);
      expect([await put(record('r1'), 'stale'), await put(record('r1'), 'r0')]).toEqual([false, true]);
      expect(await transaction.db.collection('none').find({}, { session: transaction.session }).toArray()).toEqual([]);
    }, OPTIONS);
    expect(await state()).toEqual([1, 'r1']);
  },
);

test('a rejection rolls both back, and an earlier handler cannot write, not even into the next transaction', async () => {
  const { store, raise, state } = await scene();
  const error = new Error('no');
  const earlier = [];
  await store.transaction(async (transaction) => void earlier.push(transaction), OPTIONS);
  const failed = store.transaction(async (transaction, put) => {
    earlier.push(transaction);
    await raise(transaction);
    await put(record('r1'), 'r0');
    throw error;
  }, OPTIONS);
  await expect(failed).rejects.toBe(error);
  await expect(raise(earlier[1])).rejects.toThrow(/expired session/);
  await store.transaction(async () => {
    for (const transaction of earlier) await expect(raise(transaction)).rejects.toThrow(/expired session/);
  }, OPTIONS);
  expect(await state()).toEqual([0, 'r0']);
});

test('a handler cannot commit by itself', async () => {
  const { store } = await scene();
  const failed = store.transaction(({ session }) => session.commitTransaction(), OPTIONS);
  await expect(failed).rejects.toMatchObject({ code: 'INVALID_STATE' });
});

test("another process ends an open transaction with readWrite alone, and spares the application's", async () => {
  const { client, store, open, state, hold } = await scene();
  await store.transaction((_, put) => put(record('r0'), 'r0').then(() => {}), OPTIONS);
  await using session = client.startSession();
  session.startTransaction();
  await client.db().collection(uniqueName('own')).insertOne({}, { session });
  const { resume, done } = await hold();

  const successor = open().store;
  await successor.endTransactions('key');
  await successor.endTransactions('a key without transactions');
  expect(await successor.put(record('next'), 'r0')).toBe(true);
  resume();
  expect(store.isTransient(await failureOf(done))).toBe(true);
  await session.commitTransaction();
  expect(await state()).toEqual([0, 'next']);
});

test('a transaction that is still ending does not disturb the next one of its key', async () => {
  const { store, raise, state, hold } = await scene();
  const { resume, done } = await hold();
  await store.endTransactions('key');
  await store.transaction(async (transaction, put) => {
    await put(record('next'), 'r0');
    resume();
    await failureOf(done);
    await raise(transaction);
    expect(await state()).toEqual([0, 'r0']);
  }, OPTIONS);
  expect(await state()).toEqual([1, 'next']);
});

test("another user's transaction is left alone, quietly", async () => {
  const { open, state, hold } = await scene();
  const { resume, done } = await hold();
  await open('other').store.endTransactions('key');
  resume();
  await done;
  expect(await state()).toEqual([1, 'held']);
});

test('a write conflict is transient, also when wrapped, and other errors are not', async () => {
  const { store, open, raise, hold } = await scene();
  const { resume, done } = await hold();
  const conflict = await failureOf(open().store.transaction(raise, OPTIONS));
  resume();
  await done;
  const circular = Object.assign(new Error('no'), { code: 91 });
  circular.cause = circular;
  const errors = [conflict, new Error('wrapped', { cause: conflict }), circular, undefined];
  expect(errors.map((error) => store.isTransient(error))).toEqual([true, true, false, false]);
});

test('a commit that never arrived leaves no lock behind', async () => {
  const { store, state, hold, name } = await scene();
  const { resume, done } = await hold();
  const data = { failCommands: ['commitTransaction'], closeConnection: true, appName: name };
  await root.db('admin').command({ configureFailPoint: 'failCommand', mode: { times: 2 }, data });
  resume();
  expect(store.isTransient(await failureOf(done))).toBe(true);
  expect(await store.put(record('settled'), 'r0')).toBe(true);
  expect(await state()).toEqual([0, 'settled']);
});

test('after the first, a transaction costs its own writes and a commit', async () => {
  const { client, store } = await scene({ monitorCommands: true });
  await store.transaction(async () => {}, OPTIONS);
  const commands = [];
  client.on('commandStarted', ({ commandName, command }) => commands.push([commandName, command.writeConcern?.w]));
  await store.transaction((_, put) => put(record('r1'), 'r0').then(() => {}), OPTIONS);
  expect(commands).toEqual([
    ['update', undefined],
    ['commitTransaction', 'majority'],
  ]);
});

test('a standalone server is refused for good', async () => {
  await using standalone = await startStandalone();
  await using client = new MongoClient(standalone.url('positions'));
  const failed = mongoStore(client.db()).transaction(async () => {}, OPTIONS);
  await expect(failed).rejects.toMatchObject({ code: 'MISSING_CAPABILITY', permanent: true });
});
