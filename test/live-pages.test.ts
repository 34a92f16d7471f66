import { once } from 'node:events';
import { createServer } from 'node:http';
import { PointInTimeReads, Queries, TailraceError } from '@tailrace/core';
import { liveQueries, mergeQueries, serveEvents } from '@tailrace/live-query';
import { mongoFeed } from '@tailrace/mongodb';
import { until } from '@tailrace/test-rig';
import { Long, ObjectId, UUID } from 'mongodb';
import { describe, expect, onTestFinished, test } from 'vitest';
import { replay } from './support/live.ts';
import { coded, range, scene } from './support/scene.ts';

const SOON = { timeout: 20_000 };
const idsOf = (query) => query.current().map(({ _id }) => _id);
const numbered = (count, fields = {}) => range(count).map((n) => ({ _id: n, n, open: true, ...fields }));

/** Live queries whose fetches and reads of earlier states are recorded, and can be replaced through `hooks`. */
async function setUp(documents, { images = false, memory } = {}) {
  const at = await scene();
  if (images) await at.db.command({ collMod: 'orders', changeStreamPreAndPostImages: { enabled: true } });
  if (documents.length > 0) await at.orders.insertMany(documents);
  const feed = mongoFeed(at.db, { memory });
  const [source, reads] = [feed.capability(Queries), feed.capability(PointInTimeReads)];
  const [fetches, stateReads, hooks] = [[], [], {}];
  async function findPage(request, query) {
    const found = await source.findPage(request, { ...query, ...(await hooks.beforeFetch?.()) });
    fetches.push({ counts: query.counts, rows: found.documents.length });
    await hooks.afterFetch?.();
    return found;
  }
  async function find(request, query) {
    stateReads.push(query);
    await hooks.beforeStateRead?.();
    return reads.find(request, query);
  }
  const replaced = new Map([
    [Queries, { ...source, findPage }],
    [PointInTimeReads, { ...reads, find }],
  ]);
  const model = liveQueries({ ...feed, capability: (key) => replaced.get(key) ?? feed.capability(key) });
  onTestFinished(() => model.close());
  const live = (options) => model.liveQuery({ collection: 'orders', ...options });

  const witness = await live({ where: { marker: { $exists: true } }, total: true });
  fetches.length = 0;
  let markers = 0;
  /** Resolves once the paged queries have had every earlier write. */
  async function passedOn() {
    await at.orders.insertOne({ marker: ++markers });
    await until(() => witness.total() === markers);
  }
  return { ...at, feed, live, fetches, stateReads, hooks, passedOn };
}

const OPEN = { where: { open: true }, sort: { n: 1 } };

describe.for([
  ['without images', false],
  ['with exact images', true],
] as const)('%s', ([, images]) => {
  test('a page and its total follow writes before, inside and after it with no fetch', async () => {
    const { live, orders, fetches, stateReads, passedOn } = await setUp(numbered(100), { images });
    const query = await live({ ...OPEN, skip: 50, limit: 2, total: true });
    const page = replay(query);
    const steps = [
      [() => orders.insertOne({ _id: 100, n: -1, open: true }), [49, 50], 101],
      [() => orders.deleteOne({ _id: 3 }), [50, 51], 100],
      [() => orders.updateOne({ _id: 4 }, { $set: { open: false } }), [51, 52], 99],
      [() => orders.updateOne({ _id: 5 }, { $set: { n: 500 } }), [52, 53], 99],
      [() => orders.replaceOne({ _id: 99 }, { n: 0, open: true }), [51, 52], 99],
      [() => orders.updateOne({ _id: 6 }, { $set: { n: 51.5 } }), [6, 52], 99],
      [() => orders.updateOne({ _id: 4 }, { $set: { open: true } }), [51, 6], 100],
      [() => orders.updateOne({ _id: 51 }, { $set: { n: 1 } }), [50, 6], 100],
      [() => orders.deleteOne({ _id: 98 }), [50, 6], 99],
    ] as const;
    for (const [write, ids, total] of steps) {
      await write();
      await passedOn();
      expect([idsOf(query), query.total()]).toEqual([ids, total]);
    }
    await expect.poll(() => [page.documents(), page.total()]).toEqual([query.current(), 99]);
    expect(fetches).toEqual([{ counts: true, rows: 22 }]);
    expect(stateReads.length > 0).toBe(!images);
  });

  test('a transaction that is larger than a batch is counted once', async () => {
    const { live, orders, client, passedOn } = await setUp(numbered(10), { images, memory: '1MB' });
    const query = await live({ ...OPEN, skip: 2, limit: 1, total: true });
    const filler = range(1500).map(() => ({ text: 'x'.repeat(2000) }));
    await client.withSession((session) =>
      session.withTransaction(async () => {
        await orders.updateOne({ _id: 0 }, { $set: { open: false } }, { session });
        await orders.insertMany(filler, { session });
        await orders.updateOne({ _id: 0 }, { $set: { n: 5 } }, { session });
      }),
    );
    await passedOn();
    await expect.poll(() => [idsOf(query), query.total()], SOON).toEqual([[3], 9]);
  });
});

