// Makes requests that end in every possible way, and prints what the process holds before and after.
import { getEventListeners } from 'node:events';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { messaging } from '@tailrace/messaging';
import { createTailrace } from '@tailrace/starter';

const { url, count } = JSON.parse(process.argv[2]);
setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

const tailrace = await createTailrace({ url, logger: false });
const bus = await messaging(tailrace);
const answering = await bus.answer('ask', ({ payload: n }) => {
  if (n % 10 === 1) throw new Error('Refused');
  return n;
});
const { signal } = new AbortController();
const outcomes = {};

async function ask(n) {
  const options = { signal, timeout: '1h' };
  if (n % 10 === 2) return bus.request('nobody', n, { signal, timeout: 1 });
  if (n % 10 === 3) {
    const controller = new AbortController();
    const asking = bus.request('ask', n, { ...options, signal: controller.signal });
    controller.abort({ code: 'aborted' });
    return asking;
  }
  if (n % 10 !== 4) return bus.request('ask', n, options);
  for await (const answer of bus.requestAll('ask', n, options)) return answer;
}

async function run(total) {
  let next = 0;
  async function keepAsking() {
    while (next < total) {
      const n = next++;
      const outcome = await ask(n).then(
        (answer) => (answer === n ? 'answered' : 'wrong'),
        ({ code }) => code,
      );
      outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
    }
  }
  await Promise.all(Array.from({ length: 200 }, keepAsking));
  await answering.caughtUp();
  collectGarbage();
  collectGarbage();
  const timers = process.getActiveResourcesInfo().filter((type) => type === 'Timeout').length;
  return { bytes: process.memoryUsage().heapUsed, timers, listeners: getEventListeners(signal, 'abort').length };
}

const before = await run(10_000);
for (const outcome in outcomes) outcomes[outcome] = 0;
const after = await run(count);
console.log(JSON.stringify({ before, after, outcomes }));
await tailrace.close();
