import { startReplicaSet } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { microseconds, order } from '../orders.js';
import { checkNumber, checkTarget, median, quantile, table, type Target } from '../report.js';
import { alternate, figures } from '../rounds.js';
import { usageOf, WRITES_A_SECOND, writeSteadily } from '../server-cost.js';
import { startSubscribers, type Layout, type SubscribersRun } from '../subscribers.js';
import type { Scenario } from './scenario.js';

const IGNORED = 400;
/** Ten seconds, so that each idle subscription saves its position once meanwhile. */
const TIMED = 2000;
const MOST_ROUNDS = 3;
const BARE = 'one bare cursor';

const names = (prefix: string, count: number) => Array.from({ length: count }, (_, n) => `${prefix}${n}`);

interface Cost {
  /** The server's processor time for each write, with all that the subscribers make it do. */
  readonly cpuMicroseconds: number;
  readonly p99Microseconds: number;
  readonly cursors: number;
  readonly connections: number;
}

export const manySubscriptions: Scenario = async ({ rounds }) => {
  console.log(`The server's processor time for a write, at ${WRITES_A_SECOND} writes a second to ten collections`);
  const layout = { databases: ['bench'], collections: names('orders', 10), tenants: 100 };
  const [hundred, thousand] = ['100 subscriptions', '1,000 subscriptions'];
  const results = await compare(layout, rounds, {
    [BARE]: { kind: 'bare' },
    [hundred]: { kind: 'each', tenants: 10 },
    [thousand]: { kind: 'each' },
  });
  const cpu = figures(results, ({ cpuMicroseconds }) => cpuMicroseconds);
  table(cpu, ' µs');
  const met = [
    check(cpu, hundred, { atMost: 1.5 }, { atMost: 1.1 }),
    check(cpu, thousand, { atMost: 2 }, { atMost: 1.2 }),
  ];

  console.log('From a write to its handler: the 99th percentile');
  const delays = figures(results, ({ p99Microseconds }) => p99Microseconds);
  table(delays, ' µs');
  met.push(check(delays, thousand, { atMost: 3 }, { atMost: 1.5 }));

  console.log(`What ${thousand} hold on the server after the writes, in the worst round`);
  const most = (of: (cost: Cost) => number) => Math.max(...results.get(thousand)!.map(of));
  met.push(
    checkNumber(
      'Cursors',
      most(({ cursors }) => cursors),
      { target: 3, aim: 1 },
    ),
  );
  met.push(
    checkNumber(
      'Connections',
      most(({ connections }) => connections),
      { target: 40, aim: 15 },
    ),
  );
  return met.every(Boolean);
};

export const manyDatabases: Scenario = async ({ rounds }) => {
  console.log(`The server's processor time for a write, at ${WRITES_A_SECOND} writes a second to 200 databases`);
  const layout = { databases: names('tenant', 200), collections: ['orders'], tenants: 1 };
  const [each, pattern] = ['a subscription for each', 'one for a pattern'];
  const results = await compare(layout, rounds, {
    [BARE]: { kind: 'bare' },
    [each]: { kind: 'each' },
    [pattern]: { kind: 'pattern' },
  });
  const cpu = figures(results, ({ cpuMicroseconds }) => cpuMicroseconds);
  table(cpu, ' µs');
  return [each, pattern].map((name) => check(cpu, name, { atMost: 2 }, { atMost: 1.2 })).every(Boolean);
};

function check(results: Map<string, number[]>, name: string, target: Target, aim: Target): boolean {
  const ratio = median(results.get(name)!) / median(results.get(BARE)!);
  const met = checkTarget(`With ${name},`, ratio, target);
  checkTarget(`With ${name},`, ratio, aim, 'aim');
  return met;
}

async function compare(
  layout: Layout,
  rounds: number,
  variants: Record<string, Pick<SubscribersRun, 'kind'> & Partial<Layout>>,
): Promise<Map<string, Cost[]>> {
  await using server = await startReplicaSet();
  const url = server.url('bench');
  await using client = await MongoClient.connect(url, { maxPoolSize: 1 });
  for (const database of layout.databases)
    for (const collection of layout.collections) await client.db(database).createCollection(collection);
  const runs = Object.entries(variants).map(([name, variant]) => [
    name,
    () => costOf(client, { url, ...layout, ...variant }),
  ]);
  return await alternate(Object.fromEntries(runs), Math.min(rounds, MOST_ROUNDS));
}

async function costOf(client: MongoClient, run: SubscribersRun): Promise<Cost> {
  const without = await usageOf(client);
  await using subscribers = await startSubscribers(run);
  await write(client, run, IGNORED);
  const before = await usageOf(client);
  await write(client, run, TIMED);
  const after = await usageOf(client);
  const delays = await subscribers.delays(IGNORED + TIMED);
  if (delays.length !== IGNORED + TIMED) throw new Error(`${IGNORED + TIMED} writes gave ${delays.length} changes`);
  return {
    cpuMicroseconds: (after.cpuMicroseconds - before.cpuMicroseconds) / TIMED,
    p99Microseconds: quantile(delays.slice(IGNORED), 0.99),
    cursors: Math.max(before.cursors, after.cursors) - without.cursors,
    connections: after.connections - without.connections,
  };
}

/** Each write is for the next tenant in turn, so exactly one subscription gets it. */
function write(client: MongoClient, { databases, collections, tenants }: Layout, count: number): Promise<void> {
  return writeSteadily(count, async (n) => {
    const collection = client.db(databases[n % databases.length]).collection(collections[n % collections.length]!);
    const { _id, ...fields } = order(n);
    await collection.insertOne({
      ...fields,
      tenant: Math.floor(n / collections.length) % tenants,
      sentAt: microseconds(),
    });
  });
}
