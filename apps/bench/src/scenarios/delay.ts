import { setTimeout as sleep } from 'node:timers/promises';
import { startReplicaSet, uniqueName } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { currentPosition } from '../current-position.js';
import { COLLECTION, microseconds, order } from '../orders.js';
import { quantile, report } from '../report.js';
import { alternate, figures, measure, type ReaderRun } from '../rounds.js';
import type { Scenario } from './scenario.js';

const WRITES_A_SECOND = 200;
/** The first writes are not timed, because the reader is still starting. */
const IGNORED = 200;
const TIMED = 1200;

export const delay: Scenario = async ({ rounds }) => {
  await using server = await startReplicaSet();
  const run = (reader: ReaderRun['reader']) => async () => {
    const url = server.url(uniqueName('bench'));
    const { delays } = await measure({ url, count: IGNORED + TIMED, reader, ...(await currentPosition(url)) }, () =>
      write(url),
    );
    return delays.slice(IGNORED);
  };
  const results = await alternate(
    { 'for await over watch()': run('watch'), 'Tailrace, blocking': run('blocking') },
    rounds,
  );

  console.log(`From a write to the handler at ${WRITES_A_SECOND} writes a second: the median`);
  const median = report(
    figures(results, (delays) => quantile(delays, 0.5)),
    ' µs',
    { atMost: 1.15 },
    { atMost: 1 },
  );
  console.log('The 99th percentile');
  return (
    report(
      figures(results, (delays) => quantile(delays, 0.99)),
      ' µs',
      { atMost: 1.5 },
      { atMost: 1 },
    ) && median
  );
};

async function write(url: string): Promise<void> {
  await using client = await MongoClient.connect(url);
  const orders = client.db().collection(COLLECTION);
  const began = performance.now();
  for (let n = 0; n < IGNORED + TIMED; n++) {
    const earlyMs = began + (n * 1000) / WRITES_A_SECOND - performance.now();
    if (earlyMs > 0) await sleep(earlyMs);
    await orders.insertOne({ ...order(n), sentAt: microseconds() });
  }
}
