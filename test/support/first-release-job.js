// Catches up with the starter at the given path, and prints what it has handled, or the code of its error.
import { pathToFileURL } from 'node:url';

const { starter, url, ...options } = JSON.parse(process.argv[2]);
const { createTailrace } = await import(pathToFileURL(starter).href);
const tailrace = await createTailrace({ url, logger: false });
const handled = [];
try {
  const handler = ({ type, id }) => void handled.push(`${type} ${id}`);
  const subscription = await tailrace.subscribe({ id: 'job', collection: 'orders', ...options, handler });
  await subscription.caughtUp();
  console.log(JSON.stringify(handled));
} catch ({ code }) {
  console.log(JSON.stringify(code));
}
await tailrace.close();
