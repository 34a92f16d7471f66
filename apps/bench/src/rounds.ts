import { fork } from 'node:child_process';
import { once } from 'node:events';
import type { Course } from './contenders/course.js';

export interface Entry extends Course {
  readonly contender: keyof typeof import('./contenders/others.js') | keyof typeof import('./contenders/tailrace.js');
}

export interface Result {
  /** Documents a second, from opening to the last one. */
  readonly rate: number;
  /** Of its own process, for each document. */
  readonly cpuMicroseconds: number;
  readonly peakMegabytes: number;
  /** In microseconds, for the documents that say when they were sent. */
  readonly delays: readonly number[];
}

/** Runs a contender in a process of its own. `meanwhile` begins when that has connected. */
export async function measure(entry: Entry, meanwhile?: () => Promise<void>): Promise<Result> {
  const module = new URL('contender-process.js', import.meta.url);
  const child = fork(module, [JSON.stringify(entry)], { stdio: ['ignore', 'ignore', 'inherit', 'ipc'] });
  let result: Result | undefined;
  let work: Promise<void> | undefined;
  child.on('message', (message) => {
    if (message === 'reading') work = meanwhile?.();
    else result = message as Result;
  });
  const [code] = await once(child, 'close');
  await work;
  if (code !== 0 || result === undefined) throw new Error(`${entry.contender} ended with code ${code} and no result`);
  return result;
}

/** Each once a round, with another going first each time. A first round warms the server and is not kept. */
export async function alternate<T>(runs: Record<string, () => Promise<T>>, rounds: number): Promise<Map<string, T[]>> {
  const entries = Object.entries(runs);
  const results = new Map(entries.map(([name]) => [name, [] as T[]]));
  for (let round = 0; round <= rounds; round++) {
    for (const index of entries.keys()) {
      const [name, run] = entries[(index + round) % entries.length]!;
      const result = await run();
      if (round > 0) results.get(name)!.push(result);
    }
  }
  return results;
}

export const rateOf = (entry: Entry) => async () => (await measure(entry)).rate;

export function figures<T>(results: Map<string, T[]>, of: (result: T) => number): Map<string, number[]> {
  return new Map(Array.from(results, ([name, each]) => [name, each.map(of)]));
}
