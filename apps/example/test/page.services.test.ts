import { once } from 'node:events';
import { request } from 'node:http';
import { connect } from '@tailrace/live-query/client';
import { startProgram, until } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { launchBrowser } from './support/browser.ts';

// The tests share one run of `npm start -- --watch`, which the last of them ends.
let example, browser, client, page, pageUrl, mongoUrl;
const complaints = [];

const HTML = '<img src=x onerror="document.title=1"><b>Eve</b>';
const rowOf = (text) => page.locator('#orders tr', { hasText: text });
const cardOf = (name) => page.locator('.consumer', { hasText: `Consumer ${name}` });
const summarized = (text) => rowOf(text).locator('.summary', { hasText: 'current' }).waitFor();

/** Waits until the consumers have so many partitions each, and all six between them. */
async function sharedAs(counts) {
  let shares;
  const look = async () => {
    shares = await page.$$eval('.consumer', (cards) =>
      cards.map((card) => Array.from(card.querySelectorAll('.index'), (tile) => tile.textContent)),
    );
    return shares.map((share) => share.length).join() === counts.join() && new Set(shares.flat()).size === 6;
  };
  await until(look, { message: () => `shares of ${counts.join()}, which are ${JSON.stringify(shares)}` });
}

async function statusOf(method, path, headers = {}) {
  const [response] = await once(request(new URL(path, pageUrl), { method, headers }).end(), 'response');
  response.destroy();
  return response.statusCode;
}

beforeAll(async () => {
  browser = await launchBrowser();
  example = startProgram(new URL('../dist/main.js', import.meta.url), { args: ['--watch'] });
  page = await browser.newPage();
  page.on('pageerror', (error) => complaints.push(error.message));
  page.on('console', (message) => message.type() === 'error' && complaints.push(message.text()));

  const command = await example.waitForLine('node apps/cli/bin/tailrace.js tail orders --url', { timeout: 90_000 });
  mongoUrl = /'(.*)'/.exec(command)![1];
  client = new MongoClient(mongoUrl);
  pageUrl = (await example.waitForLine('http://127.0.0.1:')).trim();
  await page.goto(pageUrl);
});

afterAll(async () => {
  await Promise.all([browser?.close(), client?.close(), example?.[Symbol.asyncDispose]()]);
});

test('the page shows the latest orders, newest first, and they keep flowing', async () => {
  const ids = async () => (await page.locator('#orders .id').allTextContents()).map((id) => Number(id.slice(1)));
  const [newest] = await until(async () => (await ids()).length > 0 && ids());
  const later = await until(async () => {
    const now = await ids();
    return now[0] > newest && now.length === 10 && now;
  });
  expect(later).toEqual(later.toSorted((a, b) => b - a));
});

test('three consumers share the partitions, each with its lag', async () => {
  await sharedAs([2, 2, 2]);
  expect(await page.locator('.lag').first().textContent()).toMatch(/^[\d.]+ m?s$/);
});

test('an order is added, and HTML in its name stays text', async () => {
  // With an id above the shop's, so that it stays on the page and the shop does not cancel it.
  const order = { _id: 1e6, customer: HTML, status: '"><i>', items: [{ cents: 250, quantity: 3 }] };
  const orders = client.db().collection('orders');
  await using changes = orders.watch([{ $match: { 'fullDocument.customer': `${HTML} & Co?` } }], {
    maxAwaitTimeMS: 50,
  });
  await changes.tryNext();
  await page.getByLabel('Customer').fill(`${HTML} & Co?`);
  await page.getByRole('button', { name: 'Add an order' }).click();
  expect(await changes.next()).toMatchObject({ operationType: 'insert' });

  await orders.insertOne(order);
  await summarized('#1000000');
  expect(await rowOf('#1000000').locator('td').allTextContents()).toEqual([
    '#1000000',
    HTML,
    '"><i>',
    '$7.50',
    'current',
  ]);
  expect(await page.locator('#orders :is(img, b, i)').count()).toBe(0);

  await orders.updateOne({ _id: 1e6 }, { $set: { status: 'paid' } });
  await rowOf('#1000000').getByText('paid').waitFor();
  await orders.deleteOne({ _id: 1e6 });
  await rowOf('#1000000').waitFor({ state: 'detached' });
});

