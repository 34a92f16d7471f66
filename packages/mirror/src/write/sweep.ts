import { TailraceError } from '@tailrace/core';
import { resolveConflicts } from '../conflicts/resolve.js';
import { IDS } from '../pair/side.js';
import type { RewriteContext } from './rewrite.js';
import { write } from './write.js';

/**
 * Deletes the target's rows that the source does not have. Its partition's changes wait meanwhile, so a document that
 * is inserted after its look-up is copied afterwards. A dropped source has no rows at all, so `mayDelete` is called
 * between each look-up and its deletes. If it returns `false`, the sweep ends, and the stream reports the drop.
 */
export async function sweep(context: RewriteContext, mayDelete: () => Promise<boolean>): Promise<void> {
  const { pair, signal } = context;
  const { source, target } = pair;
  for await (const page of target.pages(IDS, signal)) {
    const present = await source.lookUp(page.keys(), IDS, signal);
    const strays = [...page.keys()].filter((key) => !present.has(key));
    if (strays.length === 0) continue;
    if (!(await mayDelete())) return;
    await write(
      target,
      strays.map((key) => ({ key, document: undefined })),
      signal,
    );

    // Other partitions do not wait, and may have copied such an insert between the look-up and the delete.
    const inserted = await source.lookUp(strays, IDS, signal);
    if (inserted.size === 0 || !(await mayDelete())) continue;
    const conflict = await resolveConflicts(context, inserted.keys());
    if (conflict) throw new TailraceError('INVALID_DOCUMENT', conflict);
  }
}
