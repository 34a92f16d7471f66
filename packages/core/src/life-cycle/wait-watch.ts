import { refOf } from '../contracts/change.js';
import type { LifeCycle } from './life-cycle.js';
import { isLongWait } from './status.js';
import { onEachTick } from './ticks.js';

const REPORT_EVERY_MS = 60_000;

/** Reports a long wait for the user's code or the store, since nothing else would. A retry has a notice of its own. */
export function watchWaits(life: LifeCycle): void {
  let reportedAt = -Infinity;
  onEachTick(() => {
    if (performance.now() - reportedAt < REPORT_EVERY_MS) return;
    const now = Date.now();
    const waiting = life.partitions.all.find(({ work }) => work.cause !== 'retry' && isLongWait(work, now));
    if (!waiting) return;
    const { cause, since, change } = waiting.work;
    reportedAt = performance.now();
    life.notify({
      type: 'long-wait',
      partition: waiting.index,
      cause: cause!,
      since: new Date(since),
      change: change && refOf(change),
    });
  }, life.lifetime);
}