test('a write that concerns one page of many fetches none, and one that moves nothing reads nothing', async () => {
  const documents = range(300).map((n) => ({ _id: n, n, customer: n % 20 }));
  const { live, orders, fetches, stateReads, passedOn } = await setUp(documents);
  const spec = (customer) => ({ where: { customer }, sort: { n: 1 }, skip: 12, limit: 2, total: true });
  const queries = await Promise.all(range(20).map((customer) => live(spec(customer))));
  fetches.length = 0;
  await orders.updateMany({}, { $set: { note: 'seen' } });
  await passedOn();
  expect([queries[0].current()[0], stateReads]).toEqual([{ _id: 240, n: 240, customer: 0, note: 'seen' }, []]);

  await orders.deleteOne({ _id: 0 });
  await orders.updateOne({ _id: 1 }, { $set: { customer: 2 } });
  await passedOn();
  expect(queries.slice(0, 4).map((query) => [query.total(), ...idsOf(query)])).toEqual([
    [14, 260, 280],
    [14, 261, 281],
    [16, 222, 242],
    [15, 243, 263],
  ]);
  expect(fetches).toEqual([]);
});

test('a deleteMany, whose changes share cluster times across batches, fetches no other page', async () => {
  const { live, orders, fetches, passedOn } = await setUp(numbered(3000, { open: false }), { memory: '1MB' });
  const [open, closed] = [
    await live({ ...OPEN, total: true }),
    await live({ where: { open: false }, limit: 1, total: true }),
  ];
  fetches.length = 0;
  await orders.deleteMany({ _id: { $gte: 100 } });
  await passedOn();
  expect([open.total(), closed.total(), fetches]).toEqual([0, 100, []]);
});

test('a deep page of a large result gets only the rows around it from the server', async () => {
  const { live, orders, fetches, passedOn } = await setUp(numbered(50_000));
  const query = await live({ where: { open: true }, skip: 49_000, limit: 20, total: true, maxRows: 20 });
  await orders.deleteOne({ _id: 7 });
  await passedOn();
  expect([idsOf(query), query.total()]).toEqual([range(20, 49_001), 49_999]);
  expect(fetches).toEqual([{ counts: true, rows: 60 }]);
});

test('a page that has shifted past its spare rows is fetched again, and the matches are not counted again', async () => {
  const { live, orders, fetches } = await setUp(numbered(100));
  const query = await live({ ...OPEN, skip: 50, limit: 2, total: true });
  const lengths = new Set();
  void (async () => {
    for await (const rows of query.results()) lengths.add(rows.length);
  })();
  await orders.insertMany(range(30, 100).map((_id) => ({ _id, n: -1, open: true })));
  await expect.poll(() => [idsOf(query), query.total()], SOON).toEqual([[20, 21], 130]);
  await orders.deleteMany({ _id: { $in: [...range(30, 100), ...range(20)] } });
  await expect.poll(() => [idsOf(query), query.total()], SOON).toEqual([[70, 71], 80]);
  expect(fetches.length).toBeGreaterThan(2);
  expect([fetches.filter(({ counts }) => counts).length, lengths]).toEqual([1, new Set([2])]);
});

