import { mergeQueries } from '@tailrace/live-query';
import { mirror } from '@tailrace/mirror';
import { memoryStore, mongoStore } from '@tailrace/starter';
import { until } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { describe, expect, onTestFinished, test } from 'vitest';
import { replay } from './support/live.ts';
import { coded, collect, EAGER, gate, range } from './support/scene.ts';
import { tenantScene } from './support/tenants.ts';

const IMAGES = { changeStreamPreAndPostImages: { enabled: true } };

test('a name, a list and a pattern each get their databases, also those that are made later', async () => {
  const { open, follow, write, nameOf, pattern } = await tenantScene();
  await write('a0');
  const tailrace = await open();
  const [own, one, listed, matched] = await Promise.all([
    follow(tailrace, { id: 'own' }),
    follow(tailrace, { id: 'one', database: nameOf('b') }),
    follow(tailrace, { id: 'listed', database: [nameOf('a'), nameOf('b')] }),
    follow(tailrace, { id: 'matched', database: pattern }),
  ]);
  await write('a1', 'home1', 'c1', 'b1', 'a2', 'home2', 'b2');
  expect(await own.upTo('home2')).toEqual(['home1', 'home2']);
  expect(await one.upTo('b2')).toEqual(['b1', 'b2']);
  expect(await listed.upTo('b2')).toEqual(['a1', 'b1', 'a2', 'b2']);
  expect(await matched.upTo('b2')).toEqual(['a1', 'c1', 'b1', 'a2', 'b2']);
  expect(one.changes[0].position).toBe(matched.changes[2].position);

  await matched.subscription.stop();
  await write('d1', 'a3');
  expect(await (await follow(tailrace, { id: 'matched', database: pattern })).upTo('a3')).toEqual(['d1', 'a3']);
});

test("a pattern leaves out the server's own databases, and the store wherever it is", async () => {
  const { open, follow, write, nameOf, dbOf, client, db, noticesOf } = await tenantScene();
  const marked = db.databaseName;
  const tailrace = await open({ store: mongoStore(dbOf('a'), { collection: `${marked}_store` }), ...EAGER });
  const inAdmin = client.db('admin').collection(marked);
  onTestFinished(() => inAdmin.drop());
  await inAdmin.insertOne({ _id: 1 });
  await dbOf('b').collection(`${marked}_store`).insertOne({ _id: 1 });
  const database = new RegExp(`^(${nameOf('')}|admin|config|local)`);
  const seen = await follow(tailrace, { database, collection: new RegExp(`^(orders|${marked})`), start: 'snapshot' });
  await inAdmin.insertOne({ _id: 2 });
  await until(() => noticesOf('checkpoint-saved').length > 1);
  await write('a1');
  expect(await seen.upTo('a1')).toEqual(['b1', 'a1']);
});

test("an update's latest image comes from its own database", async () => {
  const { open, follow, write, pattern, dbOf } = await tenantScene();
  await write('home1', 'a1', 'b1');
  const seen = await follow(await open(), { database: pattern });
  for (const tenant of ['a', 'b']) await dbOf(tenant).collection('orders').updateOne({}, { $set: { tenant } });
  await seen.upTo('b1');
  expect(seen.changes.map(({ document }) => document.tenant)).toEqual(['a', 'b']);
});

test("'auto' chooses exact images only if every collection is named, exists and keeps them", async () => {
  const { open, nameOf, dbOf, pattern } = await tenantScene();
  for (const tenant of ['a', 'b']) await dbOf(tenant).createCollection('orders', IMAGES);
  const tailrace = await open({ store: memoryStore() });
  const imagesOf = async (database, id) =>
    (await (await collect(tailrace, { id, database })).subscription.describe()).images;
  const databases = [['a', 'b'].map(nameOf), ['a', 'b', 'c'].map(nameOf), pattern];
  expect(await Promise.all(databases.map((each, at) => imagesOf(each, `${at}`)))).toEqual([
    'exact',
    'latest',
    'latest',
  ]);

  await dbOf('c').createCollection('orders');
  const exact = collect(tailrace, { database: pattern, images: 'exact' });
  await expect(exact).rejects.toMatchObject(coded('IMAGES_MISSING', new RegExp(nameOf('c'))));
});

