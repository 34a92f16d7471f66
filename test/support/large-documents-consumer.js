// Reads a backlog of large documents with eight partitions, and prints two peaks in megabytes: what the budget has
// counted, and how much the process has grown.
import { setTimeout as sleep } from 'node:timers/promises';
import { Memory } from '@tailrace/core/internal';
import { createTailrace } from '@tailrace/starter';

const { url, start, count, memory, concurrency } = JSON.parse(process.argv[2]);
const MB = 1024 * 1024;
const tailrace = await createTailrace({ url, memory, lease: { ttl: '5m' }, logger: false });
const budget = tailrace.capability(Memory);
const idle = process.memoryUsage.rss() / MB;
const seen = new Set();
let counted = 0;

await tailrace.subscribe({
  id: `large-${process.pid}`,
  collection: 'orders',
  start: start === 'snapshot' ? start : new Date(start),
  partitions: 8,
  concurrency,
  async handler({ id }) {
    seen.add(id);
    counted = Math.max(counted, budget.used / MB);
    await sleep(20 * concurrency);
  },
});
while (seen.size < count) await sleep(20);
console.log(JSON.stringify({ counted, growth: process.resourceUsage().maxRSS / 1024 - idle }));
process.exit(0);