test('a page beyond the end is empty, has the total, and fills as the result grows', async () => {
  const { live, orders } = await setUp(numbered(3));
  const query = await live({ ...OPEN, skip: 30, total: true });
  expect([idsOf(query), query.total()]).toEqual([[], 3]);
  for (const n of range(29, 3)) await orders.insertOne({ _id: n, n, open: true });
  await expect.poll(() => [idsOf(query), query.total()], SOON).toEqual([[30, 31], 32]);
});

describe('writes during a fetch are counted once', () => {
  test.for([true, false])('if it has read at one time: %s', async (atOneTime) => {
    const { live, orders, hooks, fetches, passedOn } = await setUp(numbered(40));
    hooks.beforeFetch = async () => {
      hooks.beforeFetch = undefined;
      await orders.deleteOne({ _id: 0 });
      return { atOneTime };
    };
    hooks.afterFetch = async () => {
      hooks.afterFetch = undefined;
      await orders.deleteOne({ _id: 1 });
      await passedOn();
      await orders.insertOne({ _id: 1, n: 99, open: true });
      await passedOn();
    };
    const query = await live({ ...OPEN, skip: 20, limit: 1, total: true });
    expect([idsOf(query), query.total(), fetches.length]).toEqual([[22], 39, 1]);
  });
});

test('if the earlier state cannot be read, the page is fetched again', async () => {
  const { live, orders, hooks } = await setUp(numbered(40));
  const query = await live({ ...OPEN, skip: 20, limit: 1, total: true });
  hooks.beforeStateRead = () => Promise.reject(new TailraceError('HISTORY_LOST', 'The time is too old.'));
  await orders.deleteOne({ _id: 0 });
  await expect.poll(() => [idsOf(query), query.total()], SOON).toEqual([[21], 39]);
});

test('documents with any kind of id are counted out', async () => {
  const ids = [new ObjectId(), new UUID(), 'a', { $literal: { tenant: 1 } }, { $toDate: Long.fromNumber(9e15) }, 0.1];
  ids.push({
    $literal: new Map([
      ['2', 1],
      ['1', 0],
    ]),
  });
  const { live, db, orders } = await setUp([]);
  await db.aggregate([{ $documents: ids.map((_id, n) => ({ _id, n, open: true })) }, { $merge: 'orders' }]).toArray();
  const query = await live({ ...OPEN, skip: 1, limit: 1, total: true });
  for (const n of range(ids.length)) {
    await orders.updateOne({ n }, { $set: { open: false } });
    await expect.poll(() => query.total(), SOON).toBe(ids.length - n - 1);
  }
});

test('a page that is larger than one reply comes whole', async () => {
  const { live } = await setUp(numbered(12, { text: 'x'.repeat(3_000_000) }));
  const query = await live({ ...OPEN, skip: 1, limit: 10, total: true });
  expect([idsOf(query), query.total()]).toEqual([range(10, 1), 12]);
});

test('a total goes on through a collection that is made later, dropped and made again, and in a view', async () => {
  const { live, db } = await setUp([]);
  const later = db.collection('later');
  await db.createCollection('view', { viewOn: 'later', pipeline: [{ $match: { n: { $gt: 0 } } }] });
  const spec = { ...OPEN, skip: 1, limit: 1, total: true, pollEvery: 25 };
  const queries = await Promise.all(['later', 'view'].map((collection) => live({ ...spec, collection })));
  const totals = () => queries.map((query) => query.total());
  expect(totals()).toEqual([0, 0]);
  for (const count of [5, 3]) {
    await later.insertMany(numbered(count));
    await expect.poll(totals, SOON).toEqual([count, count - 1]);
    expect(queries.map(idsOf)).toEqual([[1], [2]]);
    await later.drop();
    await expect.poll(totals, SOON).toEqual([0, 0]);
  }
});

test('a total of a text search follows an edit of the text alone', async () => {
  const { live, orders } = await setUp(numbered(30, { text: 'tea' }));
  await orders.createIndex({ text: 'text' });
  const query = await live({ where: { $text: { $search: 'tea' } }, limit: 1, total: true });
  await orders.updateOne({ _id: 29 }, { $set: { text: 'coffee' } });
  await expect.poll(() => query.total(), SOON).toBe(29);
});

