// One process of a fleet. It prints each call, each stored checkpoint and each new status as a line of JSON.
import { writeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { createTailrace } from '@tailrace/starter';
import { openStore } from './fleet-stores.js';

const { url, storeUrl, name, lease, partitions } = JSON.parse(process.argv[2]);

/** The monotonic clock is the machine's, so times from different processes can be compared. */
const now = () => Number(process.hrtime.bigint() / 1000n);

/** A pipe may be non-blocking, and a line must be out before its change counts as handled. */
function print(event) {
  for (;;) {
    try {
      return writeSync(1, `${JSON.stringify({ at: now(), ...event })}\n`);
    } catch (error) {
      if (error.code !== 'EAGAIN') throw error;
    }
  }
}

const { store, close } = await openStore(storeUrl, name);

async function put(record, expected) {
  const at = now();
  const written = await store.put(record, expected);
  const partition = /\/checkpoint\/(\d+)$/.exec(record.key)?.[1];
  if (written && partition)
    print({ type: 'stored', at, partition: Number(partition), fence: JSON.parse(record.value).fence });
  return written;
}

let freezing = false;
const tailrace = await createTailrace({
  url,
  store: { ...store, put },
  lease,
  checkpoint: { every: 300 },
  logger: false,
});
const subscription = await tailrace.subscribe({
  id: 'job',
  collection: 'orders',
  images: 'none',
  partitions,
  async handler({ id, update }, { partition, fence }) {
    print({ type: 'call', key: id, round: update.updatedFields.round, partition: partition.index, fence });
    // Frozen from inside a call, it is sure to wake with work in hand, and not halfway into beginning a call.
    if (freezing) {
      freezing = false;
      print({ type: 'freezing' });
      process.kill(process.pid, 'SIGSTOP');
    }
    if (id % 8 === 0) await sleep(1);
  },
});

let last;
setInterval(() => {
  const { state, reason, partitions: owned } = subscription.status();
  const status = { state, reason, owns: owned.map(({ index }) => index) };
  if (JSON.stringify(status) !== last) print({ type: 'status', ...status });
  last = JSON.stringify(status);
}, 20).unref();

process.stdin.on('data', () => (freezing = true)).on('end', () => process.exit(1));
process.once('SIGTERM', () => {
  process.stdin.destroy();
  void tailrace.close().then(close);
});
