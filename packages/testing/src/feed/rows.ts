// Lists the documents that a snapshot or a backfill passes. Both name their place by the same states.

import type { Document } from '@tailrace/core';
import { hex, sortKey } from '../values/sort-key.js';
import type { Database } from './database.js';
import type { Entry, Namespace } from './history.js';

/** A scan's state identifies the last document that it passed. This state sorts before every document. */
export const START = '-';

export interface Row extends Namespace {
  readonly document: Document;
  /** The scan's state after this document. */
  readonly state: string;
  /** Returns the document as it is now. */
  readonly lookUp: () => Document | undefined;
}

/** The documents in a scan's order, as they were before the writes in `undone`, which are the latest ones. */
export function rowsOf(
  databases: ReadonlyMap<string, Database>,
  includes: (namespace: Namespace) => boolean,
  undone: readonly Entry[] = [],
): Row[] {
  const rows: Row[] = [];
  for (const [database, { collections }] of databases) {
    for (const [collection, documents] of collections) {
      if (!includes({ database, collection })) continue;
      const earlier = new Map<string, Document | undefined>(documents);
      for (const entry of undone.toReversed()) {
        if (entry.type !== 'drop' && entry.database === database && entry.collection === collection)
          earlier.set(sortKey(entry.id), entry.before);
      }
      const name = hex(`${database}.${collection}`);
      for (const [key, document] of earlier) {
        if (document)
          rows.push({ database, collection, document, state: `${name}.${key}`, lookUp: () => documents.get(key) });
      }
    }
  }
  return rows.sort((a, b) => (a.state < b.state ? -1 : 1));
}
