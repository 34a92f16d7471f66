import { createTailrace } from '@tailrace/starter';
import { MongoClient } from 'mongodb';
import { summarize, type Order, type Summary } from './order.js';
import { reportStatus } from './watch/report-status.js';

const url = process.env.MONGODB_URI!;
const client = new MongoClient(url);
const summaries = client.db().collection<Summary>('summaries');

// A killed process keeps its partitions until its lease ends, which by default takes 10 s.
const tailrace = await createTailrace({ url, lease: { ttl: '2s', heartbeat: '250ms' } });
const subscription = await tailrace.subscribe<Order>({
  id: 'order-summaries',
  collection: 'orders',
  start: 'snapshot',
  partitions: Number(process.env.PARTITIONS),
  // After a crash a change may come twice, and both writes are safe to repeat.
  handler: (change) =>
    change.removed
      ? summaries.deleteOne({ _id: change.id })
      : summaries.replaceOne({ _id: change.id }, summarize(change.document), { upsert: true }),
});

async function shutDown(): Promise<void> {
  await tailrace.close();
  await client.close();
  process.exit();
}

process.on('SIGINT', () => void shutDown()).on('SIGTERM', () => void shutDown());
// Standard input closes when the process that started this one ends, however it ends.
process.stdin.on('end', () => void shutDown()).resume();

if (process.env.REPORT_STATUS) void reportStatus(subscription, client.db());

await subscription.caughtUp();
console.log('ready');
