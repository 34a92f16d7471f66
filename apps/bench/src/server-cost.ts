import { setTimeout as sleep } from 'node:timers/promises';
import type { MongoClient } from 'mongodb';

export const WRITES_A_SECOND = 200;

export interface Usage {
  /** Since the server's start. */
  readonly cpuMicroseconds: number;
  readonly cursors: number;
  readonly connections: number;
}

export async function usageOf(client: MongoClient): Promise<Usage> {
  const { extra_info: process, metrics, connections } = await client.db('admin').command({ serverStatus: 1 });
  return {
    cpuMicroseconds: process.user_time_us + process.system_time_us,
    cursors: metrics.cursor.open.total,
    connections: connections.current,
  };
}

/** Writes one at a time at a fixed rate, so that a stream cannot take many in one batch. */
export async function writeSteadily(count: number, write: (n: number) => Promise<unknown>): Promise<void> {
  const began = performance.now();
  for (let n = 0; n < count; n++) {
    const earlyMs = began + (n * 1000) / WRITES_A_SECOND - performance.now();
    if (earlyMs > 0) await sleep(earlyMs);
    await write(n);
  }
}
