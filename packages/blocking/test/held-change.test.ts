import { ObjectId } from 'mongodb';
import { expect, test } from 'vitest';
import { HeldChange } from '../src/held-change.ts';

const changeOf = (documentKey) => ({
  id: documentKey._id,
  documentKey,
  collection: 'orders',
  document: { total: 1 },
  time: new Date(1),
  position: 'p',
  addedByWrapper: 'tenant',
});

test.for([
  ['a number', () => ({ _id: 1 })],
  ['an ObjectId', () => ({ _id: new ObjectId('a'.repeat(24)) })],
  ['a document', () => ({ _id: { n: 1 } })],
  ['a shard key first', () => ({ region: 'north', _id: 1 })],
  ['a shard key last', () => ({ _id: 1, region: 'north' })],
])('a second call gets every field back, where the key is %s', ([, keyOf]) => {
  const held = new HeldChange(changeOf(keyOf()), undefined);
  const first = held.forCall();
  for (const object of [Object(first.id), first.documentKey, first]) {
    for (const name of Object.keys(object)) delete object[name];
  }
  expect(JSON.stringify(held.documentKey)).toBe(JSON.stringify(keyOf()));
  expect(held.forCall()).toBe(first);
  expect(first).toStrictEqual(changeOf(keyOf()));
});
