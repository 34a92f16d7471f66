import type { CollectionFacts } from '../server/catalog.js';

/** Tells a collection from all others, and from a later one of the same name. */
export type CollectionId = Pick<CollectionFacts, 'database' | 'name' | 'uuid'>;

export function isSameCollection(a: CollectionId, b: CollectionId): boolean {
  return a.uuid === b.uuid && a.name === b.name && a.database === b.database;
}

/**
 * The collection to scan after `last`, or the first. A collection that has replaced `last` comes next, because after a
 * resharding the stream does not deliver its documents.
 */
export function nextCollection<T extends CollectionId>(all: readonly T[], last?: CollectionId): T | undefined {
  let next: T | undefined;
  for (const each of all) {
    const isLeft = !last || (!isBefore(each, last) && !isSameCollection(each, last));
    if (isLeft && (!next || isBefore(each, next))) next = each;
  }
  return next;
}

function isBefore(a: CollectionId, b: CollectionId): boolean {
  return a.database === b.database ? a.name < b.name : a.database < b.database;
}
