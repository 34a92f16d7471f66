// Starts an answerer, makes one request at a time, and sends its parent how many microseconds each has taken.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { microseconds } from '../orders.js';
import type { AnswererSettings } from './answerer-process.js';
import { payloadOf } from './bus.js';
import { ROUND_TRIPS } from './round-trips.js';

/** V8 is still compiling during these, on the cores that the server needs too. */
const IGNORED = 3000;
const TIMED = 2000;

const settings = JSON.parse(process.argv[2]!) as AnswererSettings;
const answerer = fork(new URL('answerer-process.js', import.meta.url), [process.argv[2]!]);
let state: unknown;
answerer.on('message', (message) => (state = message));
answerer.once('exit', (code) => code !== 0 && process.exit(1));
const [request] = await Promise.all([ROUND_TRIPS[settings.way].connect(settings.url), once(answerer, 'message')]);

let count = 0;
async function timeWhile(goesOn: (timed: number) => boolean): Promise<number[]> {
  const times: number[] = [];
  while (goesOn(times.length)) {
    const payload = payloadOf(count++);
    const began = microseconds();
    const { n } = await request(payload);
    times.push(microseconds() - began);
    if (n !== payload.n) throw new Error(`Request ${payload.n} has got the answer to ${n}`);
  }
  return times;
}

await timeWhile((timed) => timed < IGNORED);
if (settings.backlog > 0) {
  answerer.send('drain');
  await timeWhile(() => state === 'answering');
}
const times = await timeWhile((timed) => (settings.backlog > 0 ? state === 'draining' : timed < TIMED));
answerer.disconnect();
await once(answerer, 'exit');
process.send!(times, () => process.exit(0));
