import { rollOplog, startReplicaSet, startStandalone, uniqueName } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { expect, inject, test } from 'vitest';

const majority = { writeConcern: { w: 'majority' } } as const;

test('the shared server is a replica set with fail points', async () => {
  await using client = new MongoClient(inject('mongoUrl'));
  await client.db(uniqueName('rig')).collection('a').insertOne({}, majority);
  expect(await client.db('admin').command({ hello: 1 })).toMatchObject({ setName: 'rs0' });
  expect(await client.db('admin').command({ getParameter: 1, enableTestCommands: 1 })).toMatchObject({
    enableTestCommands: true,
  });
});

test('a standalone server belongs to no replica set and listens on loopback only', async () => {
  await using server = await startStandalone();
  await using client = new MongoClient(server.url('shop'));
  expect(client.db().databaseName).toBe('shop');
  expect(await client.db().command({ hello: 1 })).not.toHaveProperty('setName');
  const { parsed } = await client.db('admin').command({ getCmdLineOpts: 1 });
  expect(parsed.net.bindIp).toBe('127.0.0.1');
});

test('a killed node restarts on the same port with its data', async () => {
  await using server = await startReplicaSet();
  await using client = new MongoClient(server.url('shop'));
  await client.db().collection('orders').insertOne({ n: 1 }, majority);
  const [node] = server.nodes;
  const { pid } = node;

  await node.kill();
  await node.restart();

  expect(node.pid).not.toBe(pid);
  expect(await client.db().collection('orders').countDocuments()).toBe(1);
});

test('three members take majority writes after their primary is killed', async () => {
  await using server = await startReplicaSet({ members: 3, name: 'trio' });
  await using client = new MongoClient(server.url('shop'));
  const { primary, hosts } = await client.db().command({ hello: 1 });
  expect(hosts).toHaveLength(3);

  await server.nodes.find(({ port }) => primary.endsWith(`:${port}`))!.kill();

  await using later = new MongoClient(server.url('shop'));
  expect(await later.db().collection('orders').insertOne({}, majority)).toMatchObject({ acknowledged: true });
});

test('with auth, the URL carries a root user or the one given, and strangers are refused', async () => {
  await using server = await startReplicaSet({ auth: true });
  await using root = new MongoClient(server.url('shop'));
  await root.db().command({ createUser: 'reader', pwd: 'p@ss/word', roles: ['read'] });

  await using reader = new MongoClient(server.url('shop', { user: 'reader', password: 'p@ss/word' }));
  expect(await reader.db().collection('orders').findOne()).toBeNull();
  await expect(reader.db().collection('orders').insertOne({})).rejects.toMatchObject({ code: 13 });

  await using stranger = new MongoClient(`mongodb://127.0.0.1:${server.nodes[0].port}/shop`);
  await expect(stranger.db().collection('orders').findOne()).rejects.toMatchObject({ code: 13 });
});

test('a server that cannot start throws with the end of its log', async () => {
  await expect(startReplicaSet({ args: ['--no-such-option'] })).rejects.toThrow(/unrecognised option/);
  await expect(startReplicaSet({ args: ['--storageEngine', 'paper'] })).rejects.toThrow(/paper/);
});

test('after rollOplog a stream cannot start at an earlier write', async () => {
  await using server = await startReplicaSet({ smallOplog: true });
  await using client = new MongoClient(server.url('shop'));
  const orders = client.db().collection('orders');
  const { operationTime } = await client.db().command({ insert: 'orders', documents: [{ n: 1 }], ...majority });
  await using before = orders.watch([], { startAtOperationTime: operationTime });
  expect(await before.next()).toMatchObject({ operationType: 'insert' });

  await rollOplog(client);

  await using after = orders.watch([], { startAtOperationTime: operationTime });
  await expect(after.next()).rejects.toMatchObject({ code: 286 });
});
