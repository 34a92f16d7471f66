import { mergeQueries, serveEvents } from '@tailrace/live-query';
import { connect } from '@tailrace/live-query/client';
import { startProgram, startProxy, until } from '@tailrace/test-rig';
import { BSON, Long, ObjectId } from 'mongodb';
import { expect, onTestFinished, test } from 'vitest';
import { range, scene } from '../../../test/support/scene.ts';
import { added, changed, connectToFake, END_OF_STEP, OPENING, READY, removed } from './support/fake-server.ts';
import { listen } from './support/listen.ts';

/** Serves the query that `openQuery` makes, on a scratch database. */
async function serve(openQuery, options = {}) {
  const { open, ...database } = await scene();
  const tailrace = await open();
  const served = [];
  const http = await listen((_, response) => served.push(serveEvents(response, openQuery(tailrace), options)));
  return { ...database, ...http, served };
}

/** It has no subscriber, and is polled. */
function follow(url, options = {}) {
  const { getSnapshot, close } = connect(url, { retry: { max: 20 }, ...options });
  onTestFinished(close);
  return { getSnapshot, close };
}

const WAIT = { timeout: 20_000 };
const allOrders = (tailrace) => tailrace.liveQuery({ collection: 'orders' });
const rowsOf = (...ids) => ids.map((id) => ({ id }));

test('a store without a subscriber follows a page and its total, and closing it closes the query', async () => {
  const { url, insert, served } = await serve((tailrace) =>
    tailrace.liveQuery({ collection: 'orders', skip: 1, limit: 2, total: true }),
  );
  await insert(2, 3, 4, 5);
  const { getSnapshot, close } = follow(url);
  await expect.poll(getSnapshot, WAIT).toMatchObject({ status: 'live', rows: rowsOf(3, 4), total: 4 });
  await insert(1);
  await expect.poll(getSnapshot, WAIT).toMatchObject({ status: 'live', rows: rowsOf(2, 3), total: 5 });
  close();
  expect(await Promise.all(served)).toHaveLength(1);
});

test('a merged query gives the rows of several collections', async () => {
  const { url, db, insert, server } = await serve(async (tailrace) =>
    mergeQueries(await allOrders(tailrace), await tailrace.liveQuery({ collection: 'users' })),
  );
  await db.collection('users').insertOne({ _id: 1 });
  const { getSnapshot } = follow(url);
  await expect.poll(getSnapshot, WAIT).toMatchObject({ status: 'live' });
  await insert(1);
  await expect.poll(getSnapshot, WAIT).toMatchObject({
    total: undefined,
    rows: [
      { collection: 'users', id: 1 },
      { collection: 'orders', id: 1 },
    ],
  });

  const before = getSnapshot();
  server.closeAllConnections();
  await until(() => getSnapshot() !== before && getSnapshot().status === 'live');
  expect(getSnapshot().rows).toBe(before.rows);
});

test('the rows of a view that have no _id are told apart', async () => {
  const { url, db, insert } = await serve((tailrace) => tailrace.liveQuery({ collection: 'view', pollEvery: 20 }));
  await db.createCollection('view', { viewOn: 'orders', pipeline: [{ $project: { _id: 0, n: '$_id' } }] });
  await insert(1, 2);
  const { getSnapshot } = follow(url);
  await expect
    .poll(getSnapshot, WAIT)
    .toMatchObject({ status: 'live', rows: [{ document: { n: 1 } }, { document: { n: 2 } }] });
});

test('parse reverses serialize', async () => {
  const serialize = (event) => BSON.EJSON.stringify(event, { relaxed: false });
  const { url, orders } = await serve((tailrace) => tailrace.liveQuery({ collection: 'orders', total: true }), {
    serialize,
  });
  const document = { _id: new ObjectId(), at: new Date(5), big: Long.MAX_VALUE };
  await orders.insertOne(document);
  const { getSnapshot } = follow(url, { parse: (data) => BSON.EJSON.parse(data, { relaxed: false }) });
  await expect.poll(getSnapshot, WAIT).toMatchObject({ status: 'live', total: 1 });
  expect(getSnapshot().rows[0].document).toEqual(document);
});

test("a failed query and a refused one show the server's code, and recover", async () => {
  const { url, insert, orders } = await serve((tailrace) => tailrace.liveQuery({ collection: 'orders', maxRows: 1 }), {
    onError() {},
  });
  await insert(1);
  const { getSnapshot } = follow(url);
  await expect.poll(getSnapshot, WAIT).toMatchObject({ status: 'live' });
  await insert(2);
  await expect
    .poll(getSnapshot, WAIT)
    .toMatchObject({ status: 'offline', rows: rowsOf(1), error: { code: 'RESULT_TOO_LARGE', httpStatus: 500 } });
  await orders.deleteOne({ _id: 1 });
  await expect.poll(getSnapshot, WAIT).toMatchObject({ status: 'live', rows: rowsOf(2), error: undefined });
});

test("a connection that has gone silent is noticed by the server's keep-alive interval", async () => {
  const { port, insert } = await serve(allOrders, { keepAlive: 50 });
  await using proxy = await startProxy(port);
  const { getSnapshot } = follow(`http://127.0.0.1:${proxy.port}/`);
  await expect.poll(getSnapshot, WAIT).toMatchObject({ status: 'live' });
  proxy.swallow();
  proxy.silence();
  await insert(1);
  await expect.poll(getSnapshot, WAIT).toMatchObject({ status: 'offline', rows: [], error: { code: 'TIMED_OUT' } });
  proxy.accept();
  proxy.cut();
  await expect.poll(getSnapshot, WAIT).toMatchObject({ status: 'live', rows: rowsOf(1) });
});

test('a Node program ends by itself after close()', async () => {
  const { url } = await serve(allOrders, { keepAlive: '1h' });
  await using program = startProgram(new URL('support/closing-client.js', import.meta.url), { args: [url] });
  expect(await program.exited).toEqual({ code: 0, signal: null });
  expect(program.lines).toEqual(['live', 'closed']);
});

test('the work grows in proportion to the size of the result', async () => {
  /** Loads the rows, reverses them and removes half, in chunks of 1 kB. One row is as long as all the others. */
  async function cpuTimeFor(count) {
    const keys = range(count).map(String);
    const text = [
      [OPENING, added('long', { text: 'x'.repeat(100 * count) }, null)],
      [keys.map((key, at) => added(key, { at }, keys[at - 1] ?? 'long')), READY],
      [keys.map((key) => changed(key, { at: -1 }, { after: 'long' })), END_OF_STEP],
      [keys.slice(0, count / 2).map(removed), END_OF_STEP],
    ];
    const bytes = Buffer.from(text.flat(2).join(''));
    const { store, sendChunks, keys: shown } = await connectToFake();
    const began = process.cpuUsage();
    for (let at = 0; at < bytes.length; at += 100_000) {
      await sendChunks(range(100).map((chunk) => bytes.subarray(at + chunk * 1000, at + chunk * 1000 + 1000)));
    }
    const { user } = process.cpuUsage(began);
    expect(shown()).toEqual(['long', ...keys.slice(count / 2).toReversed()]);
    store.close();
    return user;
  }
  const small = await cpuTimeFor(2000);
  // Twenty times the rows would take 400 times as long if the work were quadratic.
  expect((await cpuTimeFor(40_000)) / small).toBeLessThan(60);
});
