import { BsonType } from '@tailrace/core/internal';
import { typeOf, type Key } from '../bson/key.js';

/** What a key must come to hold. Without a document, nothing. */
export interface Edit {
  readonly key: Key;
  readonly document: Uint8Array | undefined;
}

const DECIMAL = 0x13;
/** Two values of one of these types can be one `_id`, such as 0.0 and -0.0. */
const HAS_SPELLINGS = new Set<number>([BsonType.double, DECIMAL, BsonType.document]);

/**
 * The last edit of each key, with the deletes first. An ordered bulk write takes a round trip, and waits for the
 * majority, at each change from one kind to the other. Where two keys may be one `_id`, the order is left as it is.
 */
export function condense(edits: readonly Edit[]): readonly Edit[] {
  const [type, otherType] = new Set(edits.map(({ key }) => typeOf(key)));
  if (type === undefined || otherType !== undefined || HAS_SPELLINGS.has(type)) return edits;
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

/** Cuts the list wherever a delete follows an upsert, or an upsert a delete. */
export function groupsOfOneKind(edits: readonly Edit[]): Edit[][] {
  const groups: Edit[][] = [];
  for (const edit of edits) {
    const group = groups.at(-1);
    if (group && !group[0]!.document === !edit.document) group.push(edit);
    else groups.push([edit]);
  }
  return groups;
}
