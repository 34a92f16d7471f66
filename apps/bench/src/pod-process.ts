// One pod of a fleet, at the default settings. It tells its parent what it owns and when it handles a change.
import { setTimeout as sleep } from 'node:timers/promises';
import { createTailrace } from '@tailrace/starter';
import { COLLECTION, type Row } from './orders.js';
import type { PodReport, PodSettings } from './pod.js';

const { url, partitions, handlerMs } = JSON.parse(process.argv[2]!) as PodSettings;
const report = (message: PodReport) => process.send!(message);

const tailrace = await createTailrace({
  url,
  logger: false,
  onNotice: (notice) => notice.type === 'assigned' && report({ owns: notice.owns.length }),
});
process.once('SIGTERM', () => void tailrace.close().then(() => process.exit(0)));
process.once('disconnect', () => process.exit(0));

await tailrace.subscribe<Row>({
  id: 'fleet',
  collection: COLLECTION,
  partitions,
  async handler(change) {
    if (handlerMs > 0) await sleep(handlerMs);
    if (!change.removed) report({ handled: change.document.n });
  },
});
