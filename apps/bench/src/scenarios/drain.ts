import { writeFile } from 'node:fs/promises';
import { startRedis, startReplicaSet } from '@tailrace/test-rig';
import { barChart } from '../chart.js';
import { now } from '../now.js';
import { ORDER_BYTES, writeOrders } from '../orders.js';
import { judge, median, table, whole } from '../report.js';
import { alternate, figures, measure, type Entry } from '../rounds.js';
import type { Scenario } from './scenario.js';

const BARE = 'for await over watch()';
const STORING = 'storing each token';
const PEER = 'mongochangestream';
const BLOCKING = 'Tailrace, blocking';
const REACTIVE = 'Tailrace, reactive';
const LIMIT = "the server's limit";
/** At its pace, all would take minutes. */
const MOST_STORED = 2000;

export const drain: Scenario = async ({ count, rounds, chart }) => {
  const title = `Draining ${whole(count)} inserts of about ${ORDER_BYTES} bytes`;
  console.log(title);
  await using server = await startReplicaSet();
  await using redis = await startRedis();
  const url = server.url('bench');
  const course = { url, count, redisUrl: redis.url, ...(await now(url)) };
  await writeOrders(url, count);
  const run =
    (contender: Entry['contender'], most = count) =>
    () =>
      measure({ ...course, contender, count: Math.min(count, most) });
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
  if (chart !== undefined) await writeFile(chart, barChart(`${title}: changes a second`, rates));

  const ratio = (a: string, b: string) => median(rates.get(a)!) / median(rates.get(b)!);
  const met = [
    judge('Against the bare loop,', ratio(BLOCKING, BARE), { atLeast: 1.5 }),
    judge('Against storing each token,', ratio(BLOCKING, STORING), { atLeast: 60 }),
    judge('Against mongochangestream,', ratio(BLOCKING, PEER), { atLeast: 1.7 }),
    judge('Reactive against blocking,', ratio(REACTIVE, BLOCKING), { atLeast: 0.9 }),
  ];
  judge('Reactive against blocking,', ratio(REACTIVE, BLOCKING), { atLeast: 1 }, 'aim');
  judge("Against the server's limit,", ratio(BLOCKING, LIMIT), { atLeast: 0.9 }, 'aim');
  return met.every(Boolean);
};
