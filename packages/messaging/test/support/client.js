// Publishes and asks without a pause, until a line comes on its input. It prints each event as a line of JSON.
import { createInterface } from 'node:readline';
import { messaging } from '@tailrace/messaging';
import { createTailrace } from '@tailrace/starter';

const { url, name } = JSON.parse(process.argv[2]);
const print = (event) => console.log(JSON.stringify(event));
const tailrace = await createTailrace({ url, logger: false });
const bus = await messaging(tailrace, { name });

let isStopping = false;
let asked = 0;
const held = [];

async function ask(isHeldBy) {
  const n = asked++;
  print({ type: 'asked', n });
  await bus.request('double', { n, isHeldBy }, { timeout: '90s' }).then(
    (answer) => print({ type: 'settled', n, answer }),
    (error) => print({ type: 'settled', n, error: error.message }),
  );
}

async function keepAsking() {
  while (!isStopping) await ask();
}

/** Three at a time, so that some are in a write and others wait for it when the primary dies. */
async function keepPublishing(key) {
  for (let n = 0; !isStopping; n += 3) {
    await Promise.all([n, n + 1, n + 2].map((each) => bus.publish('entry', each, { key })));
    print({ type: 'published', key, upTo: n + 2 });
  }
}

const lines = createInterface({ input: process.stdin }).on('line', (line) => {
  if (line === 'stop') isStopping = true;
  else held.push(...Array.from({ length: 20 }, () => ask(line)));
});
await Promise.all([0, 1, 2, 3].flatMap((index) => [keepPublishing(`${name}-${index}`), keepAsking()]));
await Promise.all(held);
lines.close();
await tailrace.close();
