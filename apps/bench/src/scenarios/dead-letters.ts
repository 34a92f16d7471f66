import { randomUUID } from 'node:crypto';
import { createTailrace, type Start } from '@tailrace/starter';
import { startReplicaSet, until } from '@tailrace/test-rig';
import { currentPosition } from '../current-position.js';
import { COLLECTION, writeOrders } from '../orders.js';
import { report } from '../report.js';
import { alternate } from '../rounds.js';
import type { Scenario } from './scenario.js';

const CHANGES = 5000;
const CONCURRENCY = 8;
const MOST_ROUNDS = 3;

export const deadLetters: Scenario = async ({ rounds }) => {
  console.log('Handling the same inserts from the stream, and as dead letters that are retried at a start');
  await using server = await startReplicaSet();
  const url = server.url('bench');
  const { start } = await currentPosition(url);
  await writeOrders(url, CHANGES);
  const runs = {
    'from the stream': () => rateOf(url, randomUUID(), start),
    'as dead letters': async () => rateOf(url, await parkAll(url, start), start),
  };
  return report(await alternate(runs, Math.min(rounds, MOST_ROUNDS)), '/s', { atLeast: 0.1 });
};

function optionsOf(id: string, start: Start) {
  const failures = { onFailure: 'dead-letter', retry: { attempts: 1 } } as const;
  return { id, collection: COLLECTION, start, concurrency: CONCURRENCY, ...failures };
}

/** Returns the id of a stopped subscription that has parked every change, and has a request to retry them. */
async function parkAll(url: string, start: Start): Promise<string> {
  await using tailrace = await createTailrace({ url, logger: false });
  const id = randomUUID();
  const subscription = await tailrace.subscribe({
    ...optionsOf(id, start),
    handler: () => Promise.reject(new Error('Not yet')),
  });
  await subscription.caughtUp();
  await subscription.stop();
  await tailrace.admin(id).deadLetters.retry();
  return id;
}

async function rateOf(url: string, id: string, start: Start): Promise<number> {
  await using tailrace = await createTailrace({ url, logger: false });
  const began = performance.now();
  let [handled, ms] = [0, 0];
  function handler(): void {
    if (++handled === CHANGES) ms = performance.now() - began;
  }
  await tailrace.subscribe({ ...optionsOf(id, start), handler });
  await until(() => handled === CHANGES, { timeout: 120_000 });
  return (CHANGES * 1000) / ms;
}
