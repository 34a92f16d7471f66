import type { ClientError } from './client-error.js';
import type { JsonDocument } from './json.js';

/**
 * Only `live` means that the rows are current. An `offline` store is trying again, a `failed` one waits for
 * `reconnect()`, and a `closed` one never changes again.
 */
export type Status = 'connecting' | 'live' | 'offline' | 'failed' | 'closed';

/** A row stays the same object until its document changes. */
export interface Row<T = JsonDocument> {
  /** Unique in the result, and the same on every connection. Use it as React's `key`. */
  readonly key: string;
  /** Absent for Tailrace's own database. */
  readonly database?: string;
  readonly collection: string;
  /** The document's `_id`, even if the query leaves that field out. */
  readonly id: T extends { readonly _id: infer Id } ? Id : unknown;
  readonly document: T;
}

export interface Snapshot<T = JsonDocument> {
  readonly status: Status;
  /** The last whole result. The array stays the same until a row or the order changes. */
  readonly rows: readonly Row<T>[];
  /** The number of matches, if the query has `total: true`. */
  readonly total: number | undefined;
  /** Whether a result has arrived. Until then, empty `rows` do not mean that nothing matches. */
  readonly loaded: boolean;
  /** Why the store is not live. It is cleared when the store is live again. */
  readonly error: ClientError | undefined;
}

export const FIRST_SNAPSHOT: Snapshot<never> = Object.freeze({
  status: 'connecting',
  rows: Object.freeze([]),
  total: undefined,
  loaded: false,
  error: undefined,
});

/** Returns `before` itself if `change` alters nothing. The same error from another attempt is not a change. */
export function nextSnapshot<T>(before: Snapshot<T>, change: Partial<Snapshot<T>>): Snapshot<T> {
  const next = { ...before, ...change };
  if (next.error?.message === before.error?.message) next.error = before.error;
  const fields = ['status', 'rows', 'total', 'loaded', 'error'] as const;
  return fields.every((field) => next[field] === before[field]) ? before : Object.freeze(next);
}
