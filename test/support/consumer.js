// A consumer for tests to kill. It prints "ready", then the id of each change as it handles it.
import { writeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { createTailrace } from '@tailrace/starter';

const { url, checkpoint, hangOn, slowEvery, clockAhead = 0, ...options } = JSON.parse(process.argv[2]);
const trueNow = Date.now;
Date.now = () => trueNow() + clockAhead;

/** A pipe may be non-blocking, and a line must be out before its change counts as handled. */
function print(line) {
  for (;;) {
    try {
      return writeSync(1, `${line}\n`);
    } catch (error) {
      if (error.code !== 'EAGAIN') throw error;
    }
  }
}

const tailrace = await createTailrace({ url, checkpoint, lease: { ttl: '1s' }, logger: false });
await tailrace.subscribe({
  id: 'job',
  collection: 'orders',
  ...options,
  async handler({ id }) {
    if (id === hangOn) {
      print('hanging');
      await new Promise(() => {});
    }
    if (slowEvery && id % slowEvery === 0) await sleep(1);
    print(id);
  },
});
process.once('SIGTERM', () => void tailrace.close());
print('ready');
