import { onAbort, sleep } from '@tailrace/core/internal';
import type { Program } from '@tailrace/test-rig';
import type { Db } from 'mongodb';
import { outputOf, spawnConsumer, type ConsumerSettings } from '../consumer-process.js';
import { reportsIn } from './report-status.js';

export interface Fleet {
  /** One task for each consumer, which keeps it running. A task rejects if its consumer fails. */
  readonly running: readonly Promise<void>[];
  /** Returns `false` if no consumer of that name is running. */
  kill(name: string): boolean;
}

const NAMES = ['A', 'B', 'C'];
/** Longer than the lease, so that the page shows the other consumers taking over. */
const DOWNTIME_MS = 5000;

export function startFleet(db: Db, settings: ConsumerSettings, stopping: AbortSignal): Fleet {
  const reports = reportsIn(db);
  const alive = new Map<string, Program>();

  async function keepRunning(_id: string): Promise<void> {
    while (!stopping.aborted) {
      await using consumer = spawnConsumer({ ...settings, reports: true });
      alive.set(_id, consumer);
      await reports.replaceOne({ _id }, { pid: consumer.pid, state: 'starting', partitions: [] }, { upsert: true });
      const unregister = onAbort(stopping, () => consumer.kill());
      const { code } = await consumer.exited;
      unregister();
      alive.delete(_id);
      if (stopping.aborted) return;
      if (code) throw new Error(`Consumer ${_id} has ended. ${outputOf(consumer)}`);
      await reports.replaceOne({ _id }, { pid: null, state: 'killed', partitions: [] });
      await sleep(DOWNTIME_MS, stopping);
    }
  }

  return {
    running: NAMES.map(keepRunning),
    kill(name) {
      alive.get(name)?.kill('SIGKILL');
      return alive.has(name);
    },
  };
}
