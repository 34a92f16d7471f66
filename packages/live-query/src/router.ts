import type { Document } from '@tailrace/core';
import { keysAt, type CollatedQuery } from '@tailrace/filter';

type Equality = CollatedQuery['equalities'][number];

/** Sets of queries, each under a key. An empty set is dropped. */
class Buckets<Q> extends Map<string, Set<Q>> {
  put(key: string, query: Q): void {
    if (!this.get(key)?.add(query)) this.set(key, new Set([query]));
  }

  take(key: string, query: Q): void {
    const bucket = this.get(key);
    if (bucket?.delete(query) && bucket.size === 0) this.delete(key);
  }
}

/**
 * Finds the queries that a change may affect: those that have its document as a row, and those with an equality
 * condition that the document meets. A query without such a condition is affected by every document.
 */
export class Router<Q> {
  readonly #byRow = new Buckets<Q>();
  readonly #byPath = new Map<string, Buckets<Q>>();
  readonly #unindexed = new Set<Q>();

  /** Adds a query under one of its equalities. Returns the function that removes it. */
  index(query: Q, equalities: readonly Equality[]): () => void {
    // For a query on `{ tenant, user }`, choose the equality that fewer other queries share.
    const queryCountOf = ({ path, keys }: Equality) =>
      keys.reduce((sum, key) => sum + (this.#byPath.get(path)?.get(key)?.size ?? 0), 0);
    const [best] = equalities.toSorted((a, b) => queryCountOf(a) - queryCountOf(b));
    if (!best) {
      this.#unindexed.add(query);
      return () => void this.#unindexed.delete(query);
    }
    const { path, keys } = best;
    if (keys.length === 0) return () => {};
    const buckets = this.#byPath.get(path) ?? new Buckets();
    this.#byPath.set(path, buckets);
    for (const key of keys) buckets.put(key, query);
    return () => {
      for (const key of keys) buckets.take(key, query);
      if (buckets.size === 0) this.#byPath.delete(path);
    };
  }

  setMember(key: string, query: Q, isMember: boolean): void {
    if (isMember) this.#byRow.put(key, query);
    else this.#byRow.take(key, query);
  }

  affected(key: string, document: Document | undefined): Set<Q> {
    const found = new Set(this.#byRow.get(key));
    if (!document) return found;
    for (const query of this.#unindexed) found.add(query);
    for (const [path, buckets] of this.#byPath) {
      for (const each of keysAt(document, path) ?? buckets.keys())
        for (const query of buckets.get(each) ?? []) found.add(query);
    }
    return found;
  }
}
