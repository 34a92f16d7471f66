import { setTimeout as sleep } from 'node:timers/promises';

export interface UntilOptions {
  /** In milliseconds. 20 s by default. */
  timeout?: number;
  /** What is being waited for. A function is called at the timeout, so it can describe the state then. */
  message?: string | (() => string);
}

type Truthy<T> = Exclude<T, false | 0 | '' | null | undefined>;

/** A condition is often a query, so a long wait asks less often: after a tenth of the time that it has waited. */
const pauseAfter = (waited: number): number => Math.min(Math.max(15, waited / 10), 100);

/** Polls until `condition` gives something truthy, and returns that. An error from the condition is not retried. */
export async function until<T>(
  condition: () => T | PromiseLike<T>,
  { timeout = 20_000, message }: UntilOptions = {},
): Promise<Truthy<T>> {
  let expired = false;
  let timer: NodeJS.Timeout | undefined;
  const deadline = new Promise<void>((resolve) => {
    timer = setTimeout(() => {
      expired = true;
      resolve();
    }, timeout);
  });
  const began = performance.now();
  try {
    for (;;) {
      // The race makes sure that a condition that never answers still times out.
      const value = await Promise.race([condition(), deadline]);
      if (value) return value as Truthy<T>;
      if (expired) break;
      await sleep(pauseAfter(performance.now() - began));
    }
  } finally {
    clearTimeout(timer);
  }
  const subject = typeof message === 'function' ? message() : message;
  throw new Error(`Waited ${timeout} ms for ${subject ?? 'a condition'}\nCondition: ${condition.toString()}`);
}
