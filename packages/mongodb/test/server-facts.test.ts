// What the source relies on and neither the server nor the driver documents.
import { uniqueName, until } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { expect, inject, test } from 'vitest';
import { tokenAfter, tokenBefore, timeOfToken } from '../src/position/token.ts';

test('a token holds its cluster time, and sorts as text between the keys before and after that time', async () => {
  await using client = new MongoClient(inject('mongoUrl'));
  const orders = await client.db(uniqueName('facts')).createCollection('orders');
  await using stream = orders.watch([], { maxAwaitTimeMS: 10 });
  await stream.tryNext();
  await orders.insertMany([{ _id: 'z' }, { _id: 1.5 }, { _id: { a: 1 } }]);
  await orders.deleteMany({});
  let previous = '';
  for (let count = 0; count < 6; count++) {
    const { _id, clusterTime } = await stream.next();
    expect(timeOfToken(_id._data)).toEqual({ t: clusterTime.t, i: clusterTime.i });
    expect([
      previous < _id._data,
      tokenBefore(clusterTime) < _id._data,
      _id._data < tokenAfter(clusterTime),
    ]).not.toContain(false);
    previous = _id._data;
  }
});

test('a raw stream reports tokens for empty replies only, so none comes before its change', async () => {
  await using client = new MongoClient(inject('mongoUrl'));
  const orders = await client.db(uniqueName('facts')).createCollection('orders');
  await using stream = orders.watch([], { raw: true, maxAwaitTimeMS: 1 });
  const keys = [];
  let changes = 0;
  stream.on('resumeTokenChanged', ({ _data }) => keys.push(_data));
  const readable = stream.stream().on('error', () => {});
  readable.on('data', (bytes) => ++changes && keys.push(/82[0-9A-F]{40,}/.exec(bytes.toString('latin1'))[0]));
  await until(() => keys.length > 0);
  for (let count = 0; count < 50; count++) await orders.insertOne({}, { writeConcern: { w: 'majority' } });
  await until(() => changes === 50 && keys.length > 52);
  expect(keys).toEqual(keys.toSorted((a, b) => (a < b ? -1 : Number(a > b))));
});
