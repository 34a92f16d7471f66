import type { Pair } from '../pair/pair.js';
import { IDS } from '../pair/side.js';
import { write } from './write.js';

/**
 * Deletes the target's rows that the source does not have. It runs between the scan and the stream, so a document that
 * is inserted after its look-up is copied afterwards. A dropped source has no rows at all, so `mayDelete` is called
 * between each look-up and its deletes. If it returns `false`, the sweep ends, and the stream reports the drop.
 */
export async function sweep(
  { source, target }: Pair,
  mayDelete: () => Promise<boolean>,
  signal: AbortSignal,
): Promise<void> {
  for await (const page of target.pages(IDS, signal)) {
    const present = await source.lookUp(page.keys(), IDS, signal);
    const deletes = [...page.keys()].filter((key) => !present.has(key)).map((key) => ({ key, document: undefined }));
    if (deletes.length > 0 && !(await mayDelete())) return;
    await write(target, deletes, signal);
  }
}
