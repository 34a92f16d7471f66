import { fork } from 'node:child_process';
import { once } from 'node:events';
import type { Entry, Result } from './contenders.js';

/** Runs a contender in a process of its own. */
export async function measure(entry: Entry): Promise<Result> {
  const module = new URL('contender-process.js', import.meta.url);
  const child = fork(module, [JSON.stringify(entry)], { stdio: ['ignore', 'ignore', 'inherit', 'ipc'] });
  let result: Result | undefined;
  child.on('message', (message) => (result = message as Result));
  const [code] = await once(child, 'close');
  if (code !== 0 || result === undefined) throw new Error(`${entry.contender} ended with code ${code} and no result`);
  return result;
}

/** Each once a round, with another going first each time. A first round warms the server and is not kept. */
export async function alternate(
  runs: Record<string, () => Promise<number>>,
  rounds: number,
): Promise<Map<string, number[]>> {
  const entries = Object.entries(runs);
  const results = new Map(entries.map(([name]) => [name, [] as number[]]));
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
