import { Decimal128, Long } from 'mongodb';
import { describe, expect, test } from 'vitest';
import { compileFilter } from '../src/index.js';
import { collectionWith, db, idsOf, record, summary, useDatabase } from './support/server.js';

useDatabase();

const open = { where: { status: 'open' } };
const IGNORE_CASE = { locale: 'en', strength: 1 };

test('an empty filter adds no stage', () => {
  for (const filter of [{}, { where: {}, project: {}, pipeline: [] }, { where: undefined }]) {
    expect(compileFilter(filter, { images: 'latest' }).stages).toEqual([]);
  }
});

test.each([
  [{}, 'exact', true, true],
  [{}, 'latest', true, false],
  [{}, 'none', false, false],
  [{ ...open, operations: ['insert', 'snapshot'] }, 'exact', false, false],
  [{ ...open, operations: ['delete'] }, 'exact', false, true],
  [{ ...open, operations: ['leave'] }, 'latest', true, false],
])('%j with %s images asks only for the images that it uses', (filter, images, needsPostImage, needsPreImage) => {
  expect(compileFilter(filter, { images })).toMatchObject({ needsPostImage, needsPreImage });
});

describe('where', () => {
  async function history() {
    const statuses = ['open', 'open', 'open', 'closed', 'closed', 'closed', 'open', 'closed'];
    const orders = await collectionWith(statuses.map((status, _id) => ({ _id, status })));
    return record(orders, async () => {
      await orders.deleteOne({ _id: 0 });
      await orders.updateOne({ _id: 1 }, { $set: { status: 'closed' } });
      await orders.updateOne({ _id: 2 }, { $set: { note: 'x' } });
      await orders.updateOne({ _id: 3 }, { $set: { note: 'x' } });
      await orders.updateOne({ _id: 4 }, { $set: { status: 'void' } });
      await orders.deleteOne({ _id: 5 });
      await orders.replaceOne({ _id: 6 }, { status: 'closed' });
      await orders.replaceOne({ _id: 7 }, { status: 'open' });
      await orders.insertOne({ _id: 8, status: 'open' });
      await orders.insertOne({ _id: 9, status: 'closed' });
    });
  }

  test('with exact images, only documents that matched are deleted or leave', async () => {
    const read = await history();
    expect(summary(await read(open, 'exact')).join()).toBe('delete 0,leave 1,update 2,leave 6,replace 7,insert 8');
  });

  test('with lookups, every delete passes, and so does each write that may have been a leave', async () => {
    const read = await history();
    expect(summary(await read(open, 'latest')).join()).toBe(
      'delete 0,leave 1,update 2,leave 4,delete 5,leave 6,replace 7,insert 8',
    );
  });

  test('operations picks among the types, leave included', async () => {
    const read = await history();
    const only = async (operations, images) => summary(await read({ ...open, operations }, images)).join();
    expect(await only(['leave'], 'exact')).toBe('leave 1,leave 6');
    expect(await only(['update'], 'latest')).toBe('update 2');
    expect(await only(['replace', 'leave'], 'exact')).toBe('leave 1,leave 6,replace 7');
    expect(await only(['insert'], 'none')).toBe('insert 8');
    expect(await only(['snapshot'], 'exact')).toBe('');
    expect(summary(await read({ operations: ['delete', 'leave'] }, 'none'))).toEqual(['delete 0', 'delete 5']);
  });

  test('an update whose document is gone by the lookup passes with a null document', async () => {
    const orders = await collectionWith([{ _id: 1, status: 'open' }]);
    const read = await record(orders, async () => {
      await orders.updateOne({ _id: 1 }, { $set: { status: 'closed' } });
      await orders.deleteOne({ _id: 1 });
    });
    const pipeline = [{ $set: { 'fullDocument.seen': true } }];
    for (const filter of [{}, open, { project: { a: 1 } }, { ...open, project: { a: 0 } }, { ...open, pipeline }]) {
      const changes = await read(filter, 'latest');
      expect(summary(changes)).toEqual(['update 1', 'delete 1']);
      expect(changes[0].event.fullDocument).toBeNull();
    }
    expect(summary(await read({ ...open, operations: ['leave'] }, 'latest'))).toEqual(['leave 1']);
  });

  test('a write past the end of an array is a leave for a query on the padding', async () => {
    const orders = await collectionWith([{ _id: 1, tags: ['a'] }]);
    const read = await record(orders, () => orders.updateOne({ _id: 1 }, { $set: { 'tags.5': 'b' } }));
    expect(summary(await read({ where: { 'tags.2': { $exists: false } } }, 'latest'))).toEqual(['leave 1']);
  });

  test('an expression that fails on a missing field never meets a delete or a drop', async () => {
    const orders = await collectionWith([{ _id: 1, tags: [1, 2] }]);
    const read = await record(orders, () => orders.deleteOne({ _id: 1 }));
    const where = { $expr: { $gt: [{ $size: '$tags' }, 1] } };
    for (const images of ['exact', 'latest']) expect(summary(await read({ where }, images))).toEqual(['delete 1']);
  });

  test('the server is asked only when the matcher is unsure and the update touches the query', async () => {
    const orders = await collectionWith([{ _id: 1, status: 'open' }]);
    const read = await record(orders, async () => {
      for (const $set of [{ note: 'x' }, { status: 'OPEN' }, { status: 'open' }, { status: 'closed' }]) {
        await orders.updateOne({ _id: 1 }, { $set });
      }
    });
    const asks = async (filter) => (await read(filter, 'exact')).map(({ type, asked }) => `${type}${asked ? '?' : ''}`);
    expect(await asks(open)).toEqual(['update', 'leave', 'update', 'leave']);
    expect(await asks({ ...open, collation: IGNORE_CASE })).toEqual(['update', 'update?', 'update', 'leave?']);
    expect(await asks({ where: { $expr: { $eq: ['$status', 'open'] } } })).toEqual([
      'update',
      'leave?',
      'update?',
      'leave?',
    ]);
  });

  test('the stream picks what find picks', async () => {
    const orders = await collectionWith();
    const read = await record(orders, () =>
      orders.insertMany([
        { _id: 1, status: 'open', items: [{ sku: 'a', qty: 2 }], spent: 5, budget: 3, tags: ['x'], at: [1, 1] },
        { _id: 2, status: 'Opening', items: [{ sku: 'a', qty: 1 }, { qty: 2 }], note: null, 'a.b': 1, text: '$$ROOT' },
        { _id: 3, note: 'n', total: Long.fromString('9007199254740993'), owner: { $ref: 'users', $id: 7 }, tags: [] },
      ]),
    );
    for (const where of [
      { $or: [{ status: 'open' }, { _id: 3 }], $comment: 'why' },
      { items: { $elemMatch: { sku: 'a', qty: 2 } } },
      { tags: { $elemMatch: { $nin: [] } } },
      { status: /^open/i },
      { note: null },
      { 'owner.$id': 7 },
      { total: Decimal128.fromString('9007199254740993') },
      { at: { $geoWithin: { $center: [[0, 0], 2] } } },
      { $expr: { $gt: ['$spent', '$$CURRENT.budget'] } },
      { $expr: { $eq: [{ $getField: 'a.b' }, 1] } },
      { $expr: { $eq: ['$text', { $literal: '$$ROOT' }] } },
      { $expr: { $let: { vars: { CURRENT: '$owner' }, in: { $eq: ['$$ROOT.note', 'n'] } } } },
      { $jsonSchema: { required: ['status'], properties: { note: { bsonType: 'string' } } } },
    ]) {
      const found = await idsOf(orders, where);
      expect([1, 2]).toContain(found.size);
      expect(new Set((await read({ where }, 'latest')).map(({ id }) => id))).toEqual(found);
    }
  });

  test('the server applies plain conditions while it scans the oplog', async () => {
    const orders = await collectionWith();
    const { stages } = compileFilter(open, { images: 'latest' });
    const pipeline = [{ $changeStream: { fullDocument: 'updateLookup' } }, ...stages];
    const plan = await db.command({
      explain: { aggregate: orders.collectionName, pipeline, cursor: {} },
      verbosity: 'queryPlanner',
    });
    expect(JSON.stringify(plan.stages[0].$cursor.queryPlanner.parsedQuery)).toContain('"o.status"');
  });
});

