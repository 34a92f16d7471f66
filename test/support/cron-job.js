// Drains once, prints the result, and must then exit by itself.
import { createTailrace } from '@tailrace/starter';

const { url, failOn } = JSON.parse(process.argv[2]);
const tailrace = await createTailrace({ url, logger: false });
await tailrace.subscribe({
  id: 'job',
  collection: 'orders',
  start: 'snapshot',
  retry: { attempts: 1 },
  handler({ id }) {
    if (id === failOn) throw new Error('refused');
  },
});
const result = await tailrace.drain({ within: '40s' }).catch(({ code }) => ({ code }));
console.log(JSON.stringify(result));
