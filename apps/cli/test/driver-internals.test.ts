// Pins what src/driver-internals relies on and MongoDB does not document.

import { uniqueName } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { expect, inject, test } from 'vitest';
import { timeOfToken } from '../src/driver-internals/resume-token.js';

test("a resume token begins with the seconds of its change's cluster time", async () => {
  await using client = new MongoClient(inject('mongoUrl'));
  const orders = await client.db(uniqueName('internals')).createCollection('orders');
  await using stream = orders.watch([], { maxAwaitTimeMS: 1 });
  await stream.tryNext();
  await orders.insertOne({});
  const { _id, clusterTime } = await stream.next();
  expect(timeOfToken(_id._data)).toEqual(new Date(clusterTime.t * 1000));
});
