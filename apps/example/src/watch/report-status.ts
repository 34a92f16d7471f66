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

const REPORT_EVERY_MS = 200;

export const reportsIn = (db: Db) => db.collection<Report>('consumers');

/** Writes the subscription's status to the database for the page, until the process ends. */
export async function reportStatus(subscription: Subscription, db: Db): Promise<never> {
  for (;;) {
    const { state, partitions } = subscription.status();
    const $set = { state, partitions: partitions.map(({ index, lagMs }) => ({ index, lagMs })) };
    // The filter is the pid, so that a write which arrives after this process was killed cannot overwrite the "killed"
    // state. A failed write is ignored, since the next one replaces it.
    await reportsIn(db)
      .updateOne({ pid: process.pid }, { $set })
      .catch(() => {});
    await sleep(REPORT_EVERY_MS);
  }
}
