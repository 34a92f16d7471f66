import { startReplicaSet } from '@tailrace/test-rig';
import { writeOrders } from '../orders.js';
import { report, whole } from '../report.js';
import { alternate, measure } from '../rounds.js';
import type { Scenario } from './scenario.js';

const MOST_ROUNDS = 3;

export const snapshotMemory: Scenario = async ({ count: small, rounds }) => {
  console.log('Peak resident memory during a snapshot');
  await using server = await startReplicaSet();
  const runs: Record<string, () => Promise<number>> = {};
  for (const count of [small, small * 10]) {
    const url = server.url(`bench${count}`);
    await writeOrders(url, count);
    runs[`${whole(count)} rows`] = async () =>
      (await measure({ url, count, start: 'snapshot', contender: 'blocking' })).peakMegabytes;
  }
  return report(await alternate(runs, Math.min(rounds, MOST_ROUNDS)), ' MB', { atMost: 1.25 });
};
