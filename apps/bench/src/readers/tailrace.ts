// These readers use the starter's defaults, so stored positions, a lease and the watchdog are all on.

import { setTimeout as sleep } from 'node:timers/promises';
import { reactiveModel } from '@tailrace/reactive';
import { createTailrace, type Subscription } from '@tailrace/starter';
import { defer, EMPTY } from 'rxjs';
import { COLLECTION, type Row } from '../orders.js';
import type { Reader, Workload } from './reader.js';

const WORKING_SUBSCRIPTIONS = 3;

function subscription({ start, concurrency, readFrom = 'primary' }: Workload) {
  return { id: `bench-${process.pid}`, collection: COLLECTION, start, concurrency, snapshot: { readFrom } };
}

export const blocking: Reader = async (workload, onRow) => {
  const tailrace = await createTailrace({ url: workload.url });
  const { wait } = workload;
  return () =>
    tailrace.subscribe<Row>({
      ...subscription(workload),
      async handler(change) {
        if (change.removed) return;
        onRow(change.document);
        if (wait && change.document.n % wait.every === 0) await sleep(wait.ms);
      },
    });
};

/** Only the backfill is timed, from its request on. The subscription is live by then. */
export const backfill: Reader = async (workload, onRow) => {
  const live = (await (await blocking(workload, onRow))()) as Subscription;
  await live.caughtUp();
  return () => live.backfill();
};

export const reactive: Reader = async (workload, onRow) => {
  const model = (await createTailrace({ url: workload.url })).use(reactiveModel);
  return () =>
    model.subscribe<Row>({
      ...subscription(workload),
      handler: (change) =>
        defer(() => {
          if (!change.removed) onRow(change.document);
          return EMPTY;
        }),
    });
};

/** Several subscriptions on the collection, of which one has a handler that never returns. */
export const besideStalled: Reader = async (workload, onRow) => {
  const tailrace = await createTailrace({ url: workload.url, autoStart: false });
  const options = subscription(workload);
  await tailrace.subscribe({ ...options, handler: () => new Promise(() => {}) });
  const counts = Array.from({ length: WORKING_SUBSCRIPTIONS }, () => 0);
  for (const index of counts.keys()) {
    await tailrace.subscribe<Row>({
      ...options,
      id: `${options.id}-${index}`,
      handler(change) {
        if (change.removed) return;
        const { n } = change.document;
        // The slowest reports each document. One that is out of order is reported at once, which fails the run.
        if (n !== counts[index]!++ || Math.min(...counts) > n) onRow(change.document);
      },
    });
  }
  return async () => tailrace.start();
};
