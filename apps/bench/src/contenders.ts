import { setTimeout as sleep } from 'node:timers/promises';
import { reactiveModel } from '@tailrace/reactive';
import { createTailrace, type Start } from '@tailrace/starter';
import { MongoClient, Timestamp } from 'mongodb';
import { defer, EMPTY } from 'rxjs';
import { COLLECTION, type Row } from './orders.js';

/** What a contender is to read. */
export interface Course {
  readonly url: string;
  readonly count: number;
  /** Where Tailrace begins. */
  readonly start: Start;
  /** Where the bare `watch()` begins. */
  readonly time?: { t: number; i: number };
  readonly readFrom?: 'primary' | 'secondaries';
  readonly concurrency?: number;
  readonly handlerMs?: number;
}

/** Connects, and returns the part that is timed. That part calls `see` for each document, until the process ends. */
type Contender = (course: Course, see: (row: Row) => void) => Promise<() => Promise<unknown>>;

function subscription({ start, readFrom = 'primary' }: Course) {
  return { id: `bench-${process.pid}`, collection: COLLECTION, start, snapshot: { readFrom } };
}

export const CONTENDERS = {
  async watch({ url, time }, see) {
    const orders = (await MongoClient.connect(url)).db().collection<Row>(COLLECTION);
    return async () => {
      for await (const change of orders.watch([], { startAtOperationTime: new Timestamp(time!) })) {
        if (change.operationType === 'insert') see(change.fullDocument);
      }
    };
  },

  async find({ url }, see) {
    const orders = (await MongoClient.connect(url)).db().collection<Row>(COLLECTION);
    return async () => {
      for await (const row of orders.find()) see(row);
    };
  },

  async blocking(course, see) {
    const tailrace = await createTailrace({ url: course.url });
    return () =>
      tailrace.subscribe<Row>({
        ...subscription(course),
        handler: async (change) => change.removed || see(change.document),
      });
  },

  async waiting(course, see) {
    const tailrace = await createTailrace({ url: course.url });
    return () =>
      tailrace.subscribe<Row>({
        ...subscription(course),
        concurrency: course.concurrency,
        async handler(change) {
          if (!change.removed) see(change.document);
          await sleep(course.handlerMs);
        },
      });
  },

  async reactive(course, see) {
    const reactive = (await createTailrace({ url: course.url })).use(reactiveModel);
    return () =>
      reactive.subscribe<Row>({
        ...subscription(course),
        handler: (change) =>
          defer(() => {
            if (!change.removed) see(change.document);
            return EMPTY;
          }),
      });
  },
} satisfies Record<string, Contender>;

export interface Entry extends Course {
  readonly contender: keyof typeof CONTENDERS;
}

export interface Result {
  /** Documents a second, from opening to the last one. */
  readonly rate: number;
  readonly peakMegabytes: number;
}
