// Through the starter's defaults: stored positions, a lease and the watchdog are all on.

import { setTimeout as sleep } from 'node:timers/promises';
import { reactiveModel } from '@tailrace/reactive';
import { createTailrace } from '@tailrace/starter';
import { defer, EMPTY } from 'rxjs';
import { COLLECTION, type Row } from '../orders.js';
import type { Contender, Course } from './course.js';

function subscription({ start, concurrency, readFrom = 'primary' }: Course) {
  return { id: `bench-${process.pid}`, collection: COLLECTION, start, concurrency, snapshot: { readFrom } };
}

export const blocking: Contender = async (course, see) => {
  const tailrace = await createTailrace({ url: course.url });
  const { wait } = course;
  return () =>
    tailrace.subscribe<Row>({
      ...subscription(course),
      async handler(change) {
        if (change.removed) return;
        see(change.document);
        if (wait && change.document.n % wait.every === 0) await sleep(wait.ms);
      },
    });
};

export const reactive: Contender = async (course, see) => {
  const model = (await createTailrace({ url: course.url })).use(reactiveModel);
  return () =>
    model.subscribe<Row>({
      ...subscription(course),
      handler: (change) =>
        defer(() => {
          if (!change.removed) see(change.document);
          return EMPTY;
        }),
    });
};
