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

export function recordOf({ _id, revision, value }: Row): StoreRecord {
  return { key: _id, revision, value };
}
