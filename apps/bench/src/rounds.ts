import { fork } from 'node:child_process';
import { once } from 'node:events';

/** Runs a module in a process of its own, and returns the one message that it sends. */
export async function measure<T>(module: URL, argument: unknown): Promise<T> {
  const child = fork(module, [JSON.stringify(argument)], { stdio: ['ignore', 'ignore', 'inherit', 'ipc'] });
  let result: T | undefined;
  child.on('message', (message) => (result = message as T));
  const [code] = await once(child, 'close');
  if (code !== 0 || result === undefined) throw new Error(`A contender ended with code ${code} and no result`);
  return result;
}

/** Each contender once a round, with another going first each time. A first round warms the server and is not kept. */
export async function alternate<Name extends string, T>(
  names: readonly Name[],
  rounds: number,
  run: (name: Name) => Promise<T>,
): Promise<Record<Name, T[]>> {
  const results = Object.fromEntries(names.map((name) => [name, [] as T[]])) as Record<Name, T[]>;
  for (let round = 0; round <= rounds; round++) {
    for (const index of names.keys()) {
      const name = names[(index + round) % names.length]!;
      const result = await run(name);
      if (round > 0) results[name].push(result);
    }
  }
  return results;
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2;
}
