import { startReplicaSet } from '@tailrace/test-rig';
import { ORDER_BYTES, writeOrders } from '../orders.js';
import { report, formatCount } from '../report.js';
import { alternate, rateOf } from '../rounds.js';
import type { Scenario } from './scenario.js';

export const snapshot: Scenario = async ({ count, rounds }) => {
  console.log(`A snapshot of ${formatCount(count)} rows of about ${ORDER_BYTES} bytes`);
  await using server = await startReplicaSet();
  const workload = { url: server.url('bench'), count, start: 'snapshot' };
  await writeOrders(workload.url, count);
  const runs = {
    'for await over find()': rateOf({ ...workload, reader: 'find' }),
    'Tailrace, blocking': rateOf({ ...workload, reader: 'blocking' }),
  };
  return report(await alternate(runs, rounds), '/s', { atLeast: 1.2 });
};