test("a query's collation replaces the collection's, and keeps it apart from an otherwise equal query", async () => {
  const { live, db } = await setUp([]);
  const names = await db.createCollection('names', { collation: { locale: 'en', strength: 1 } });
  const spec = { collection: 'names', where: { name: 'ann' } };
  const queries = [await live(spec), await live({ ...spec, collation: { locale: 'simple' } })];
  await names.insertMany(['Ann', 'ann'].map((name, _id) => ({ _id, name })));
  await expect.poll(() => queries.map(idsOf), SOON).toEqual([[0, 1], [1]]);
});

describe('the total', () => {
  test('comes before ready, then after the rows, and only in a query that has asked for it', async () => {
    const { live, orders } = await setUp(numbered(3));
    const [counted, plain] = [await live({ ...OPEN, limit: 1, total: true }), await live({ ...OPEN, limit: 1 })];
    const merged = mergeQueries(await live({ ...OPEN, limit: 1, total: true }));
    const [ofCounted, ...others] = [counted, plain, merged].map((query) => replay(query));
    await orders.deleteOne({ _id: 0 });
    expect(await ofCounted.upTo('total 2')).toEqual(['removed 0', 'added 1', 'total 2']);
    expect(ofCounted.events.slice(1, 3)).toEqual([{ type: 'total', total: 3 }, { type: 'ready' }]);
    for (const page of others)
      expect([await page.upTo('added 1'), page.total()]).toEqual([['removed 0', 'added 1'], undefined]);
    expect(() => plain.total()).toThrow(/INVALID_STATE.*total: true/);
  });

  test('makes results() yield when it alone has changed, and stays as it was after close', async () => {
    const { live, orders, passedOn } = await setUp(numbered(3));
    const [query] = await Promise.all(range(2).map(() => live({ ...OPEN, limit: 1, total: true })));
    const results = query.results();
    const first = await results.next();
    await orders.deleteOne({ _id: 2 });
    expect([await results.next(), query.total()]).toEqual([first, 2]);
    await query.close();
    await orders.deleteOne({ _id: 1 });
    await passedOn();
    expect(query.total()).toBe(2);
  });

  test('is a server-sent event', async () => {
    const { live } = await setUp(numbered(3));
    const server = createServer((_, response) => void serveEvents(response, live({ ...OPEN, limit: 1, total: true })));
    onTestFinished(() => server.close().closeAllConnections());
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const response = await fetch(`http://127.0.0.1:${server.address().port}`);
    let text = '';
    for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
      if ((text += chunk).includes('event: ready')) break;
    }
    expect(text).toContain('event: total\ndata: {"type":"total","total":3}\n\n');
  });
});

test.for([
  [{ skip: -1 }, /skip must be a whole number from 0/],
  [{ skip: '20' }, /skip must be/],
  [{ skip: NaN }, /skip must be/],
  [{ skip: null }, /skip must be/],
  [{ total: 'yes' }, /total must be one of true, false/],
  [{ collation: 'en' }, /collation must be/],
  [{ collation: { locale: 'en', strenght: 1 } }, /Did you mean "strength"/],
  [{ collation: { locale: 'klingon' } }, /klingon/],
  [{ project: { score: { $meta: 'textScore' } } }, /project.score is a text score, and where has no \$text/],
  [{ where: { $text: { $search: 'a' } }, project: { 'a.b': { $meta: 'textScore' } } }, /cannot hold the text score/],
  [{ where: { $text: { $search: 'a' } }, sort: { a: { $meta: 'searchScore' } } }, /sorts by \$meta/],
] as const)('refuses %j', async ([options, message]) => {
  const { live } = await setUp([]);
  await expect(live(options)).rejects.toMatchObject(coded('INVALID_OPTIONS', message));
});

test('a source without findPage refuses what it would answer wrongly', async () => {
  const { feed } = await setUp([]);
  const older = { ...feed.capability(Queries), findPage: undefined };
  await using model = liveQueries({ ...feed, capability: (key) => (key === Queries ? older : feed.capability(key)) });
  for (const options of [{ skip: 1 }, { total: true }, { collation: { locale: 'en' } }]) {
    await expect(model.liveQuery({ collection: 'orders', ...options })).rejects.toMatchObject(
      coded('MISSING_CAPABILITY'),
    );
  }
  expect((await model.liveQuery({ collection: 'orders', skip: 0, total: false })).current()).toEqual([]);
});
