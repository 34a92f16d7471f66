import type { StoreRecord } from '@tailrace/core';

/** A record as a document. */
export interface Row {
  _id: string;
  revision: string;
  value: string;
}

export const DUPLICATE_KEY = 11000;
/** If the collection has a default collation, two different keys could otherwise compare as equal. */
export const EXACT = { collation: { locale: 'simple' } };

export const MAJORITY_WAIT_MS = 10_000;
/** Without these, a number in a reply could be an object, and every write would look like a conflict. */
export const PLAIN_REPLIES = { raw: false, promoteValues: true, promoteLongs: true, useBigInt64: false };

export function recordOf({ _id, revision, value }: Row): StoreRecord {
  return { key: _id, revision, value };
}
