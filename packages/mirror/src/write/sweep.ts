import type { Pair } from '../pair/pair.js';
import { IDS } from '../pair/side.js';
import { write } from './send.js';

/**
 * Deletes from the target what the source has not. It runs between the scan and the stream, so a document that is
 * inserted after its look-up is copied afterwards.
 */
export async function sweep({ source, target }: Pair, signal: AbortSignal): Promise<void> {
  for await (const page of target.pages(IDS, signal)) {
    const present = await source.lookUp(page.keys(), IDS, signal);
    const deletes = [...page.keys()].filter((key) => !present.has(key)).map((key) => ({ key, document: undefined }));
    await write(target, deletes, signal);
  }
}
