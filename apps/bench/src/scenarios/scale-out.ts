import { startReplicaSet, uniqueName, until } from '@tailrace/test-rig';
import { writeOrders } from '../orders.js';
import { Pod } from '../pod.js';
import { report, formatCount } from '../report.js';
import { alternate } from '../rounds.js';
import type { Scenario } from './scenario.js';

const HANDLER_MS = 5;
const CHANGES = 3000;
const MOST_ROUNDS = 3;

/** Each process gets one partition, since a single process with four partitions would itself run four calls at once. */
export const scaleOut: Scenario = async ({ rounds }) => {
  console.log(
    `${formatCount(CHANGES)} changes, with a handler that waits ${HANDLER_MS} ms and one partition for each process`,
  );
  await using server = await startReplicaSet();
  const rateWith = (count: number) => () => fleetRate(server.url(uniqueName('bench')), count);
  const runs = { 'one process': rateWith(1), 'four processes': rateWith(4) };
  return report(await alternate(runs, Math.min(rounds, MOST_ROUNDS)), '/s', { atLeast: 3.6 });
};

async function fleetRate(url: string, count: number): Promise<number> {
  const pods = Array.from({ length: count }, () => new Pod({ url, partitions: count, handlerMs: HANDLER_MS }));
  try {
    await until(() => pods.every(({ owns }) => owns === 1));
    const began = performance.now();
    await writeOrders(url, CHANGES);
    await until(() => pods.reduce((sum, { handledAt }) => sum + handledAt.size, 0) >= CHANGES, { timeout: 120_000 });
    const handled = new Map(pods.flatMap(({ handledAt }) => [...handledAt]));
    if (handled.size !== CHANGES) throw new Error('Two processes handled the same change');
    return (CHANGES * 1000) / (Math.max(...handled.values()) - began);
  } finally {
    await Promise.all(pods.map((pod) => pod.end('SIGKILL')));
  }
}
