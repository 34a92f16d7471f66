// What the source relies on and neither the server nor the driver documents.
import { uniqueName } from '@tailrace/test-rig';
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
