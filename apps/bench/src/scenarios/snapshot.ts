import { startReplicaSet } from '@tailrace/test-rig';
import { ORDER_BYTES, writeOrders } from '../orders.js';
import { report, whole } from '../report.js';
import { alternate, rateOf } from '../rounds.js';
import type { Scenario } from './scenario.js';

export const snapshot: Scenario = async ({ count, rounds }) => {
  console.log(`A snapshot of ${whole(count)} rows of about ${ORDER_BYTES} bytes`);
  await using server = await startReplicaSet();
  const course = { url: server.url('bench'), count, start: 'snapshot' };
  await writeOrders(course.url, count);
  const runs = {
    'for await over find()': rateOf({ ...course, contender: 'find' }),
    'Tailrace, blocking': rateOf({ ...course, contender: 'blocking' }),
  };
  return report(await alternate(runs, rounds), '/s', { atLeast: 1.2 });
};
