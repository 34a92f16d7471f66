// Starts an answerer, and makes one request at a time. For each command of its parent, it sends back how many microseconds
// each request has taken.
import { fork } from 'node:child_process';
import { on, once } from 'node:events';
import { microseconds } from '../orders.js';
import type { AnswererSettings } from './answerer-process.js';
import { payloadOf } from './bus.js';
import { ROUND_TRIPS } from './round-trips.js';

/** A number of requests, or as many as fit while the answerer handles its backlog. */
export type Command = number | 'beside-backlog';

const commands = on(process, 'message');
const settings = JSON.parse(process.argv[2]!) as AnswererSettings;
const answerer = fork(new URL('answerer-process.js', import.meta.url), [process.argv[2]!]);
let state: unknown;
answerer.on('message', (message) => (state = message));
answerer.once('exit', (code) => process.exit(code ?? 1));
process.once('disconnect', () => answerer.disconnect());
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

async function timeBesideBacklog(): Promise<number[]> {
  answerer.send('drain');
  await timeWhile(() => state === 'answering');
  return timeWhile(() => state === 'draining');
}

for await (const [command] of commands as AsyncIterable<[Command]>) {
  process.send!(await (command === 'beside-backlog' ? timeBesideBacklog() : timeWhile((timed) => timed < command)));
}
