import { reactiveModel } from '@tailrace/reactive';
import { createTailrace, type Position } from '@tailrace/starter';
import { MongoClient, Timestamp } from 'mongodb';
import { defer, EMPTY } from 'rxjs';
import { COLLECTION, type Backlog, type Row } from './backlog.js';

/** Connects, and returns the part that is timed. That part calls `see` for each document, until the process ends. */
type Contender = (backlog: Backlog, see: (row: Row) => void) => Promise<() => Promise<unknown>>;

const subscription = (start: Position) => ({ id: `bench-${process.pid}`, collection: COLLECTION, start });

export const CONTENDERS = {
  async 'bare for await'({ url, time }, see) {
    const client = await MongoClient.connect(url);
    return async () => {
      const changes = client
        .db()
        .collection<Row>(COLLECTION)
        .watch([], { startAtOperationTime: new Timestamp(time) });
      for await (const change of changes) if (change.operationType === 'insert') see(change.fullDocument);
    };
  },

  async 'Tailrace, blocking'({ url, position }, see) {
    const tailrace = await createTailrace({ url });
    return () =>
      tailrace.subscribe<Row>({
        ...subscription(position),
        handler: async (change) => change.removed || see(change.document),
      });
  },

  async 'Tailrace, reactive'({ url, position }, see) {
    const reactive = (await createTailrace({ url })).use(reactiveModel);
    return () =>
      reactive.subscribe<Row>({
        ...subscription(position),
        handler: (change) =>
          defer(() => {
            if (!change.removed) see(change.document);
            return EMPTY;
          }),
      });
  },
} satisfies Record<string, Contender>;

export type ContenderName = keyof typeof CONTENDERS;
