import { setTimeout as sleep } from 'node:timers/promises';
import type { Status, Subscription } from '@tailrace/starter';
import type { Db } from 'mongodb';

/** A consumer as the page shows it. */
export interface Report {
  _id: string;
  pid: number | null;
  state: Status['state'] | 'killed';
  partitions: { index: number; lagMs: number }[];
}

const EVERY = 200;

export const reportsIn = (db: Db) => db.collection<Report>('consumers');

/** Goes on until the process ends. */
export async function reportStatus(subscription: Subscription, db: Db): Promise<never> {
  for (;;) {
    const { state, partitions } = subscription.status();
    const $set = { state, partitions: partitions.map(({ index, lagMs }) => ({ index, lagMs })) };
    // By pid, so that a write which outlives this process cannot undo the news of its death.
    // If it fails, the next makes up for it.
    await reportsIn(db)
      .updateOne({ pid: process.pid }, { $set })
      .catch(() => {});
    await sleep(EVERY);
  }
}
