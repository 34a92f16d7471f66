import { setTimeout as sleep } from 'node:timers/promises';
import { startReplicaSet } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { COLLECTION, microseconds, order, ORDER_BYTES, writeOrders } from '../orders.js';
import { formatCount, quantile, report } from '../report.js';
import { alternate, measure, rateOf, steadyRate, type ReaderRun, type Result } from '../rounds.js';
import { longBacklogOf, type Scenario } from './scenario.js';

const WRITES_A_SECOND = 200;
/** The default of `snapshot.pageSize`. */
const PAGE_SIZE = 2000;

export const backfill: Scenario = async (settings) => {
  const { rounds } = settings;
  const count = longBacklogOf(settings.count);
  console.log(`A backfill of ${formatCount(count)} rows of about ${ORDER_BYTES} bytes`);
  await using server = await startReplicaSet();
  const url = server.url('bench');
  await writeOrders(url, count);
  const run: ReaderRun = { url, count, start: 'now', reader: 'backfill' };
  const runs = {
    'A snapshot': rateOf({ url, count, start: 'snapshot', reader: 'blocking' }),
    'A backfill': rateOf(run),
  };
  const isFast = report(await alternate(runs, rounds), '/s', { atLeast: 0.8 }, { atLeast: 1 });

  console.log(`From a write to the handler during that backfill, at ${WRITES_A_SECOND} writes a second`);
  const [results] = (await alternate({ live: () => measureBesideWrites(run) }, rounds)).values();
  const times = new Map([
    [
      `A page of ${formatCount(PAGE_SIZE)} rows`,
      results!.map((result) => (PAGE_SIZE * 1e6) / steadyRate(result, count)),
    ],
    ['The 99th percentile', results!.map(({ delays }) => quantile(delays, 0.99))],
  ]);
  return report(times, ' µs', { atMost: 3 }, { atMost: 1 }) && isFast;
};

async function measureBesideWrites(run: ReaderRun): Promise<Result> {
  await using client = await MongoClient.connect(run.url);
  const orders = client.db().collection(COLLECTION);
  const reading = new AbortController();
  let writing: Promise<void> | undefined;
  async function write(): Promise<void> {
    const began = performance.now();
    for (let at = 0; !reading.signal.aborted; at++) {
      await sleep(Math.max(0, began + (at * 1000) / WRITES_A_SECOND - performance.now()));
      await orders.insertOne({ ...order(run.count + at), isLive: true, sentAt: microseconds() });
    }
  }
  const result = await measure(run, async () => void (writing = write()));
  reading.abort();
  await writing;
  await orders.deleteMany({ _id: { $gte: order(run.count)._id } });
  return result;
}
