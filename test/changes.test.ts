import { toExtendedJson } from '@tailrace/mongodb';
import { Codec } from '@tailrace/starter';
import { BSONRegExp, Decimal128, Double, Long } from 'mongodb';
import { describe, expect, test } from 'vitest';
import { insertInvalidText } from './support/invalid-text.ts';
import { coded, collect, scene } from './support/scene.ts';

const keepImages = (db) => db.command({ collMod: 'orders', changeStreamPreAndPostImages: { enabled: true } });
const summary = ({ type, id, removed }) => [type, id, removed];

/** Subscribes, makes all the writes, and only then reads: so lookups see the end state. */
async function changesOf(at, options, write) {
  const tailrace = await at.open({ autoStart: false });
  const seen = await collect(tailrace, options);
  await write();
  await tailrace.start();
  await seen.subscription.caughtUp();
  return Object.assign(seen.changes, { tailrace });
}

test('a change is a plain object with the documented fields', async () => {
  const at = await scene();
  const [change] = await changesOf(at, {}, () => at.orders.insertOne({ _id: 1, total: 5 }));
  expect(change).toStrictEqual({
    type: 'insert',
    removed: false,
    database: at.db.databaseName,
    id: 1,
    documentKey: { _id: 1 },
    collection: 'orders',
    document: { _id: 1, total: 5 },
    before: undefined,
    update: undefined,
    time: expect.any(Date),
    position: expect.any(String),
    version: expect.any(String),
    eventId: expect.any(String),
    transactionId: undefined,
  });
  expect(structuredClone(change)).toStrictEqual({ ...change });
  expect(Math.abs(Date.now() - change.time)).toBeLessThan(60_000);
});

describe('images', () => {
  const twoUpdates = async ({ orders }) => {
    await orders.insertOne({ _id: 1, n: 0 });
    await orders.updateOne({ _id: 1 }, { $inc: { n: 1 } });
    await orders.updateOne({ _id: 1 }, { $inc: { n: 1 } });
  };
  const images = (changes) => changes.slice(1).map(({ before, document }) => [before?.n, document?.n]);

  test('where the collection keeps them, two quick updates each have their own document and before', async () => {
    const at = await scene();
    await keepImages(at.db);
    expect(images(await changesOf(at, {}, () => twoUpdates(at)))).toEqual([
      [0, 1],
      [1, 2],
    ]);
  });

  test.for([
    ['auto', 2],
    ['none', undefined],
  ])('otherwise %s gives %s', async ([mode, n]) => {
    const at = await scene();
    const changes = await changesOf(at, { images: mode }, () => twoUpdates(at));
    expect(images(changes)).toEqual([
      [undefined, n],
      [undefined, n],
    ]);
    expect(changes[1]).toMatchObject({ removed: false, update: { updatedFields: { n: 1 } } });
  });

  test.for([[undefined], [{ project: { n: 1 } }], [{ where: { n: { $gte: 0 } } }]])(
    'an update whose document is gone before the lookup is removed (filter: %j)',
    async ([filter]) => {
      const at = await scene();
      const changes = await changesOf(at, { filter }, async () => {
        await twoUpdates(at);
        await at.orders.deleteOne({ _id: 1 });
      });
      expect(changes.slice(2).map(summary)).toEqual([
        ['update', 1, true],
        ['delete', 1, true],
      ]);
      expect(changes[2].document).toBeUndefined();
    },
  );

  test('auto is resolved once, and a named mode replaces it', async () => {
    const { open, db } = await scene();
    const tailrace = await open();
    const modeWith = async (options) => {
      const { subscription } = await collect(tailrace, options);
      await subscription.stop();
      return (await subscription.describe()).images;
    };
    expect(await modeWith({})).toBe('latest');
    await keepImages(db);
    expect([await modeWith({}), await modeWith({ images: 'exact' }), await modeWith({})]).toEqual([
      'latest',
      'exact',
      'exact',
    ]);
  });

  test("auto does not keep a stored 'none'", async () => {
    const tailrace = await (await scene()).open();
    await (await collect(tailrace, { images: 'none' })).subscription.stop();
    expect((await (await collect(tailrace)).subscription.describe()).images).toBe('latest');
  });

  test("'exact' is refused without images, and fails on a change from before them until 'latest' reads it", async () => {
    const at = await scene();
    const tailrace = await at.open();
    await expect(collect(tailrace, { images: 'exact' })).rejects.toMatchObject(coded('IMAGES_MISSING', /collMod/));
    await (await collect(tailrace)).subscription.stop();
    await twoUpdates(at);
    await keepImages(at.db);
    const exact = await collect(tailrace, { images: 'exact' });
    expect(await exact.subscription.closed).toMatchObject(coded('IMAGES_MISSING', /'latest'/));
    const latest = await collect(tailrace, { images: 'latest' });
    await latest.subscription.caughtUp();
    expect([...exact.ids(), ...latest.ids()]).toEqual([1, 1, 1]);
  });

  test('a list with exact images is not hurt by an unwatched collection without them', async () => {
    const at = await scene();
    await keepImages(at.db);
    await at.db.createCollection('carts', { changeStreamPreAndPostImages: { enabled: true } });
    const changes = await changesOf(at, { collection: ['orders', 'carts'], filter: { where: { n: 2 } } }, async () => {
      await twoUpdates({ orders: at.db.collection('other') });
      await twoUpdates(at);
    });
    expect(changes.map(({ collection, before }) => [collection, before.n])).toEqual([['orders', 1]]);
  });
});