describe('changed', () => {
  const order = { address: { city: 'Oslo', zip: 1 }, tags: ['a'.repeat(99), 'b', 'c'], items: [{ sku: 1, qty: 1 }] };

  test.each([
    [['address'], { $set: { 'address.city': 'Rome' } }, true],
    [['address.city'], { $set: { address: 5 } }, true],
    [['address.city'], { $unset: { address: 1 } }, true],
    [['address.city'], { $set: { 'address.zip': 2 } }, false],
    [['address'], { $set: { addressee: 1 } }, false],
    [['tags'], [{ $set: { tags: { $slice: ['$tags', 1] } } }], true],
    [['tags.2'], [{ $set: { tags: { $slice: ['$tags', 1] } } }], true],
    [['tags.0'], { $set: { 'tags.1': 'x' } }, false],
    [['items.sku'], { $set: { 'items.0.sku': 2 } }, true],
    [['items.sku'], { $push: { items: { sku: 2 } } }, true],
    [['items.sku'], { $set: { 'items.0.qty': 2 } }, false],
    [['other', 'a+(b'], { $set: { 'a+(b': 1 } }, true],
    [['a|b', 'x.y'], { $set: { a: 1, x_y: 1 } }, false],
    [['$operationType'], { $set: { update: 1 } }, false],
    [['note'], { $set: { 'note\n': 1 } }, false],
    [['note'], { $set: { NOTE: 1, nöte: 1 } }, false],
    [Array.from({ length: 2000 }, (_, index) => `field${index}`), { $set: { field1999: 1 } }, true],
  ])('case %# passes an update only if it touches a listed path', async (changed, update, passes) => {
    const orders = await collectionWith([{ _id: 1, ...order }]);
    const read = await record(orders, () => orders.updateOne({ _id: 1 }, update));
    expect(summary(await read({ changed, collation: IGNORE_CASE }, 'none'))).toEqual(passes ? ['update 1'] : []);
  });

  test.each(['exact', 'latest'])('with %s images it holds back nothing but updates', async (images) => {
    const orders = await collectionWith([1, 2, 3, 4].map((_id) => ({ _id, status: 'open' })));
    const read = await record(orders, async () => {
      await orders.updateOne({ _id: 1 }, { $set: { note: 'x' } });
      await orders.updateOne({ _id: 2 }, { $set: { status: 'closed' } });
      await orders.replaceOne({ _id: 3 }, { status: 'open', note: 'x' });
      await orders.deleteOne({ _id: 4 });
      await orders.insertOne({ _id: 5, status: 'open' });
    });
    const changes = await read({ ...open, changed: ['total'] }, images);
    expect(summary(changes)).toEqual(['leave 2', 'replace 3', 'delete 4', 'insert 5']);
  });
});