test('exact images are not hurt by an unwatched database, or by the store, without them', async () => {
  const { open, follow, write, dbOf, orders, pattern } = await tenantScene();
  const watched = await dbOf('a').createCollection('orders', IMAGES);
  const tailrace = await open({ store: mongoStore(dbOf('a')), ...EAGER });
  const seen = await follow(tailrace, { database: pattern, collection: /./, images: 'exact' });
  await write('home1', 'a1');
  await seen.subscription.caughtUp();
  for (const collection of [orders, watched]) await collection.updateOne({ _id: 1 }, { $set: { n: 1 } });
  await seen.subscription.caughtUp();
  expect(seen.changes.map(({ before }) => before)).toEqual([undefined, { _id: 1 }]);
});

test("where uses the tenants' collation, and two collations are refused by name", async () => {
  const { open, follow, nameOf, dbOf, pattern } = await tenantScene();
  const orders = await dbOf('a').createCollection('orders', { collation: { locale: 'en', strength: 1 } });
  const tailrace = await open({ store: memoryStore() });
  const options = { database: pattern, filter: { where: { status: 'open' } } };
  const seen = await follow(tailrace, options);
  await orders.insertOne({ _id: 1, status: 'OPEN' });
  await seen.upTo('a1');
  await dbOf('b').createCollection('orders');
  const refusal = coded('INVALID_OPTIONS', new RegExp(`${nameOf('a')}.*${nameOf('b')}.*collations`));
  await expect(follow(tailrace, { ...options, id: 'other' })).rejects.toMatchObject(refusal);
});

test('names that select nothing are warned of, with near names', async () => {
  const { open, write, nameOf, pattern, notices } = await tenantScene();
  await write('acme1');
  const tailrace = await open({ store: memoryStore() });
  const warningsOf = async (options) => {
    await (await collect(tailrace, { durable: false, ...options })).subscription.stop();
    return notices.splice(0).filter(({ type }) => type.endsWith('-missing'));
  };
  const acme = nameOf('acme');
  expect(await warningsOf({ database: pattern })).toEqual([]);
  expect(await warningsOf({ database: [acme, nameOf('Acme')] })).toMatchObject([
    { type: 'database-missing', database: nameOf('Acme'), nearNames: [acme] },
  ]);
  expect(await warningsOf({ database: /^no such/ })).toMatchObject([{ type: 'database-missing' }]);
  for (const database of [acme, pattern]) {
    expect(await warningsOf({ database, collection: 'order' })).toMatchObject([
      { type: 'collection-missing', database: String(database), collection: 'order', nearNames: ['orders'] },
    ]);
  }
});

test("a tenant's view is refused in a list, and passed over by a pattern", async () => {
  const { open, follow, write, nameOf, dbOf, pattern } = await tenantScene();
  await dbOf('a').createCollection('orders', { viewOn: 'other' });
  await write('b1');
  const tailrace = await open({ store: memoryStore() });
  const refusal = coded('UNSUPPORTED_SOURCE', new RegExp(`${nameOf('a')}.* is a view`));
  await expect(follow(tailrace, { database: ['a', 'b'].map(nameOf) })).rejects.toMatchObject(refusal);
  expect(await (await follow(tailrace, { database: pattern, start: 'snapshot' })).upTo('b1')).toEqual(['b1']);
});

test("dropping a tenant's database is a gap for each watched collection, under onDrop", async () => {
  const { open, follow, write, nameOf, dbOf, pattern } = await tenantScene();
  await write('a1', 'b1');
  for (const name of ['carts', 'other']) await dbOf('a').createCollection(name);
  const tailrace = await open();
  const options = { database: pattern, collection: ['orders', 'carts'] };
  const failing = await follow(tailrace, { ...options, id: 'failing' });
  const skipping = await follow(tailrace, { ...options, id: 'skipping', onDrop: 'skip' });
  const alone = await follow(tailrace, { ...options, id: 'alone', database: nameOf('a'), onDrop: 'skip' });
  const rebuilding = await follow(tailrace, { database: pattern, onDrop: 'snapshot' });
  await dbOf('a').dropDatabase();
  await rebuilding.upTo('b1');
  await write('b2', 'a2');

  const gaps = ['a dropped carts', 'a dropped orders'];
  expect(await failing.subscription.closed).toMatchObject(coded('COLLECTION_DROPPED', new RegExp(nameOf('a'))));
  const log = await skipping.upTo('a2');
  expect([log.slice(0, 2).sort(), log.slice(2)]).toEqual([gaps, ['b2', 'a2']]);
  expect((await alone.upTo('a2')).slice(0, -1).sort()).toEqual(gaps);
  expect([...new Set(await rebuilding.upTo('a2'))]).toEqual(['a dropped orders', 'b1', 'b2', 'a2']);
});