test('the pager shows the total, and older orders with their summaries', async () => {
  const orders = client.db().collection('orders');
  const pinned = Array.from({ length: 50 }, (_, at) => ({ _id: 1e6 + at, customer: 'P', status: 'paid', items: [] }));
  await orders.insertMany(pinned);
  for (const number of [1, 2, 3, 4, 5]) {
    if (number > 1) await page.getByRole('button', { name: 'Older' }).click();
    const ids = pinned
      .toReversed()
      .slice(10 * number - 10, 10 * number)
      .map(({ _id }) => `#${_id}`);
    await expect.poll(() => page.locator('#orders .id').allTextContents(), { timeout: 20_000 }).toEqual(ids);
    for (const id of ids) await summarized(id);
  }
  await until(async () => {
    const total = await orders.countDocuments();
    const shown = await page.locator('nav span').allTextContents();
    return shown.join() === `${total} orders,Page 5 of ${Math.ceil(total / 10)}`;
  });

  await orders.deleteMany({ customer: 'P' });
  await page.getByRole('button', { name: 'Newer' }).click();
  await page.getByText('Page 4 of').waitFor();
  await page.getByRole('button', { name: 'Add an order' }).click();
  await page.getByText('Page 1 of').waitFor();
  expect(await page.getByRole('button', { name: 'Newer' }).isDisabled()).toBe(true);
});

test('a hidden tab ends its requests, and is live again when it shows', async () => {
  const setHidden = (value) =>
    page.evaluate((value) => {
      Object.defineProperty(document, 'hidden', { value, configurable: true });
      document.dispatchEvent(new Event('visibilitychange'));
    }, value);
  await page.locator('#connection', { hasText: 'connected' }).waitFor();
  const ended = ['/orders?', '/progress?'].map((path) =>
    page.waitForEvent('requestfailed', (request) => request.url().endsWith(`${path}page=1`)),
  );
  await setHidden(true);
  expect(await Promise.all(ended)).toHaveLength(2);
  await setHidden(false);
  await page.locator('#connection', { hasText: 'connected' }).waitFor();
});

test('a page number is checked, and only the files of the client are served', async () => {
  for (const path of ['/orders', '/progress']) {
    for (const number of ['0', '-1', '1.5', '1e3', '', 'x', '10001']) {
      expect(await statusOf('GET', `${path}?page=${number}`)).toBe(400);
    }
    expect(await statusOf('GET', `${path}?page=10000`)).toBe(200);
  }
  expect(await statusOf('GET', '/client/index.d.ts')).toBe(404);
});

test('/events gives the orders, summaries and consumers in one stream', async () => {
  const store = connect(new URL('events', pageUrl));
  onTestFinished(store.close);
  await until(() => store.getSnapshot().status === 'live');
  const collections = new Set(store.getSnapshot().rows.map(({ collection }) => collection));
  expect(collections).toEqual(new Set(['orders', 'summaries', 'consumers']));
});

test('other sites, other host names and GET change nothing', async () => {
  expect(await statusOf('POST', '/kill?consumer=A', { Origin: 'https://shop.example' })).toBe(403);
  expect(await statusOf('POST', '/orders', { Origin: 'http://127.0.0.1:1' })).toBe(403);
  expect(await statusOf('POST', '/orders', { Origin: 'null' })).toBe(403);
  expect(await statusOf('GET', '/events', { Host: 'localhost.shop.example' })).toBe(403);
  expect(await statusOf('GET', '/kill?consumer=A')).toBe(404);
  expect(await statusOf('POST', '/kill?consumer=constructor')).toBe(404);
  expect(await statusOf('POST', `/orders?customer=${'a'.repeat(101)}`)).toBe(400);
});

test('the others take over from a killed consumer, miss nothing, and give its share back', async () => {
  await sharedAs([2, 2, 2]);
  await cardOf('B').getByRole('button', { name: 'Kill' }).click();
  await cardOf('B').locator('.state', { hasText: 'killed' }).waitFor();
  const orders = Array.from({ length: 10 }, (_, at) => ({
    _id: 2e6 + at,
    customer: 'Late',
    status: 'paid',
    items: [],
  }));
  await client.db().collection('orders').insertMany(orders);

  await sharedAs([3, 0, 3]);
  for (const { _id } of orders) await summarized(`#${_id}`);
  await sharedAs([2, 2, 2]);
  expect(complaints).toEqual([]);
});

test('SIGINT ends the page, the consumers and the database server', async () => {
  const pids = await client.db().collection('consumers').distinct('pid');
  await client.close();

  example.kill('SIGINT');

  expect({ ...(await example.exited), stderr: example.stderr }).toMatchObject({ code: 0, stderr: '' });
  await page.locator('#connection', { hasText: /reconnecting|offline/ }).waitFor();
  expect(pids).toHaveLength(3);
  for (const pid of pids) expect(() => process.kill(pid, 0)).toThrow('ESRCH');
  await expect(MongoClient.connect(mongoUrl, { serverSelectionTimeoutMS: 300 })).rejects.toThrow('ECONNREFUSED');
});
