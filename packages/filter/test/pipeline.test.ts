import { uniqueName } from '@tailrace/test-rig';
import { expect, test } from 'vitest';
import { compileFilter } from '../src/index.js';
import { collectionWith, db, now, optionsFor, record, summary, useDatabase } from './support/server.js';

useDatabase();

const pick = (event, fields) => Object.fromEntries(fields.map((field) => [field, event[field]]));
const KEPT = ['_id', 'operationType', 'ns', 'to', 'documentKey', 'clusterTime', 'wallTime'];
const failsWithoutImage = { $size: '$fullDocument.tags' };

const RESHAPING = [
  [{ $project: { 'fullDocument.tags': 1 } }],
  [{ $project: { ns: { coll: 1 }, count: failsWithoutImage } }],
  [{ $project: { _id: 1, fullDocument: 0, updateDescription: 0 } }],
  [{ $addFields: { fullDocument: { status: 'open', count: failsWithoutImage } } }],
  [{ $set: { 'fullDocument.status': 'closed' } }, { $unset: ['updateDescription'] }],
  [{ $replaceRoot: { newRoot: '$fullDocument' } }],
  [{ $replaceWith: { _id: 1, operationType: 'drop', ns: null, documentKey: 2 } }],
  [{ $redact: { $cond: [{ $eq: [{ $type: '$operationType' }, 'string'] }, '$$DESCEND', '$$PRUNE'] } }],
];
const HIDING = [
  [{ $match: { operationType: 'nothing' } }],
  [{ $match: { $or: [{ $expr: { $gt: [failsWithoutImage, 9] } }] } }],
  [{ $redact: '$$PRUNE' }],
];

test.each([...RESHAPING, ...HIDING].map((pipeline) => [pipeline]))('control events pass %j', async (pipeline) => {
  const source = db.client.db(uniqueName('control'));
  await source.collection('old').insertOne({});
  const startAtOperationTime = await now();
  await source.collection('old').rename('new');
  await source.dropDatabase();

  const read = async (stages, options) => {
    const events = [];
    for await (const event of source.watch([...stages], { ...options, startAtOperationTime })) {
      events.push(pick(event, ['_id', 'operationType', 'ns', 'to', 'clusterTime']));
      if (event.operationType === 'invalidate') break;
    }
    return events;
  };
  const plain = await read([]);
  expect(plain.map(({ operationType }) => operationType)).toEqual(['rename', 'drop', 'dropDatabase', 'invalidate']);
  const compiled = compileFilter({ where: { a: 1 }, changed: ['b'], project: { c: 1 }, pipeline }, { images: 'exact' });
  expect(await read(compiled.stages, optionsFor(compiled, 'exact'))).toEqual(plain);
});

async function history() {
  const orders = await collectionWith([1, 2].map((_id) => ({ _id, status: 'open', tags: [] })));
  return record(orders, async () => {
    await orders.updateOne({ _id: 1 }, { $set: { total: 1 } });
    await orders.updateOne({ _id: 2 }, { $set: { status: 'closed' } });
    await orders.insertOne({ _id: 3, status: 'open', tags: ['x'] });
  });
}

test.each(RESHAPING.map((pipeline) => [pipeline]))(
  'changes keep their keys and their type under %j',
  async (pipeline) => {
    const read = await history();
    const kept = (changes) => changes.map(({ event }) => pick(event, KEPT));
    const plain = await read({}, 'exact');
    for (const where of [{ status: 'open' }, { $expr: { $eq: ['$status', 'open'] } }]) {
      for (const images of ['exact', 'latest']) {
        const changes = await read({ where, pipeline }, images);
        expect(summary(changes)).toEqual(['update 1', 'leave 2', 'insert 3']);
        expect(kept(changes)).toEqual(kept(plain));
      }
    }
  },
);

test('the stages do their work, and see the fields that project leaves out', async () => {
  const read = await history();
  const pipeline = [{ $match: { 'fullDocument.tags': 'x' } }, { $set: { 'fullDocument.count': failsWithoutImage } }];
  const changes = await read({ pipeline, project: { count: 1 } }, 'latest');
  expect(changes.map(({ event }) => event.fullDocument)).toEqual([{ _id: 3, count: 1 }]);
});

test('$redact prunes inside the document', async () => {
  const orders = await collectionWith();
  const read = await record(orders, () =>
    orders.insertOne({ _id: 1, card: { secret: true }, address: { city: 'Oslo' } }),
  );
  const [{ event }] = await read({ pipeline: [{ $redact: { $cond: ['$secret', '$$PRUNE', '$$DESCEND'] } }] }, 'none');
  expect(event.fullDocument).toEqual({ _id: 1, address: { city: 'Oslo' } });
});
