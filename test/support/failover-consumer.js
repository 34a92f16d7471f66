// A process at the default store. It prints each change and each notice as a line of JSON, and closes on SIGTERM.
import { createTailrace } from '@tailrace/starter';

const { partitions, ...options } = JSON.parse(process.argv[2]);
const print = (event) => console.log(JSON.stringify(event));

const tailrace = await createTailrace({
  ...options,
  logger: false,
  onNotice: ({ type, owns, error }) => print({ type, owns, error: error?.message }),
});
await tailrace.subscribe({
  id: 'job',
  collection: 'orders',
  partitions,
  handler: ({ id }) => print({ type: 'change', id }),
});
process.once('SIGTERM', () => void tailrace.close({ timeout: 1000 }).then(() => print({ type: 'closed' })));
