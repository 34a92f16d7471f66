import { DBRef } from 'mongodb';
import { expect, test } from 'vitest';
import { compileFilter } from '../src/index.js';
import { collectionWith, record, summary, useDatabase } from './support/server.js';

useDatabase();

const order = { _id: 1, status: 'open', total: 1, address: { city: 'Oslo', zip: 1 }, items: [{ sku: 1, qty: 1 }, 5] };

test.each([
  { total: 1 },
  { total: true, _id: false },
  { _id: 1 },
  { _id: 0 },
  { _id: 1, status: 0 },
  { 'address.city': 1, items: { sku: 1 } },
  { address: { zip: 0 }, 'items.qty': 0, status: 0 },
])('%j shapes both images as find does, and where still sees its fields', async (project) => {
  const orders = await collectionWith([order]);
  const shaped = () => orders.findOne({}, { projection: project });
  const before = await shaped();
  const read = await record(orders, async () => {
    await orders.updateOne({}, { $set: { 'items.0.qty': 2 } });
    await orders.updateOne({}, { $set: { status: 'closed', total: 2 } });
  });

  for (const where of [
    { status: 'open' },
    { $expr: { $eq: [{ $getField: { input: '$$ROOT', field: 'status' } }, 'open'] } },
  ]) {
    const changes = await read({ where, project }, 'exact');
    expect(summary(changes)).toEqual(['update 1', 'leave 1']);
    expect(changes[0].event.fullDocumentBeforeChange).toEqual(before);
    expect(changes[1].event.fullDocument).toEqual(await shaped());
    expect(changes[1].event.updateDescription.updatedFields).toEqual({ status: 'closed', total: 2 });
  }
});

const update = {
  updatedFields: { total: 2, address: { city: 'Rome', zip: 2 }, 'items.0.qty': 3, 'items.1': { sku: 2, qty: 4 } },
  removedFields: ['note', 'items.2.sku'],
  truncatedArrays: [
    { field: 'items', newSize: 3 },
    { field: 'tags', newSize: 1 },
  ],
};
const projected = (project, description) => compileFilter({ project }, { images: 'none' }).projectUpdate(description);

test('an update description keeps only what an inclusion lists', () => {
  expect(projected({ 'address.city': 1, 'items.sku': 1 }, update)).toEqual({
    updatedFields: { address: { city: 'Rome' }, 'items.1': { sku: 2 } },
    removedFields: ['items.2.sku'],
    truncatedArrays: [{ field: 'items', newSize: 3 }],
  });
});

test('an update description loses what an exclusion lists', () => {
  expect(projected({ 'address.city': 0, 'items.sku': 0, tags: 0 }, update)).toEqual({
    updatedFields: { total: 2, address: { zip: 2 }, 'items.0.qty': 3, 'items.1': { qty: 4 } },
    removedFields: ['note'],
    truncatedArrays: [{ field: 'items', newSize: 3 }],
  });
});

test('a plain value in place of a subdocument shows as the removal of its kept fields', () => {
  expect(projected({ 'address.city': 1 }, { updatedFields: { address: 'unknown' } })).toEqual({
    updatedFields: {},
    removedFields: ['address'],
    truncatedArrays: [],
  });
});

test('a field is left out of a subdocument that was decoded as a reference', () => {
  const owner = new DBRef('users', 7, undefined, { secret: 'x' });
  const { updatedFields } = projected({ 'owner.secret': 0 }, { updatedFields: { owner } });
  expect(updatedFields).toEqual({ owner: { $ref: 'users', $id: 7 } });
});

test('without project, an update description is returned as it is', () => {
  expect(projected(undefined, update)).toBe(update);
});
