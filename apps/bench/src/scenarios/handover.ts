import { setTimeout as sleep } from 'node:timers/promises';
import { startReplicaSet, uniqueName, until } from '@tailrace/test-rig';
import { writeOrders } from '../orders.js';
import { Pod } from '../pod.js';
import { median, formatCount } from '../report.js';
import type { Scenario } from './scenario.js';

const ENDS = [
  { name: 'after a clean stop', signal: 'SIGTERM', targetMs: 2000 },
  { name: 'after a kill', signal: 'SIGKILL', targetMs: 12_000 },
] as const;
const MOST_ROUNDS = 5;
const HEARTBEAT_MS = 1000;

export const handover: Scenario = async ({ rounds }) => {
  console.log("From an owner's end until the standby has handled a change, at the default settings");
  await using server = await startReplicaSet();
  let met = true;
  for (const { name, signal, targetMs } of ENDS) {
    const count = Math.min(rounds, MOST_ROUNDS);
    const times = [];
    for (let round = 0; round < count; round++) {
      times.push(await timeHandover(server.url(uniqueName('bench')), signal, (round / count) * HEARTBEAT_MS));
    }
    const worst = Math.max(...times);
    const verdict = `the target of ${formatCount(targetMs)} ms is ${worst <= targetMs ? 'met' : 'MISSED'}`;
    console.log(
      `  ${name.padEnd(24)} ${formatCount(median(times)).padStart(8)} ms  (${formatCount(worst)} at worst: ${verdict})`,
    );
    met &&= worst <= targetMs;
  }
  return met;
};

/** The time depends on when the owner ends relative to its heartbeat, so each round has a different `phaseMs`. */
async function timeHandover(url: string, signal: NodeJS.Signals, phaseMs: number): Promise<number> {
  const settings = { url, partitions: 1, handlerMs: 0 };
  await using owner = new Pod(settings);
  await until(() => owner.owns === 1);
  await using standby = new Pod(settings);
  await until(() => standby.owns === 0);
  await sleep(phaseMs);
  const endedAt = performance.now();
  await owner.end(signal);
  await writeOrders(url, 1);
  return (await until(() => standby.handledAt.get(0))) - endedAt;
}
