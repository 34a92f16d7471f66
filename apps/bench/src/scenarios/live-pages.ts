import { createTailrace, type LiveQuery } from '@tailrace/starter';
import { startReplicaSet, uniqueName, until } from '@tailrace/test-rig';
import { MongoClient, type Collection } from 'mongodb';
import { COLLECTION } from '../orders.js';
import { report } from '../report.js';
import { alternate, figures } from '../rounds.js';
import { usageOf, WRITES_A_SECOND, writeSteadily } from '../server-cost.js';
import type { Scenario } from './scenario.js';

const QUERIES = 1000;
const MATCHES = 100;
const PAGE = { skip: 40, limit: 10, total: true } as const;
const IGNORED = 200;
/** One for each query. */
const TIMED = QUERIES;
const MOST_ROUNDS = 3;

interface Order {
  _id: number;
  customer: number;
  rank: number;
  note?: number;
}

/** The id of a customer's order. The newest has the highest rank, and comes first. */
const idOf = (customer: number, rank: number) => rank * QUERIES + customer;

/** Each is for the next customer in turn. All but the edit shift that customer's page. */
const WRITES = {
  'An insert': (orders, customer, pass) =>
    orders.insertOne({ _id: idOf(customer, MATCHES + pass), customer, rank: MATCHES + pass }),
  'An update of another field': (orders, customer, pass) =>
    orders.updateOne({ _id: idOf(customer, 55) }, { $set: { note: pass } }),
  'An update of the sort field': (orders, customer, pass) =>
    orders.updateOne({ _id: idOf(customer, pass) }, { $set: { rank: 2 * MATCHES + pass } }),
  'A delete': (orders, customer, pass) => orders.deleteOne({ _id: idOf(customer, MATCHES - 1 - pass) }),
} satisfies Record<string, (orders: Collection<Order>, customer: number, pass: number) => Promise<unknown>>;

export const livePages: Scenario = async ({ rounds }) => {
  console.log(`The server's processor time for a write, at ${WRITES_A_SECOND} a second, beside 1,000 live queries`);
  await using server = await startReplicaSet();
  const costsWith = (isPaged: boolean) => () => costsOf(server.url(uniqueName('bench')), isPaged);
  const runs = { 'a limit alone': costsWith(false), 'a skip and a total too': costsWith(true) };
  const results = await alternate(runs, Math.min(rounds, MOST_ROUNDS));
  const met = Object.keys(WRITES).map((name, at) => {
    console.log(name);
    return report(
      figures(results, (costs) => costs[at]!),
      ' µs',
      { atMost: 2 },
      { atMost: 1.2 },
    );
  });
  return met.every(Boolean);
};

/** The collection keeps no images, which is the default, and the dearer case for pages. */
async function costsOf(url: string, isPaged: boolean): Promise<number[]> {
  await using client = await MongoClient.connect(url);
  const orders = await client.db().createCollection<Order>(COLLECTION);
  await orders.createIndex({ customer: 1, rank: -1, _id: 1 });
  const existing = Array.from({ length: QUERIES * MATCHES }, (_, _id) => ({
    _id,
    customer: _id % QUERIES,
    rank: Math.floor(_id / QUERIES),
  }));
  await orders.insertMany(existing);
  // Otherwise the checkpoint of this load would be counted against some writes.
  await client.db('admin').command({ fsync: 1 });

  await using tailrace = await createTailrace({ url, logger: false });
  const sort = { rank: -1, _id: 1 } as const;
  const page = isPaged ? PAGE : { limit: PAGE.limit };
  const queries: LiveQuery<Order>[] = [];
  for (let customer = 0; customer < QUERIES; customer++) {
    queries.push(await tailrace.liveQuery<Order>({ collection: COLLECTION, where: { customer }, sort, ...page }));
  }

  const costs = [];
  for (const write of Object.values(WRITES)) {
    await writeSteadily(IGNORED, (customer) => write(orders, customer, 0));
    const before = await usageOf(client);
    await writeSteadily(TIMED, (customer) => write(orders, customer, 1));
    costs.push(((await usageOf(client)).cpuMicroseconds - before.cpuMicroseconds) / TIMED);
  }

  for (const [customer, query] of queries.entries()) {
    const found = JSON.stringify(await orders.find({ customer }, { sort, ...page }).toArray());
    await until(() => JSON.stringify(query.current()) === found, { message: `a wrong page for customer ${customer}` });
  }
  await client.db().dropDatabase();
  return costs;
}
