import { startReplicaSet } from '@tailrace/test-rig';
import { now } from '../now.js';
import { ORDER_BYTES, writeOrders } from '../orders.js';
import { report, whole } from '../report.js';
import { alternate, rateOf } from '../rounds.js';
import type { Scenario } from './scenario.js';

export const drain: Scenario = async ({ count, rounds }) => {
  console.log(`Draining ${whole(count)} inserts of about ${ORDER_BYTES} bytes`);
  await using server = await startReplicaSet();
  const url = server.url('bench');
  const course = { url, count, ...(await now(url)) };
  await writeOrders(url, count);
  const runs = {
    'for await over watch()': rateOf({ ...course, contender: 'watch' }),
    'Tailrace, blocking': rateOf({ ...course, contender: 'blocking' }),
    'Tailrace, reactive': rateOf({ ...course, contender: 'reactive' }),
  };
  return report(await alternate(runs, rounds), '/s', { atLeast: 1.3 });
};
