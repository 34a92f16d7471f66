import { elementsOf, type Change } from '@tailrace/core';
import { keyOf, type Key } from '../bson/key.js';
import type { Pair } from '../pair/pair.js';
import { IDS } from '../pair/side.js';
import { condense, type Edit } from './edits.js';
import { write } from './send.js';

/** Copies a batch of changes. Each is a whole document or a delete, so a repeat does no harm. */
export async function apply(pair: Pair, changes: readonly Change<unknown>[], signal: AbortSignal): Promise<void> {
  const { source, target } = pair;
  const mayHaveMoved = new Set<Key>();
  const edits = changes.flatMap((change): Edit | [] => {
    const { documentKey, document } = source.codec.bson(change);
    if (document && !change.removed) return { key: keyOf(document), document };
    // An update's lookup also finds nothing after a drop. If the document was deleted, that change follows.
    if (change.type !== 'delete') return [];
    const key = keyOf(documentKey);
    if (elementsOf(documentKey).length > 1) mayHaveMoved.add(key);
    return { key, document: undefined };
  });

  // A new shard key is a delete on one shard and an insert on another, at one time and in either order. So an `_id`
  // that the source still has is not deleted: its insert has written it, or will.
  const present = await source.lookUp(mayHaveMoved, IDS, signal);
  await write(target, condense(edits.filter(({ key, document }) => document || !present.has(key))), signal);
}
