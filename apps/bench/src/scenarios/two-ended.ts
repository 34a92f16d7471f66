import { startProxy, startReplicaSet, type TcpProxy } from '@tailrace/test-rig';
import { writeOrders } from '../orders.js';
import { report, formatCount } from '../report.js';
import { alternate, rateOf } from '../rounds.js';
import type { Scenario } from './scenario.js';

const MEGABYTES_A_SECOND = 4;
/** The proxies set the pace, so rounds hardly differ. */
const MOST_ROUNDS = 3;

/**
 * Two cores are too few to show two servers working in parallel. So proxies make each member's network the limit, as it
 * often is in production.
 */
export const twoEnded: Scenario = async (settings) => {
  const [count, rounds] = [Math.ceil(settings.count / 2), settings.rounds];
  console.log(`A snapshot of ${formatCount(count)} rows, with each of three members behind ${MEGABYTES_A_SECOND} MB/s`);
  const proxies: TcpProxy[] = [];
  try {
    const advertise = async (port: number) => proxies[proxies.push(await startProxy(port)) - 1]!.port;
    await using server = await startReplicaSet({ members: 3, advertise });
    const workload = { url: server.url('bench'), count, start: 'snapshot', reader: 'blocking' } as const;
    await writeOrders(workload.url, count, { members: 3 });
    for (const proxy of proxies) proxy.limit(MEGABYTES_A_SECOND * 1_000_000);
    const runs = { 'one end': rateOf(workload), 'two ends': rateOf({ ...workload, readFrom: 'secondaries' }) };
    return report(await alternate(runs, Math.min(rounds, MOST_ROUNDS)), '/s', { atLeast: 1.9 });
  } finally {
    await Promise.all(proxies.map((proxy) => proxy.stop()));
  }
};
