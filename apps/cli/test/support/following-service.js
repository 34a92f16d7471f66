// A service that runs the subscription "index", and prints the id of each change.
import { createTailrace } from '@tailrace/starter';

const tailrace = await createTailrace({ url: process.argv[2], logger: false, lease: { ttl: '2s', heartbeat: 50 } });
const handler = ({ id }) => console.log(`handled ${id}`);
await (await tailrace.subscribe({ id: 'index', collection: 'orders', handler })).caughtUp();
console.log('ready');
