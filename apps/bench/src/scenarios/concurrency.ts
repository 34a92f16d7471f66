import { startReplicaSet } from '@tailrace/test-rig';
import { writeOrders } from '../orders.js';
import { currentPosition } from '../current-position.js';
import { report } from '../report.js';
import { alternate, rateOf } from '../rounds.js';
import type { Scenario } from './scenario.js';

const HANDLER_MS = 5;
/** The number of changes for each concurrent call, so that both runs take about as long. */
const CHANGES = 600;
const MOST_ROUNDS = 3;

export const concurrency: Scenario = async ({ rounds }) => {
  console.log(`Draining inserts with a handler that waits ${HANDLER_MS} ms`);
  await using server = await startReplicaSet();
  const url = server.url('bench');
  const workload = {
    url,
    ...(await currentPosition(url)),
    reader: 'blocking',
    wait: { ms: HANDLER_MS, every: 1 },
  } as const;
  await writeOrders(url, CHANGES * 64);
  const rateWith = (concurrency: number) => rateOf({ ...workload, concurrency, count: CHANGES * concurrency });
  const runs = { 'concurrency: 1': rateWith(1), 'concurrency: 64': rateWith(64) };
  return report(await alternate(runs, Math.min(rounds, MOST_ROUNDS)), '/s', { atLeast: 50 });
};