describe('a snapshot', () => {
  const ordersOf = (tenants, count) => tenants.flatMap((tenant) => range(count).map((id) => tenant + id));

  test('goes through every database, and resumes from the position of any row', async () => {
    const { open, follow, write, db } = await tenantScene();
    const all = ordersOf(['home', 'a', 'b'], 2);
    await write(...all);
    const tailrace = await open({ store: memoryStore() });
    const options = { database: new RegExp(`^${db.databaseName}`), durable: false };
    const whole = await follow(tailrace, { ...options, start: 'snapshot' });
    await whole.subscription.caughtUp();
    expect(whole.log).toEqual(all);
    expect(new Set(whole.changes.map(({ eventId }) => eventId)).size).toBe(all.length);

    await write('a9');
    const resume = async ({ position }, at) =>
      (await follow(tailrace, { ...options, id: `${at}`, start: position })).upTo('a9');
    const logs = await Promise.all(whole.changes.slice(0, all.length).map(resume));
    const rowsOf = (log) => log.filter((order) => order !== 'a9');
    await until(() => logs.every((log) => log.at(-1) === 'a9' && log.includes('b1') === (log !== logs.at(-1))));
    expect(logs.map(rowsOf)).toEqual(all.map((_, at) => all.slice(at + 1)));
  });

  test('with partitions gives each row once, and loses nothing to databases that come and go', async () => {
    const { open, follow, write, dbOf, tenantOf, pattern } = await tenantScene();
    await write(...ordersOf(['b', 'c', 'd'], 6));
    const [begun, held] = [gate(), gate()];
    const rows = [];
    const handler = (change) => (rows.push(tenantOf(change) + change.id), begun.open(), held.opened);
    const options = { database: pattern, start: 'snapshot', partitions: 3, onDrop: 'skip', handler };
    const seen = await follow(await open(), options);
    await begun.opened;
    await dbOf('c').dropDatabase();
    await write('a1', 'e1');
    held.open();
    await seen.subscription.caughtUp();
    expect(
      rows
        .filter((row) => /^[bd]/.test(row))
        .map(String)
        .sort(),
    ).toEqual(ordersOf(['b', 'd'], 6));
    expect(rows).toEqual(expect.arrayContaining(['a1', 'e1']));
    expect(new Set(seen.log)).toEqual(new Set(['c dropped orders']));
  });

  test('goes on in the same database after its process is killed', async () => {
    const { spawn, write, nameOf, storedPosition } = await tenantScene();
    await write('a1', 'a2', 'b3', 'b4', 'c5');
    const options = { database: ['a', 'b', 'c'].map(nameOf), start: 'snapshot', ...EAGER };
    const first = spawn({ ...options, hangOn: 4 });
    await first.waitForLine('hanging');
    await until(async () => (await storedPosition())?.split('.')[3] === '3');
    first.kill();
    const second = spawn(options);
    await second.waitForLine('5');
    expect(second.lines.filter((line) => line !== 'ready')).toEqual(['4', '5']);
  });

  test('that resumes in a database which has been dropped goes on with the next, and then reports the drop', async () => {
    const { open, follow, write, dbOf, pattern } = await tenantScene();
    await write('a1', 'a2', 'b1');
    const tailrace = await open({ store: memoryStore() });
    const first = await follow(tailrace, { id: 'first', database: pattern, start: 'snapshot' });
    await first.upTo('b1');
    await first.subscription.stop();
    await dbOf('a').dropDatabase();
    const second = await follow(tailrace, { database: pattern, start: first.changes[0].position, onDrop: 'skip' });
    expect(await second.upTo('a dropped orders')).toEqual(['b1', 'a dropped orders']);
  });
});