describe.for(['exact', 'latest'])('filters, with %s images', (images) => {
  async function prepared(...documents) {
    const at = await scene();
    if (images === 'exact') await keepImages(at.db);
    if (documents.length > 0) await at.orders.insertMany(documents);
    return at;
  }

  test('an open order that is deleted is a delete, and one that is closed a leave', async () => {
    const at = await prepared({ _id: 1, status: 'open' }, { _id: 2, status: 'open' }, { _id: 3, status: 'open' });
    const changes = await changesOf(at, { filter: { where: { status: 'open' } } }, async () => {
      await at.orders.deleteOne({ _id: 1 });
      await at.orders.updateOne({ _id: 2 }, { $set: { status: 'closed' } });
      await at.orders.updateOne({ _id: 3 }, { $set: { note: 'x' } });
      await at.orders.insertOne({ _id: 4, status: 'closed' });
    });
    expect(changes.map(summary)).toEqual([
      ['delete', 1, true],
      ['leave', 2, true],
      ['update', 3, false],
    ]);
  });

  test('changed passes a child of a path, and an array that a pipeline shortens', async () => {
    const tags = Array.from({ length: 50 }, (_, n) => `a long enough tag ${n}`);
    const at = await prepared(...[1, 2, 3].map((_id) => ({ _id, address: { city: 'Oslo' }, tags })));
    const changes = await changesOf(at, { filter: { changed: ['address', 'tags'] } }, async () => {
      await at.orders.updateOne({ _id: 1 }, { $set: { 'address.city': 'Bergen' } });
      await at.orders.updateOne({ _id: 2 }, { $set: { addressee: 'x' } });
      await at.orders.updateOne({ _id: 3 }, [{ $set: { tags: { $slice: ['$tags', 49] } } }]);
    });
    expect(changes.map(({ id }) => id)).toEqual([1, 3]);
    expect(changes[1].update.truncatedArrays).toEqual([{ field: 'tags', newSize: 49 }]);
  });

  test.for([
    ['$expr', { $expr: { $gt: ['$v', 1] } }, 2, 0],
    ['the type of a number', { v: { $type: 'double' } }, new Double(2), 2],
    ['a pattern with extended syntax', { v: new BSONRegExp('a b', 'x') }, 'ab', 'a b'],
    [
      'the order of numeric keys',
      { v: { 1: 0, 2: 0 } },
      { 1: 0, 2: 0 },
      new Map(Object.entries({ 1: 0, 2: 0 }).reverse()),
    ],
  ])(
    'the server tells a leave from an update by %s, although project hides the field',
    async ([, where, hit, miss]) => {
      const at = await prepared({ _id: 1, v: hit }, { _id: 2, v: hit });
      const changes = await changesOf(at, { filter: { where, project: { kept: 1 } } }, async () => {
        await at.orders.replaceOne({ _id: 1 }, { v: hit, kept: 1 });
        await at.orders.replaceOne({ _id: 2 }, { v: miss, kept: 2 });
      });
      expect(changes.map(({ type, document }) => [type, document])).toEqual([
        ['replace', { _id: 1, kept: 1 }],
        ['leave', { _id: 2, kept: 2 }],
      ]);
    },
  );

  test('the server is asked about a date that JavaScript cannot hold', async () => {
    const at = await prepared({ _id: 1, v: new Date(5) }, { _id: 2, v: new Date(5) });
    const changes = await changesOf(at, { filter: { where: { v: { $gt: new Date(1) } } } }, async () => {
      await at.orders.updateOne({ _id: 1 }, [{ $set: { v: { $toDate: 9_100_000_000_000_001n } } }]);
      await at.orders.updateOne({ _id: 2 }, [{ $set: { v: { $toDate: -9_100_000_000_000_001n } } }]);
    });
    expect(changes.map(({ removed }) => removed)).toEqual([false, true]);
  });

  test("where compares by the collection's collation, as find does", async () => {
    const at = await scene();
    const users = await at.db.createCollection('users', {
      collation: { locale: 'en', strength: 2 },
      changeStreamPreAndPostImages: { enabled: images === 'exact' },
    });
    const filter = { where: { name: 'ada' } };
    const changes = await changesOf(at, { collection: 'users', filter }, async () => {
      await users.insertMany([
        { _id: 1, name: 'ADA' },
        { _id: 2, name: 'Ada' },
        { _id: 3, name: 'bob' },
      ]);
      await users.updateOne({ _id: 1 }, { $set: { name: 'aDa' } });
      await users.updateOne({ _id: 2 }, { $set: { name: 'eve' } });
    });
    expect(changes.map(({ type, id }) => `${type} ${id}`)).toEqual(['insert 1', 'insert 2', 'update 1', 'leave 2']);
    await expect(
      collect(changes.tailrace, { id: 'both', collection: ['users', 'orders'], filter }),
    ).rejects.toMatchObject(coded('INVALID_OPTIONS', /different collations/));
  });
});

