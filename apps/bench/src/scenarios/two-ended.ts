import { startProxy, startReplicaSet, type TcpProxy } from '@tailrace/test-rig';
import { writeOrders } from '../orders.js';
import { report, whole } from '../report.js';
import { alternate, rateOf } from '../rounds.js';
import type { Scenario } from './scenario.js';

const MEGABYTES_A_SECOND = 4;
/** The proxies set the pace, so rounds hardly differ. */
const MOST_ROUNDS = 3;

/** Two cores cannot show two servers working side by side. So each member's network is the limit, as it often is. */
export const twoEnded: Scenario = async (settings) => {
  const [count, rounds] = [Math.ceil(settings.count / 2), settings.rounds];
  console.log(`A snapshot of ${whole(count)} rows, with each of three members behind ${MEGABYTES_A_SECOND} MB/s`);
  const proxies: TcpProxy[] = [];
  try {
    const advertise = async (port: number) => proxies[proxies.push(await startProxy(port)) - 1]!.port;
    await using server = await startReplicaSet({ members: 3, advertise });
    const course = { url: server.url('bench'), count, start: 'snapshot', contender: 'blocking' } as const;
    await writeOrders(course.url, count, { members: 3 });
    for (const proxy of proxies) proxy.limit(MEGABYTES_A_SECOND * 1_000_000);
    const runs = { 'one end': rateOf(course), 'two ends': rateOf({ ...course, readFrom: 'secondaries' }) };
    return report(await alternate(runs, Math.min(rounds, MOST_ROUNDS)), '/s', { atLeast: 1.9 });
  } finally {
    await Promise.all(proxies.map((proxy) => proxy.stop()));
  }
};
