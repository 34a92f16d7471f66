// A process that counts orders. It subscribes on its first line of input. A later line such as "SIGKILL put" makes it
// send itself that signal at its next such step.
import { once } from 'node:events';
import { writeSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { createTailrace, mongoStore } from '@tailrace/starter';
import { MongoClient } from 'mongodb';
import { count } from './counting.js';

const { url, postgresUrl, name, lease, transactional, partitions } = JSON.parse(process.argv[2]);

async function open() {
  if (!postgresUrl) {
    const db = new MongoClient(url).db();
    return { store: mongoStore(db), outside: { db } };
  }
  const [{ Pool }, { postgresStore }] = await Promise.all([import('pg'), import('@tailrace/store-postgres')]);
  const pool = new Pool({ connectionString: postgresUrl }).on('error', () => {});
  return { store: postgresStore(pool, { table: name }), outside: pool };
}

const reached = new Set();
let doom = [];

function reach(step) {
  if (!reached.has(step)) writeSync(1, `reached ${step}\n`);
  reached.add(step);
  const [signal, at] = doom;
  if (at !== step) return;
  doom = [];
  writeSync(1, `sending ${signal}\n`);
  process.kill(process.pid, signal);
  writeSync(1, 'awake\n');
}

const { store, outside } = await open();

async function transaction(work, options) {
  await store.transaction(async (...args) => {
    await work(...args);
    reach('put');
  }, options);
  reach('commit');
}

const tailrace = await createTailrace({ url, store: { ...store, transaction }, lease, logger: false });
const input = createInterface({ input: process.stdin })
  .on('line', (line) => (doom = line.split(' ')))
  .on('close', () => process.exit(1));
process.once('SIGTERM', () => void tailrace.close().then(() => process.exit(0)));

await once(input, 'line');
await tailrace.subscribe({
  id: 'job',
  collection: 'orders',
  transactional,
  partitions,
  async handler({ id }, context) {
    await count(context.transaction ?? outside, name, id);
    reach('write');
  },
});
writeSync(1, 'subscribed\n');
