const BATCH_SIZE = 16;

/** Maps 16 items at a time, since there may be thousands. If a call fails, it first waits for the rest of that batch. */
export async function mapInBatches<T, R>(items: readonly T[], visit: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  for (let at = 0; at < items.length; at += BATCH_SIZE) {
    for (const result of await Promise.allSettled(items.slice(at, at + BATCH_SIZE).map((item) => visit(item)))) {
      if (result.status === 'rejected') throw result.reason;
      results.push(result.value);
    }
  }
  return results;
}

/** Runs tasks one at a time, in the order of the calls. A task that fails does not stop the next. */
export class Mutex {
  #last: Promise<unknown> = Promise.resolve();

  run<T>(task: () => T | Promise<T>): Promise<T> {
    const result = this.#last.then(task);
    this.#last = result.catch(() => {});
    return result;
  }
}
