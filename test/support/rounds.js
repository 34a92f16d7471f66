// Subscribes and stops 1,000 times, at every stage of opening, and then ends without process.exit().
import { setTimeout as sleep } from 'node:timers/promises';
import { createTailrace } from '@tailrace/starter';
import { MongoClient } from 'mongodb';

const LANES = 10;
const client = await MongoClient.connect(process.argv[2]);
const tailrace = await createTailrace({ client, database: client.db().databaseName, logger: false });
const listeners = () => client.eventNames().reduce((sum, name) => sum + client.listenerCount(name), 0);
const before = listeners();
process.on('warning', (warning) => console.log(`warning: ${warning.message}`));

async function lane(index) {
  for (let round = 0; round < 1000 / LANES; round++) {
    const durable = index % 2 === 0;
    const subscription = await tailrace.subscribe({ id: `job-${index}`, collection: 'orders', durable, handler() {} });
    // Not a wait for anything: it spreads the stops over the steps of opening.
    if (round % 25 > 0) await sleep(round % 25);
    await subscription.stop();
  }
}
await Promise.all(Array.from({ length: LANES }, (_, index) => lane(index)));
await tailrace.close();
console.log(`stopped, with ${tailrace.status().length} subscriptions and ${listeners() - before} listeners left`);

// The test counts cursors first, since closing the client would hide them.
process.stdin.once('data', () => {
  process.stdin.destroy();
  void client.close();
});
