// The limits of one `putMany`.
import type { StoreWrite } from '../contracts/checkpoint-store.js';

export const MOST_IN_BATCH = 256;
/** In characters of values. A store such as Redis does nothing else while it works on a batch. */
const LARGEST_BATCH = 1024 * 1024;

/** How many of the first writes fit in one batch, which is at least one. A key that comes again ends the batch. */
export function batchLengthOf(writes: Iterable<StoreWrite>): number {
  const keys = new Set<string>();
  let size = 0;
  for (const { record } of writes) {
    size += record.value.length;
    if (keys.has(record.key) || keys.size === MOST_IN_BATCH || (keys.size > 0 && size > LARGEST_BATCH)) break;
    keys.add(record.key);
  }
  return keys.size;
}

/** Makes a `putMany` for any list of writes from one that takes a single batch, which is never empty. */
export async function putInBatches(
  writes: readonly StoreWrite[],
  putBatch: (batch: readonly StoreWrite[]) => Promise<readonly boolean[]>,
): Promise<boolean[]> {
  const answers: boolean[] = [];
  while (answers.length < writes.length) {
    const next = writes.slice(answers.length, answers.length + MOST_IN_BATCH);
    answers.push(...(await putBatch(next.slice(0, batchLengthOf(next)))));
  }
  return answers;
}
