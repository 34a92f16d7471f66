// One consumer. It takes `settle KEY`, `status` and `close` on standard input.
import { openSync, writeSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { createTailrace, type Change } from '@tailrace/starter';
import { LIVE_LIMIT, REMOVAL, type Entry, type Handled, type Item } from './check/evidence.js';
import { UNTOUCHED } from './names.js';

const [url, journalPath, logPath] = process.argv.slice(2) as [string, string, string];
const [journal, logFile] = [openSync(journalPath, 'a'), openSync(logPath, 'a')];

/** One append, which the kernel has before the handler returns: it outlives a kill, and orders all processes. */
const record = (entry: Entry) => void writeSync(journal, `${JSON.stringify(entry)}\n`);
const log = (text: string) => void writeSync(logFile, `${new Date().toISOString()} ${process.pid} ${text}\n`);
const logNotice = ({ partition }: { partition?: number }, text: string) => log(`[${partition ?? '-'}] ${text}`);

function writeOf(change: Change<Item>): { key: string; step: number } {
  return { key: change.id, step: change.removed ? REMOVAL : change.document.steps.at(-1)! };
}
const handled = (by: Handled['by'], change: Change<Item>) => record({ type: 'handled', by, ...writeOf(change) });

const commands = createInterface({ input: process.stdin });
const orphaned = () => process.exit(1);
commands.on('close', orphaned);

const tailrace = await createTailrace({
  url,
  lease: { ttl: '2s', heartbeat: '250ms' },
  watchdog: { timeout: '2s' },
  checkpoint: { every: '500ms', quietEvery: '1s' },
  logger: { debug() {}, info: logNotice, warn: logNotice, error: logNotice },
  onFatal(error, id) {
    record({ type: 'failed', id, message: error.message });
    throw error;
  },
});

const [live, ...subscriptions] = await Promise.all([
  tailrace.liveQuery<Item>({ collection: 'items', where: { open: true }, sort: { rank: -1 }, limit: LIVE_LIMIT }),

  tailrace.subscribe<Item>({
    id: 'log',
    collection: 'items',
    partitions: 4,
    concurrency: 8,
    async handler(change) {
      // Uneven, so that calls overtake each other wherever they are allowed to.
      await sleep(Math.random() * 30);
      handled('log', change);
    },
  }),

  tailrace.subscribe<Item>({
    id: 'counter',
    collection: 'items',
    images: 'none',
    partitions: 2,
    transactional: true,
    // One round trip for any backlog, so that it keeps up on a busy machine.
    async batchHandler(changes, { transaction: { db, session } }) {
      const counts = db.collection<{ _id: string; count: number }>('counts');
      const raise = (_id: string) => ({ updateOne: { filter: { _id }, update: { $inc: { count: 1 } }, upsert: true } });
      await counts.bulkWrite(
        changes.map(({ id }) => raise(id)),
        { session },
      );
    },
  }),

  tailrace.subscribe<Item>({
    id: 'copy',
    collection: 'items',
    filter: { where: { open: true } },
    images: 'latest',
    start: 'snapshot',
    snapshot: { pageSize: 100 },
    partitions: 2,
    async handler(change, { snapshotId, fence }) {
      // So that a scan lasts until the next fault.
      if (change.id.startsWith(UNTOUCHED)) await sleep(8);
      record({ type: 'copied', ...writeOf(change), snapshotId: snapshotId!, fence });
    },
    onSnapshot: ({ phase, snapshotId }) => record({ type: 'snapshot', phase, snapshotId }),
  }),

  tailrace.subscribe<Item>({
    id: 'parking',
    collection: 'items',
    concurrency: 4,
    retry: { attempts: 2, min: 10 },
    onFailure: 'dead-letter',
    handler(change) {
      if (!change.removed && Date.now() < (change.document.failsUntil ?? 0)) throw new Error('Not yet');
      handled('parking', change);
    },
  }),

  tailrace.subscribe<Item>({ id: 'quiet', collection: 'rare', handler: (change) => handled('quiet', change) }),
]);

async function settle(key: string): Promise<void> {
  await Promise.all(subscriptions.map((subscription) => subscription.caughtUp()));
  for await (const rows of live.results()) {
    if (rows[0]?._id !== key) continue;
    record({ type: 'live', rows: rows.map(({ _id, steps }) => ({ key: _id, step: steps.at(-1)! })) });
    break;
  }
  console.log(`settled ${key}`);
}

commands.on('line', (line) => {
  const [command, key] = line.split(' ');
  if (command === 'settle') void settle(key!);
  if (command === 'status') log(JSON.stringify(tailrace.status()));
  if (command !== 'close') return;
  commands.off('close', orphaned).close();
  process.stdin.destroy();
  void tailrace.close();
});
console.log('ready');
