import type { Document, Found } from '@tailrace/core';
import type { CheckedQuery, CollatedQuery } from '@tailrace/filter';
import { frozen, isSame, isAmbiguousKey, nameOf, rowKey, type Namespace, type Row } from './row.js';

/** What a change says of one document. */
export interface Write {
  readonly key: string;
  readonly version: string;
  /** `undefined` if the document no longer exists. */
  readonly document: Document | undefined;
  /**
   * The key may not identify one document. Another document may have the same key, or this one may be moving to another
   * shard, in which case its insert can arrive before its delete.
   */
  readonly ambiguous: boolean;
  /** The size of the change. */
  readonly bytes: number;
}

export interface LeadingRowsOptions {
  readonly namespace: Namespace;
  readonly query: CheckedQuery;
  readonly collated: CollatedQuery;
  /** The most rows that are kept. */
  readonly capacity: number;
}

/** `unsure` means that only the server can decide, and that the rows have been left as they were. */
export type Effect = 'none' | 'changed' | 'unsure';

/**
 * The first rows of a query's result, in order, with no match missing between them. Unless the rows are `complete`, a
 * match that sorts after the last row is left out, because unknown matches may lie between the two.
 */
export class LeadingRows {
  readonly rows: Row[] = [];
  /** Whether these rows are all the matches that exist. */
  complete: boolean;
  readonly #options: LeadingRowsOptions;
  readonly #byKey = new Map<string, Row>();
  #onMember: ((key: string, isMember: boolean) => void) | undefined;

  /**
   * `documents` is the server's answer to a query with the limit `capacity`. Unchanged rows of `previous` are reused.
   */
  constructor(options: LeadingRowsOptions, { documents, bson }: Found, previous: LeadingRows | undefined) {
    this.#options = options;
    this.complete = documents.length < options.capacity;
    const name = nameOf(options.namespace);
    let repeats = 0;
    for (const [at, document] of documents.entries()) {
      let key = rowKey(name, document._id, () => bson?.[at]);
      if (this.#byKey.has(key)) {
        // The server can return a document twice if it moves in an index during the query. Its change event follows.
        if (!isAmbiguousKey(key, document._id)) continue;
        key += `#${++repeats}`;
      }
      const row = this.#rowOf(key, document, previous && previous.#byKey.get(key));
      this.#byKey.set(key, row);
      this.rows.push(row);
    }
  }

  /**
   * Calls `onMember` for each current row, and then for each row that is added or removed. The returned function stops
   * that, and reports every row as removed.
   */
  watchMembers(onMember: (key: string, isMember: boolean) => void): () => void {
    this.#onMember = onMember;
    for (const key of this.#byKey.keys()) onMember(key, true);
    return () => {
      this.#onMember = undefined;
      for (const key of this.#byKey.keys()) onMember(key, false);
    };
  }

  apply({ key, document, ambiguous }: Write): Effect {
    const old = this.#byKey.get(key);
    const matches = document !== undefined && this.#options.collated.matches(document);
    if (matches === undefined || (ambiguous && (old || matches))) return 'unsure';
    if (!matches) return old ? this.#remove(old) : 'none';

    const row = this.#rowOf(key, document!, old);
    // Two values can decode alike and still sort differently, as dates outside JavaScript's range do. `compare` cannot
    // order such a value even against itself.
    if (old && this.#options.collated.compare(row.sortValue, row.sortValue) === undefined) return 'unsure';
    if (row === old) return 'none';
    if (old && isSame(old.sortValue, row.sortValue)) {
      this.rows[this.rows.indexOf(old)] = row;
      this.#byKey.set(key, row);
      return 'changed';
    }
    const place = this.#placeOf(row);
    if (place === undefined) return 'unsure';
    if (place === this.rows.length && !this.complete) return old ? this.#remove(old) : 'none';

    this.rows.splice(place, 0, row);
    if (old) this.rows.splice(this.rows.indexOf(old), 1);
    else this.#onMember?.(key, true);
    this.#byKey.set(key, row);
    if (this.rows.length > this.#options.capacity) {
      this.#remove(this.rows.at(-1)!);
      this.complete = false;
    }
    return 'changed';
  }

  #rowOf(key: string, whole: Document, old: Row | undefined): Row {
    const { namespace, query } = this.#options;
    const [document, sortValue] = [query.project(whole), query.sortValue(whole)];
    if (old && isSame(old.document, document) && isSame(old.sortValue, sortValue)) return old;
    return { key, namespace, id: frozen(whole._id), document: frozen(document), sortValue };
  }

  #placeOf({ sortValue }: Row): number | undefined {
    let [low, high] = [0, this.rows.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      const order = this.#options.collated.compare(sortValue, this.rows[middle]!.sortValue);
      if (order === undefined) return undefined;
      if (order > 0) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  #remove(row: Row): 'changed' {
    this.rows.splice(this.rows.lastIndexOf(row), 1);
    this.#byKey.delete(row.key);
    this.#onMember?.(row.key, false);
    return 'changed';
  }
}