test('what project leaves out is in neither the update nor the exact bytes', async () => {
  const at = await scene();
  await at.insert(1);
  const changes = await changesOf(at, { filter: { project: { secret: 0 } } }, () =>
    at.orders.updateOne({ _id: 1 }, { $set: { secret: 'hidden', n: new Double(1) } }),
  );
  const codec = changes.tailrace.capability(Codec);
  expect(JSON.stringify([changes, codec.decode(codec.encode(changes[0]))])).not.toContain('hidden');
  expect(toExtendedJson(codec.bson(changes[0]).update)).toContain('"updatedFields":{"n":1.0}');
});

test('a filter that the server refuses is refused by subscribe, and one that breaks on a change fails', async () => {
  const { open, orders } = await scene();
  const tailrace = await open();
  await expect(collect(tailrace, { filter: { where: { $expr: { $nonsense: 1 } } } })).rejects.toMatchObject(
    coded('INVALID_OPTIONS', /\$nonsense/),
  );
  const { subscription } = await collect(tailrace, { filter: { where: { $expr: { $divide: [1, '$n'] } } } });
  await orders.insertOne({ n: 0 });
  expect(await subscription.closed).toMatchObject(coded('SOURCE_FAILED', /filter.*zero/));
});

test('no value is rounded or lost, as a field, as an id or through the codec', async () => {
  const at = await scene();
  const long = Long.fromString('9007199254740993');
  const decimal = Decimal128.fromString('0.1000000000000000000000000000000001');
  const far = { $toDate: 9_100_000_000_000_001n };
  const changes = await changesOf(at, {}, async () => {
    await at.orders.insertMany([
      { _id: long, decimal },
      { _id: decimal, long },
    ]);
    await at.db.aggregate([{ $documents: [{ _id: far, far }] }, { $merge: 'orders' }]).toArray();
  });
  expect(changes.slice(0, 2).map(({ id, document }) => [id, document])).toEqual([
    [long, { _id: long, decimal }],
    [decimal, { _id: decimal, long }],
  ]);

  const codec = changes.tailrace.capability(Codec);
  const stored = await at.orders.find({}, { raw: true }).toArray();
  const copies = changes.map((change) => codec.decode(codec.encode(change)));
  expect(copies).toEqual([...changes]);
  expect(copies.map((copy) => Buffer.from(codec.bson(copy).document))).toEqual(stored.map((raw) => Buffer.from(raw)));
  expect(toExtendedJson(codec.bson(copies[2]).documentKey)).toBe(
    '{"_id":{"$date":{"$numberLong":"9100000000000001"}}}',
  );
  expect(() => codec.bson({ ...changes[0] })).toThrow(/not a copy/);
  expect(() => codec.decode(codec.encode(changes[0]).slice(0, -9))).toThrow(/CORRUPT_RECORD/);
});

describe('a change that cannot be decoded', () => {
  const BAD = [
    ['invalid UTF-8', insertInvalidText],
    [
      'a pattern that JavaScript cannot compile',
      ({ orders }) => orders.insertOne({ _id: 'bad', v: new BSONRegExp('a++') }),
    ],
  ];

  test.for(BAD)('for %s fails by its key, and with skip its neighbours come', async ([, insertBad]) => {
    const at = await scene();
    const tailrace = await at.open();
    const failing = await collect(tailrace);
    await at.insert(1);
    await insertBad(at);
    await at.insert(2);
    expect(await failing.subscription.closed).toMatchObject(coded('UNDECODABLE_CHANGE', /_id: 'bad'.*"orders"/));
    expect(failing.ids()).toEqual([1]);

    const skipping = await collect(tailrace, { onFailure: 'skip', retry: { attempts: 1 } });
    expect(await skipping.upTo(2)).toEqual([2]);
    expect(at.noticesOf('skipped')).toMatchObject([{ change: { documentKey: { _id: 'bad' } } }]);
  });
});
