import { startReplicaSet } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import type { Workload } from '../readers/reader.js';
import { currentPosition } from '../current-position.js';
import { COLLECTION, writeOrders } from '../orders.js';
import { report, table, formatCount } from '../report.js';
import { measure, type ReaderRun } from '../rounds.js';
import type { Scenario } from './scenario.js';

const OPLOG_MEGABYTES = 8192;
/** V8 takes a few full collections to reach the heap size that it then keeps. With fewer, the short run would end first. */
const LARGE_DOCUMENTS = 500;

/** Each size runs only once, since the long runs take minutes. The short run reads the first tenth of the same data. */
export const memory: Scenario = async ({ count }) => {
  await using server = await startWithLargeOplog();
  const url = server.url('bench');
  const workload = { url, count, ...(await currentPosition(url)) };
  await writeOrders(url, count * 10);
  const met = [
    await compare('a snapshot', { url, count, start: 'snapshot' }),
    report(
      await peaksOf('a backfill', { url, count, start: 'now' }, 'backfill'),
      ' MB',
      { atMost: 1.3 },
      { atMost: 1 },
    ),
    await compare('a backlog', workload),
    await compare('a backlog, with a handler that waits 1 ms in every 40th call', {
      ...workload,
      wait: { ms: 1, every: 40 },
    }),
  ];

  const large = await writeLargeBacklog(server.url('large'));
  const what = 'a backlog of 1 MB documents, with a handler that waits 5 ms';
  table(await peaksOf(what, { ...large, wait: { ms: 5, every: 1 } }), ' MB');
  return met.every(Boolean);
};

export const startWithLargeOplog = () => startReplicaSet({ args: ['--oplogSize', String(OPLOG_MEGABYTES)] });

/** Writes ten times as many documents of 1 MB as the workload's `count`. */
export async function writeLargeBacklog(url: string): Promise<Workload> {
  const workload = { url, count: LARGE_DOCUMENTS, ...(await currentPosition(url)) };
  await using client = await MongoClient.connect(url);
  const text = 'x'.repeat(1024 * 1024);
  for (let n = 0; n < LARGE_DOCUMENTS * 10; n++) await client.db().collection(COLLECTION).insertOne({ n, text });
  return workload;
}

async function compare(what: string, workload: Workload): Promise<boolean> {
  return report(await peaksOf(what, workload), ' MB', { atMost: 1.25 }, { atMost: 1 });
}

export async function peaksOf(
  what: string,
  workload: Workload,
  reader: ReaderRun['reader'] = 'blocking',
): Promise<Map<string, number[]>> {
  console.log(`Peak resident memory during ${what}`);
  const peaks = new Map<string, number[]>();
  for (const count of [workload.count, workload.count * 10]) {
    peaks.set(`${formatCount(count)} documents`, [(await measure({ ...workload, count, reader })).peakMegabytes]);
  }
  return peaks;
}
