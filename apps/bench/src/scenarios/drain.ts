import { writeFile } from 'node:fs/promises';
import { startRedis, startReplicaSet } from '@tailrace/test-rig';
import { barChart } from '../chart.js';
import { currentPosition } from '../current-position.js';
import { ORDER_BYTES, writeOrders } from '../orders.js';
import { checkTarget, median, table, formatCount } from '../report.js';
import { alternate, figures, measure, steadyRate, type ReaderRun } from '../rounds.js';
import { longBacklogOf, type Scenario } from './scenario.js';

const BARE = 'for await over watch()';
const STORING = 'storing each token';
const PEER = 'mongochangestream';
const BLOCKING = 'Tailrace, blocking';
const REACTIVE = 'Tailrace, reactive';
const LIMIT = "the server's limit";
/** The reader that stores each token reads only this many, since it would take minutes for all. */
const MOST_STORED = 2000;

export const drain: Scenario = async (settings) => {
  const { rounds, chart } = settings;
  const count = longBacklogOf(settings.count);
  const title = `Draining ${formatCount(count)} inserts of about ${ORDER_BYTES} bytes`;
  console.log(title);
  await using server = await startReplicaSet();
  await using redis = await startRedis();
  const url = server.url('bench');
  const workload = { url, count, redisUrl: redis.url, ...(await currentPosition(url)) };
  await writeOrders(url, count);
  const run =
    (reader: ReaderRun['reader'], most = count) =>
    () =>
      measure({ ...workload, reader, count: Math.min(count, most) });
  const runs = {
    [BARE]: run('watch'),
    [STORING]: run('storing', MOST_STORED),
    [PEER]: run('mongochangestream'),
    [BLOCKING]: run('blocking'),
    [REACTIVE]: run('reactive'),
    [LIMIT]: run('limit'),
  };
  const results = await alternate(runs, rounds);
  const rates = figures(results, ({ rate }) => rate);
  table(rates, '/s');
  console.log("  The reader's own processor time for each change:");
  table(
    figures(results, ({ cpuMicroseconds }) => cpuMicroseconds * 1000),
    ' ns',
  );
  console.log('  The time before the first change:');
  table(
    figures(results, ({ openingMs }) => openingMs),
    ' ms',
  );
  if (chart !== undefined) await writeFile(chart, barChart(`${title}: changes a second`, rates));

  const ratio = (a: string, b: string) => median(rates.get(a)!) / median(rates.get(b)!);
  const met = [
    checkTarget('Against the bare loop,', ratio(BLOCKING, BARE), { atLeast: 1.5 }),
    checkTarget('Against storing each token,', ratio(BLOCKING, STORING), { atLeast: 60 }),
    checkTarget('Against mongochangestream,', ratio(BLOCKING, PEER), { atLeast: 1.7 }),
    checkTarget('Reactive against blocking,', ratio(REACTIVE, BLOCKING), { atLeast: 0.9 }),
    checkTarget("Against the server's limit,", ratio(BLOCKING, LIMIT), { atLeast: 0.75 }),
  ];
  checkTarget('Reactive against blocking,', ratio(REACTIVE, BLOCKING), { atLeast: 1 }, 'aim');
  checkTarget("Against the server's limit,", ratio(BLOCKING, LIMIT), { atLeast: 0.9 }, 'aim');
  const steady = (name: string) => median(results.get(name)!.map((result) => steadyRate(result, count)));
  console.log(`  From the first change on, ${(steady(BLOCKING) / steady(LIMIT)).toFixed(2)}x.`);
  return met.every(Boolean);
};
