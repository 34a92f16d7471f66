import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { collation, document, path, runs, SEED, value, where } from './support/arbitraries.js';
import { collectionWith, idsOf, record, summary, useDatabase } from './support/server.js';

useDatabase();

const IDS = 30;
const update = fc.oneof(
  {
    weight: 5,
    arbitrary: fc.tuple(fc.oneof(path, fc.constant('a.4')), value).map(([at, to]) => ({ $set: { [at]: to } })),
  },
  { weight: 1, arbitrary: path.map((at) => ({ $unset: { [at]: 1 } })) },
  { weight: 1, arbitrary: fc.tuple(path, value).map(([at, item]) => ({ $push: { [at]: item } })) },
  {
    weight: 1,
    arbitrary: fc.constant([{ $set: { a: { $cond: [{ $isArray: '$a' }, { $slice: ['$a', 1] }, '$b'] } } }]),
  },
);
const write = fc.record({
  _id: fc.nat(IDS - 1),
  action: fc.constantFrom('update', 'update', 'update', 'update', 'update', 'update', 'update', 'replace', 'delete'),
  update,
  document,
});
const filter = fc.record({
  where,
  collation,
  project: fc.constantFrom(undefined, undefined, { b: 1 }, { 'a.b': 1 }, { a: 0 }, { _id: 0, 'a.a': 0 }),
});

// The padding makes a pipeline update's difference smaller than the document, so that it is logged as an update.
const stored = (_id, fields) => ({ _id, padding: 'x'.repeat(200), ...fields });

let orders, states, read;
/** Each state of each document is kept in `states`, so that `find` can say which of them match. */
const initial = new Map();
const steps = [];

beforeAll(async () => {
  const documents = fc.sample(document, { seed: SEED, numRuns: IDS }).map((fields, _id) => stored(_id, fields));
  [orders, states] = await Promise.all([collectionWith(documents), collectionWith()]);
  let count = 0;
  const keepState = async (_id) => {
    await orders
      .aggregate([{ $match: { _id } }, { $set: { _id: ++count } }, { $merge: states.collectionName }])
      .toArray();
    return count;
  };
  for (const { _id } of documents) initial.set(_id, await keepState(_id));

  const current = new Map(initial);
  read = await record(orders, async () => {
    for (const each of fc.sample(write, { seed: SEED, numRuns: 250 })) {
      const before = current.get(each._id);
      if (!(await perform(each, before !== undefined))) continue;
      const after = before !== undefined && each.action === 'delete' ? undefined : await keepState(each._id);
      current.set(each._id, after);
      steps.push({ id: each._id, before, after });
    }
  });

  const unfiltered = await read({}, 'exact');
  if (unfiltered.length !== steps.length) throw new Error('Expected one event for each write');
  for (const [index, { type, event }] of unfiltered.entries())
    Object.assign(steps[index], { type, token: event._id._data });
});

async function perform({ _id, action, update, document }, exists) {
  if (!exists) return orders.insertOne(stored(_id, document));
  if (action === 'delete') return orders.deleteOne({ _id });
  try {
    const done =
      action === 'replace' ? orders.replaceOne({ _id }, stored(_id, document)) : orders.updateOne({ _id }, update);
    return (await done).modifiedCount > 0;
  } catch (error) {
    // BadValue and PathNotViable: a random path does not fit this document.
    if (error.code === 2 || error.code === 28) return false;
    throw error;
  }
}

const forAnyFilter = (count, check) => fc.assert(fc.asyncProperty(filter, check), { seed: SEED, numRuns: runs(count) });

function apply(copy, { type, id, event }) {
  if (type === 'delete' || type === 'leave' || event.fullDocument === null) copy.delete(id);
  else copy.set(id, event.fullDocument);
}

const sorted = (ids) => [...ids].sort((a, b) => a - b);

test('with exact images, each change is what find says of the document before and after it', async () => {
  await forAnyFilter(60, async (filter) => {
    const matching = await idsOf(states, filter.where, filter.collation);
    const expected = steps.flatMap(({ id, type, before, after }) => {
      if (matching.has(after)) return [{ type, id }];
      return matching.has(before) ? [{ type: type === 'delete' ? type : 'leave', id }] : [];
    });
    expect(summary(await read(filter, 'exact'))).toEqual(summary(expected));
  });
});

test('with lookups that keep up with the writes, a copy equals find after every write', async () => {
  await forAnyFilter(40, async (filter) => {
    const matching = await idsOf(states, filter.where, filter.collation);
    // A post-image is what a lookup finds when nothing has been written since.
    const changes = await read(filter, 'latest', { fullDocument: 'required' });
    const byToken = new Map(changes.map((change) => [change.event._id._data, change]));
    const copy = new Map([...initial].filter(([, state]) => matching.has(state)));
    const wrong = steps.filter(({ id, after, token }) => {
      if (byToken.has(token)) apply(copy, byToken.get(token));
      return copy.has(id) !== matching.has(after);
    });
    expect(wrong).toEqual([]);
  });
});

test('with lookups that come after all the writes, a copy ends equal to find', async () => {
  await forAnyFilter(30, async (filter) => {
    const { where, collation, project: projection } = filter;
    const matching = await idsOf(states, where, collation);
    const copy = new Map([...initial].filter(([, state]) => matching.has(state)).map(([id]) => [id, undefined]));
    for (const change of await read(filter, 'latest')) apply(copy, change);

    expect(sorted(copy.keys())).toEqual(sorted(await idsOf(orders, where, collation)));
    const delivered = sorted(copy.keys()).filter((id) => copy.get(id) !== undefined);
    const found = await orders.find({ _id: { $in: delivered } }, { projection, sort: { _id: 1 } }).toArray();
    expect(delivered.map((id) => copy.get(id))).toEqual(found);
  });
});
