import { isRegExp } from 'node:util/types';
import type { FeedSource } from '@tailrace/core';
import { field } from '@tailrace/core/internal';

/** A subscription's `collection` in one form, whichever way it was written. */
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

export function isSameSource(stored: StoredSource, collection: FeedSource['collection']): boolean {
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
