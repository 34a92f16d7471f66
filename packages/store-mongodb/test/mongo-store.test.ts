import { memoryStore } from '@tailrace/core';
import { mongoStore } from '@tailrace/store-mongodb';
import { startReplicaSet, startStandalone, uniqueName } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { describe, expect, inject, onTestFinished, test } from 'vitest';

async function database(url = inject('mongoUrl'), options = {}) {
  const client = new MongoClient(url, options);
  onTestFinished(() => client.close());
  return client.db(uniqueName('store'));
}

const record = (key, revision = 'r1') => ({ key, revision, value: `${key} at ${revision}` });

describe.for([
  ['in memory', async () => memoryStore()],
  ['in MongoDB', async () => mongoStore(await database())],
  [
    'in a collection that ignores case',
    async () => {
      const db = await database();
      await db.createCollection('positions', { collation: { locale: 'en', strength: 2 } });
      return mongoStore(db, { collection: 'positions' });
    },
  ],
])('a store %s', ([, open]) => {
  test('lets one of several racing writers win', async () => {
    const store = await open();
    const race = (names, expected) => Promise.all(names.map((name) => store.put(record('key', name), expected)));
    const winner = ['a', 'b', 'c'][(await race(['a', 'b', 'c'], undefined)).indexOf(true)];
    expect(await store.get('key')).toEqual(record('key', winner));
    expect((await race(['d', 'e', 'f'], winner)).filter(Boolean)).toHaveLength(1);
  });

  test('deletes only the expected revision, and does not bring a deleted key back', async () => {
    const store = await open();
    await store.put(record('key'), undefined);
    expect([await store.delete('key', 'other'), await store.delete('key', 'r1')]).toEqual([false, true]);
    expect([await store.put(record('key', 'r2'), 'r1'), await store.get('key')]).toEqual([false, undefined]);
  });

  test('takes keys and prefixes as exact text', async () => {
    const store = await open();
    for (const key of ['a.*/1', 'a.*/~', 'ab/1']) await store.put(record(key), undefined);
    const keys = [];
    for await (const { key } of store.list('a.*/')) keys.push(key);
    expect(keys).toEqual(['a.*/1', 'a.*/~']);
    expect(await store.get('AB/1')).toBeUndefined();
  });
});

test('it writes with a majority and reads from the primary, whatever the client says', async () => {
  const db = await database(undefined, { w: 0, readPreference: 'secondaryPreferred', monitorCommands: true });
  const commands = [];
  db.client.on('commandStarted', ({ command }) => commands.push(command));
  const store = mongoStore(db);
  await store.put(record('key'), undefined);
  await store.get('key');
  await store.put(record('key', 'r2'), 'r1');
  expect(commands.map(({ writeConcern, readConcern }) => writeConcern?.w ?? readConcern.level)).toEqual([
    'majority',
    'linearizable',
    'majority',
  ]);
  expect(commands[1].$readPreference?.mode ?? 'primary').toMatch(/^primary/);
});

const creating = (...keys) => keys.map((key) => ({ record: record(key), expected: undefined }));

test('it writes many records with one command, conflicts included, and reads many linearizably with one', async () => {
  const options = { w: 0, readPreference: 'secondaryPreferred', promoteValues: false, monitorCommands: true };
  const db = await database(undefined, options);
  const store = mongoStore(db);
  await store.putMany(creating('a', 'b'));
  const commands = [];
  db.client.on('commandStarted', ({ command }) => commands.push(command));
  const writes = [...creating('a', 'c'), ...['b', 'd'].map((key) => ({ record: record(key, 'r2'), expected: 'r1' }))];
  expect(await store.putMany(writes)).toEqual([false, true, true, false]);
  expect(await store.getCurrent(['a', 'b', 'c', 'd'])).toEqual([record('a'), record('b', 'r2'), record('c')]);
  expect(commands.map(({ writeConcern, readConcern }) => writeConcern?.w ?? readConcern.level)).toEqual([
    'majority',
    'linearizable',
  ]);
  expect(await mongoStore(db).getMany(['d', 'd/conflict'])).toEqual([]);
});