test('the same _id in two tenants is two keys, and their rows are two dead letters, through a repartition', async () => {
  const { open, write, dbOf, tenantOf, pattern } = await tenantScene();
  await write('a1', 'b1', 'c1');
  const [bad, handled] = [new Set(['a', 'b']), []];
  const { subscription } = await collect(await open(EAGER), {
    database: pattern,
    start: 'snapshot',
    onFailure: 'dead-letter',
    retry: { attempts: 1 },
    handler(change) {
      if (bad.has(tenantOf(change))) throw new Error('no');
      handled.push(`${change.type} ${tenantOf(change)}`);
    },
  });
  await subscription.caughtUp();
  for (const tenant of ['a', 'c']) await dbOf(tenant).collection('orders').deleteOne({ _id: 1 });
  await until(() => handled.includes('delete c'));
  await subscription.repartition(2);
  const letters = await subscription.deadLetters.list();
  expect(letters.map(({ change, behind }) => [change.type, tenantOf(change), behind])).toEqual([
    ['snapshot', 'a', undefined],
    ['delete', 'a', letters[0].id],
    ['snapshot', 'b', undefined],
  ]);

  bad.clear();
  await subscription.deadLetters.retry(letters[0].id);
  await until(() => handled.includes('delete a'));
  expect(handled).toEqual(['snapshot c', 'delete c', 'snapshot a', 'delete a']);
});

test('live queries on one collection of two databases keep their rows apart', async () => {
  const { open, write, nameOf, dbOf, db } = await tenantScene();
  await write('home1', 'a1');
  const tailrace = await open();
  const queryIn = (database) => tailrace.liveQuery({ database, collection: 'orders' });
  const [own, other] = await Promise.all([db.databaseName, nameOf('a')].map(queryIn));
  const merged = replay(mergeQueries(own, other));
  await dbOf('a')
    .collection('orders')
    .updateOne({ _id: 1 }, { $set: { n: 1 } });
  await until(() => merged.documents().some(({ n }) => n === 1));
  expect([own.current(), other.current()]).toEqual([[{ _id: 1 }], [{ _id: 1, n: 1 }]]);
  const added = merged.events.filter(({ type }) => type === 'added');
  expect(added.map(({ database, key }) => [database, key])).toEqual([
    [undefined, 'orders$1'],
    [nameOf('a'), `$${nameOf('a')}$orders$1`],
  ]);

  await dbOf('a').dropDatabase();
  await until(() => other.current().length === 0);
  await expect(queryIn([nameOf('a')])).rejects.toMatchObject(coded('INVALID_OPTIONS', /one name/));
});

test("a mirror refuses the id of another database's subscription, and does not reset it", async () => {
  const { open, follow, write, nameOf, db } = await tenantScene();
  await write('home1', 'a1');
  const tailrace = await open({ store: memoryStore() });
  await (await follow(tailrace, { database: nameOf('a') })).subscription.stop();
  const options = { id: 'job', collection: 'orders', to: db.collection('copy') };
  await expect(mirror(tailrace, options)).rejects.toMatchObject(coded('DEFINITION_MISMATCH', /database/));
  expect((await tailrace.admin('job').describe()).generation).toBe(1);
});

test('the commands of a pattern grow with its databases only where their collections are needed', async () => {
  const { open, follow, write, url, db, pattern } = await tenantScene();
  const tenants = 'abcdefghijklmnopqrst'.split('');
  await write(...tenants.map((tenant) => `${tenant}1`));
  const client = new MongoClient(url, { monitorCommands: true });
  onTestFinished(() => client.close());
  let listings = 0;
  client.on('commandStarted', ({ commandName }) => (listings += Number(commandName === 'listCollections')));
  const tailrace = await open({ client, database: db.databaseName, store: memoryStore() });
  const listingsOf = async (count, options) => {
    listings = 0;
    const run = async (at) => {
      const { subscription } = await follow(tailrace, { id: `${at}`, database: pattern, durable: false, ...options });
      await until(() => subscription.status().state === 'live');
      await subscription.stop();
    };
    await Promise.all(range(count).map(run));
    return listings / tenants.length;
  };
  expect(await listingsOf(1, {})).toBeLessThan(0.5);
  expect(await listingsOf(1, { start: 'snapshot' })).toBeLessThan(2.5);
  const filter = { where: { n: 1 } };
  expect(await listingsOf(1, { filter: { ...filter, collation: { locale: 'simple' } } })).toBeLessThan(0.5);
  // Each lists them at least twice by itself, so these have shared some listings.
  expect(await listingsOf(12, { filter })).toBeLessThan(24);
});
