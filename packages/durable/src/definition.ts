// The part of a subscription's definition that the root record stores, and the check that a later definition matches
// it.

import { isRegExp } from 'node:util/types';
import { TailraceError, type Definition, type FeedSource } from '@tailrace/core';
import { field, quote } from '@tailrace/core/internal';

/** A subscription's `collection` in a canonical form, so that equivalent ways to write it compare equal. */
export type StoredSource = { readonly names: readonly string[] } | { readonly pattern: string; readonly flags: string };

export function storedSourceOf(collection: FeedSource['collection']): StoredSource {
  if (!isRegExp(collection)) return { names: [...new Set([collection].flat())].sort() };
  // These flags do not change which names match.
  return { pattern: collection.source, flags: collection.flags.replace(/[dgy]/g, '') };
}

export function collectionOf(source: StoredSource): FeedSource['collection'] {
  if ('pattern' in source) return new RegExp(source.pattern, source.flags);
  return source.names.length === 1 ? source.names[0]! : source.names;
}

function isSameSource(stored: StoredSource, collection: FeedSource['collection']): boolean {
  return JSON.stringify(storedSourceOf(collectionOf(stored))) === JSON.stringify(storedSourceOf(collection));
}

export function isStoredSource(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (!('pattern' in value)) {
    return 'names' in value && Array.isArray(value.names) && value.names.length > 0 && value.names.every(field.text);
  }
  try {
    return field.text(value.pattern) && isRegExp(collectionOf(value as StoredSource));
  } catch {
    return false;
  }
}

/** Refuses a definition that the stored positions were not made for. */
export function checkDefinition(
  root: { readonly source: StoredSource; readonly keyBy: string | null },
  { id, source, keyBy }: Definition,
): void {
  const advice = 'Use another id, or give up the stored position with admin(id).forget().';
  if (!isSameSource(root.source, source.collection)) {
    const [stored, asked] = [collectionOf(root.source), source.collection].map(quote);
    const message = `${quote(id)} is stored for the collection ${stored}, and cannot go on with ${asked}. ${advice}`;
    throw new TailraceError('DEFINITION_MISMATCH', message);
  }
  if ((root.keyBy ?? '_id') !== (keyBy ?? '_id')) {
    const [stored, asked] = [root.keyBy, keyBy].map((path) => quote(path ?? '_id'));
    const message = `${quote(id)} is stored with the key ${stored}, and cannot go on with keyBy ${asked}. ${advice}`;
    throw new TailraceError('DEFINITION_MISMATCH', message);
  }
}
