import { TailraceError, type Change } from '@tailrace/core';
import { elementsOf } from '@tailrace/core/internal';
import { keyOf, type Key } from '../bson/key.js';
import { resolveConflicts } from '../conflicts/resolve.js';
import { IDS } from '../pair/side.js';
import { condense, type Edit } from './edits.js';
import type { RewriteContext } from './rewrite.js';
import { write } from './write.js';

/** Copies a batch of changes. Each is a whole document or a delete, so a repeat does no harm. */
export async function apply(context: RewriteContext, changes: readonly Change<unknown>[]): Promise<void> {
  const { pair, signal } = context;
  const { source, target } = pair;
  const mayHaveMoved = new Set<Key>();
  const edits = changes.flatMap((change): Edit | [] => {
    const { documentKey, document } = source.codec.bson(change);
    if (document && !change.removed) return { key: keyOf(document), document };
    // An update's lookup also finds nothing after a drop, so nothing is deleted here. A real delete has its own event.
    if (change.type !== 'delete') return [];
    const key = keyOf(documentKey);
    if (elementsOf(documentKey).length > 1) mayHaveMoved.add(key);
    return { key, document: undefined };
  });

  // A change of shard key arrives as a delete on one shard and an insert on another, in either order. So an `_id` that
  // the source still has is not deleted: its insert has written it, or will.
  const present = await source.lookUp(mayHaveMoved, IDS, signal);
  const wanted = condense(edits.filter(({ key, document }) => document || !present.has(key)));
  const refused = await write(target, wanted, signal);
  if (refused.size === 0) return;

  // If the source no longer has a refused row, its delete or the drop follows. Until then the copy keeps what it has.
  const left = await source.lookUp(refused.keys(), IDS, signal);
  const conflict = await resolveConflicts(context, left.keys());
  if (conflict) throw new TailraceError('INVALID_DOCUMENT', conflict);
}
