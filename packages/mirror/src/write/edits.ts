import { BsonType } from '@tailrace/core/internal';
import { typeOf, type Key } from '../bson/key.js';

/** The document that a key must have in the target. Without a document, the key is deleted. */
export interface Edit {
  readonly key: Key;
  readonly document: Uint8Array | undefined;
}

const DECIMAL = 0x13;
/** Two values of one of these types can have different bytes and still be the same `_id`, such as 0.0 and -0.0. */
const HAS_SEVERAL_ENCODINGS = new Set<number>([BsonType.double, DECIMAL, BsonType.document]);

/**
 * Keeps the last edit of each key, and puts the deletes first. An ordered bulk write needs a round trip and a wait for
 * the majority each time it switches between deletes and upserts. If two keys may be the same `_id`, the edits are
 * returned unchanged.
 */
export function condense(edits: readonly Edit[]): readonly Edit[] {
  const [type, otherType] = new Set(edits.map(({ key }) => typeOf(key)));
  if (type === undefined || otherType !== undefined || HAS_SEVERAL_ENCODINGS.has(type)) return edits;
  const kept = lastEdits(edits);
  return [...kept.filter(({ document }) => !document), ...kept.filter(({ document }) => document)];
}

export function lastEdits(edits: readonly Edit[]): Edit[] {
  const last = new Map<Key, Edit>();
  for (const edit of edits) {
    last.delete(edit.key);
    last.set(edit.key, edit);
  }
  return [...last.values()];
}

/** Splits the list wherever a delete follows an upsert, or an upsert follows a delete. */
export function groupsOfOneKind(edits: readonly Edit[]): Edit[][] {
  const groups: Edit[][] = [];
  for (const edit of edits) {
    const group = groups.at(-1);
    if (group && !group[0]!.document === !edit.document) group.push(edit);
    else groups.push([edit]);
  }
  return groups;
}