test('a linearizable read of several keys makes the server confirm that it is the primary, as one of a single key does', async () => {
  await using server = await startReplicaSet();
  await using client = new MongoClient(server.url('positions'));
  const store = mongoStore(client.db());
  await store.putMany(creating('a', 'b'));
  const confirmations = () =>
    client.db('local').collection('oplog.rs').countDocuments({ 'o.msg': 'linearizable read' });
  await store.get('a');
  expect(await confirmations()).toBe(1);
  await store.getCurrent(['a', 'b']);
  expect(await confirmations()).toBe(2);
});

test('putMany takes neither a refused document nor a closed client for a conflict', async () => {
  const db = await database();
  await db.createCollection('tailrace', { validator: { _id: { $ne: 'refused' } } });
  const store = mongoStore(db);
  await store.putMany(creating('a'));
  await expect(store.putMany(creating('a', 'refused'))).rejects.toMatchObject({ code: 121, permanent: true });
  await db.client.close();
  await expect(store.putMany(creating('b', 'c'))).rejects.toMatchObject({ permanent: true });
});

test('putMany gives no answers for writes that have not reached a majority', async () => {
  const data = { failCommands: ['update'], writeConcernError: { code: 64, errmsg: 'no majority' } };
  await using server = await startReplicaSet();
  await using client = new MongoClient(server.url('positions'));
  await client.db('admin').command({ configureFailPoint: 'failCommand', mode: { times: 1 }, data });
  const error = await mongoStore(client.db())
    .putMany(creating('a', 'b'))
    .catch((thrown) => thrown);
  expect([error.code, error.permanent]).toEqual([64, undefined]);
});

test('it works on a standalone server', async () => {
  await using server = await startStandalone();
  await using client = new MongoClient(server.url('positions'));
  const store = mongoStore(client.db());
  await store.put(record('key'), undefined);
  expect(await store.get('key')).toEqual(record('key'));
  expect(await store.putMany(creating('key', 'other'))).toEqual([false, true]);
  expect(await store.getCurrent(['key', 'other'])).toEqual([record('key'), record('other')]);
});

test('it lists keys by their prefix and suffix, and the server sends no values', async () => {
  const db = await database(undefined, { monitorCommands: true });
  const store = mongoStore(db);
  for (const key of ['a/1/r.t', 'a/2/r.t', 'a/3/rot', 'a/4/r.t/more', 'a/5/r.t\n', 'b/1/r.t'])
    await store.put(record(key), undefined);
  const sent = [];
  db.client.on('commandSucceeded', ({ reply }) => sent.push(...reply.cursor.firstBatch));
  const keysOf = async (prefix, suffix) => {
    const keys = [];
    for await (const key of store.listKeys(prefix, suffix)) keys.push(key);
    return keys;
  };
  expect(await keysOf('a/', '/r.t')).toEqual(['a/1/r.t', 'a/2/r.t'].map((key) => ({ key, revision: 'r1' })));
  expect(sent).toEqual(['a/1/r.t', 'a/2/r.t'].map((_id) => ({ _id, revision: 'r1' })));
  expect(await keysOf('a/', '')).toHaveLength(5);
});

test('it reads many keys with one command, and deletes them with one if their revisions match', async () => {
  const db = await database(undefined, { monitorCommands: true });
  const store = mongoStore(db);
  for (const key of ['a', 'A', 'b', 'c']) await store.put(record(key), undefined);
  const commands = [];
  db.client.on('commandStarted', ({ commandName }) => commands.push(commandName));
  expect(await store.getMany(['a', 'c', 'missing'])).toEqual([record('a'), record('c')]);
  await store.deleteMany([record('a'), { key: 'b', revision: 'other' }, record('c'), record('missing')]);
  expect(commands).toEqual(['find', 'delete']);
  expect(await store.getMany(['A', 'a', 'b', 'c'])).toEqual([record('A'), record('b')]);
});
