// A service with three stored subscriptions and a live query. "slow" is stalled until the process gets SIGUSR2.
import { once } from 'node:events';
import { createTailrace } from '@tailrace/starter';

const lease = { ttl: '2s', heartbeat: 50 };
const tailrace = await createTailrace({ url: process.argv[2], logger: false, memory: '2MB', lease });
const released = once(process, 'SIGUSR2');
const subscribe = (id, options) => tailrace.subscribe({ id, collection: 'orders', handler() {}, ...options });

await Promise.all([
  subscribe('slow', { handler: () => released }),
  subscribe('quick', { partitions: 2 }),
  subscribe('apart', { cursor: 'own' }),
  tailrace.liveQuery({ collection: 'orders', where: { shown: true } }),
]);
console.log('ready');
